#include "tests/mutation/mutate.hpp"

#include <fmt/core.h>

#include <regex>
#include <sstream>
#include <utility>

namespace lifeguard::mutation {
namespace {

struct Rule {
  const char* change;
  std::regex pattern;
  const char* replacement;  // {} is the mutant's number.
  const char* mistake;      // The same change, always on. Null if it deletes the statement.
};

const std::vector<Rule>& rules() {
  static const std::vector<Rule> all{
      {"notify one for all", std::regex(R"(([\w.]+)\.notify_all\(\);)"),
       "::mutation::on({}) ? $1.notify_one() : $1.notify_all();", "$1.notify_one();"},
      {"drop the notification",
       std::regex(
           R"(^( +(?:if \(.*\) )?)((?:::mutation.*|[\w.]+\.)(?:notify_\w+|wake_all|post)\(.*\))"
           R"(|(?:pool_\.)?(?:futex_wake|summon\w*|settle|announce_room)\(.*\));)"),
       "$1::mutation::on({}) ? void() : void($2);", nullptr},
      {"drop the lock", std::regex(R"(const std::lock_guard (\w+)\((.*)\);)"),
       "const auto $1 = ::mutation::lock({}, $2);", nullptr},
      {"drop the lock", std::regex(R"(const BiasedLock (\w+)\((.*)\);)"),
       "const auto $1 = ::mutation::hold<BiasedLock>({}, $2);", nullptr},
      {"relax", std::regex(R"(std::memory_order_(acquire|release|acq_rel))"),
       "::mutation::order({}, $&)", "std::memory_order_relaxed"},
      {"relax", std::regex(R"(\.load\(\))"),
       ".load(::mutation::order({}, std::memory_order_seq_cst))",
       ".load(std::memory_order_relaxed)"},
      {"relax",
       std::regex(
           R"((\.(?:store|exchange|fetch_\w+|compare_exchange_\w+)\((?:(?!order)[^()])*)\))"),
       "$1, ::mutation::order({}, std::memory_order_seq_cst))", "$1, std::memory_order_relaxed)"},
      {"if for while", std::regex(R"(while \((.*)\) ([\w.]+\.wait\(lock\);))"),
       "for (bool again = true; again && ($1); again = !::mutation::on({})) $2", "if ($1) $2"},
  };
  return all;
}

// A call or an assignment on a line of its own, which declares nothing.
bool is_simple_statement(const std::string& line) {
  static const std::regex simple(
      R"(^ +(?!return|throw)(if \(.*\) )?[\w:.+>-]+(\(.*\)| [-+]?= .*|);)");
  return std::regex_match(line.substr(0, line.find("  //")), simple);
}

bool synchronises(const std::string& line) {
  static const std::regex call(
      R"(\b(notify\w*|post|wake_all|unlock|store|pass_turn|finish|stop|wait)\()");
  return std::regex_search(line, call);
}

std::size_t indent_of(const std::string& line) { return line.find_first_not_of(' '); }

class Mutator {
 public:
  Mutator(std::string file_name, std::vector<Mutant>& mutants)
      : file_name_(std::move(file_name)), mutants_(mutants) {}

  std::string run(const std::string& text) {
    std::istringstream lines(text);
    std::string output;
    std::string previous;
    std::size_t previous_start = 0;
    int previous_line = 0;
    for (std::string line; std::getline(lines, line);) {
      ++line_;
      if (code_of(line).empty()) {
        output += '\n';
        continue;
      }
      follow_scope(line);
      std::string mutated = apply_rules(line);
      if (can_swap(previous, line)) {
        const int number = add("swap", code_of(previous) + " " + code_of(line),
                               std::vector<std::string>(line_ - previous_line + 1));
        Mutant& mutant = mutants_.back();
        mutant.line = mutant.first_at_fault = previous_line;
        mutant.lines.front() = line;
        mutant.lines.back() = previous;
        output.insert(previous_start,
                      fmt::format("if (::mutation::on({})) {{ {} }} ", number, code_of(line)));
        mutated = fmt::format("if (!::mutation::on({})) {{ {} }}", number, code_of(mutated));
      }
      previous_start = output.size();
      output += mutated + '\n';
      previous = line;
      previous_line = line_;
    }
    end_function();
    return output;
  }

 private:
  void follow_scope(const std::string& line) {
    static const std::regex head(
        R"(^ {0,2}(?!if|for|while|switch|alignas| |.*;$)[^=(]*?(~?\w+)\(.*(\{|[,)]$)|^ +(~\w+)\()");
    static const std::regex guard("std::lock_guard|const BiasedLock ");
    if (std::smatch match; std::regex_search(line, match, head)) {
      end_function();
      function_ = match.str(1) + match.str(3);
      function_line_ = line_;
    }
    if (indent_of(line) < locked_from_) locked_from_ = 0;
    if (locked_from_ == 0 && std::regex_search(line, guard)) {
      locked_from_ = indent_of(line);
    }
  }

  void end_function() {
    for (const int number : std::exchange(deletions_, {})) {
      mutants_[number].first_at_fault = function_line_;
      mutants_[number].last_at_fault = line_ - 1;
    }
  }

  // Within one critical section, no other thread can see the order.
  [[nodiscard]] bool can_swap(const std::string& first, const std::string& second) const {
    return locked_from_ == 0 && is_simple_statement(first) && is_simple_statement(second) &&
           indent_of(first) == indent_of(second) && (synchronises(first) || synchronises(second));
  }

  std::string apply_rules(const std::string& line) {
    std::string mutated = line.substr(0, line.find("  //"));
    for (const Rule& rule : rules()) {
      std::string done;
      int occurrence = 0;
      for (std::smatch match; std::regex_search(mutated, match, rule.pattern);) {
        const std::string nth = ++occurrence > 1 ? fmt::format(" #{}", occurrence) : "";
        const int number =
            add(rule.change + nth, code_of(line), {mistaken(line, rule, occurrence)});
        if (rule.mistake == nullptr) deletions_.push_back(number);
        done += match.prefix().str() +
                match.format(fmt::format(fmt::runtime(rule.replacement), number));
        mutated = match.suffix();
      }
      mutated.insert(0, done);
    }
    return mutated;
  }

  static std::string mistaken(const std::string& line, const Rule& rule, int occurrence) {
    if (rule.mistake == nullptr) return "";
    for (std::sregex_iterator match(line.begin(), line.end(), rule.pattern), end; match != end;
         ++match) {
      if (--occurrence == 0)
        return line.substr(0, match->position()) + match->format(rule.mistake) +
               match->suffix().str();
    }
    return line;
  }

  int add(const std::string& change, const std::string& code, std::vector<std::string> lines) {
    mutants_.push_back({fmt::format("{}, {}: {}: {}", file_name_, function_, change, code),
                        file_name_, line_, std::move(lines), line_, line_});
    return static_cast<int>(mutants_.size()) - 1;
  }

  std::string file_name_;
  std::vector<Mutant>& mutants_;
  int line_ = 0;
  int function_line_ = 0;
  std::vector<int> deletions_;  // The mutants that delete a statement of this function.
  std::string function_;
  std::size_t locked_from_ = 0;  // The indentation of the lock_guard in force, or 0.
};

}  // namespace

std::string code_of(const std::string& line) {
  static const std::regex indent_or_comment(R"(^ +| *//.*)");
  return std::regex_replace(line, indent_or_comment, "");
}

std::string mutate(const std::string& file_name, const std::string& text,
                   std::vector<Mutant>& mutants) {
  return Mutator(file_name, mutants).run(text);
}

std::string with_mutant(const std::string& text, const Mutant& mutant) {
  std::istringstream lines(text);
  std::string output;
  int index = 1 - mutant.line;
  for (std::string line; std::getline(lines, line); ++index)
    output += (index >= 0 && index < std::ssize(mutant.lines) ? mutant.lines[index] : line) + '\n';
  return output;
}

}  // namespace lifeguard::mutation
