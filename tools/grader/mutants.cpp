#include "tools/grader/mutants.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "tools/grader/source_text.hpp"

namespace lifeguard::course {
namespace {

// The expression's first group is replaced.
struct Mutation {
  const char* description;
  const char* expression;
  const char* replacement;
};

constexpr std::array mutations{
    Mutation{
        "no notification",
        R"(((?:[\w.>-]+notify_(?:one|all)|pthread_cond_(?:signal|broadcast)|sem_post)\([^;]*\));)",
        "(void)0"},
    Mutation{"notify_all becomes notify_one", R"(\b(notify_all)\()", "notify_one"},
    Mutation{"broadcast becomes signal", R"(\b(pthread_cond_broadcast)\()", "pthread_cond_signal"},
    Mutation{"while becomes if", R"(\b(while)\s*\([^;{]*\)\s*\{?\s*[\w.>-]*wait\()", "if"},
    Mutation{"no lock", R"(((?:const )?(?:std::)?(?:lock_guard|scoped_lock)\b[^;]*);)", ""},
    Mutation{"no join", R"([.>](join)\(\))", "detach"},
    Mutation{"no join", R"((pthread_join\([^;]*\));)", "(void)0"},
    Mutation{"the order becomes relaxed",
             R"(memory_order(?:_|::)(acquire|release|acq_rel|seq_cst))", "relaxed"},
    Mutation{"&& becomes ||", R"( (&&) )", "||"},
    Mutation{"|| becomes &&", R"( (\|\|) )", "&&"},
    Mutation{"== becomes !=", R"( (==) )", "!="},
    Mutation{"!= becomes ==", R"( (!=) )", "=="},
    Mutation{"true becomes false", R"(= (true);)", "false"}};

bool is_in_comment(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const std::size_t opened = before.rfind("/*");
  return before.find("//", before.rfind('\n') + 1) != before.npos ||
         (opened != before.npos && before.find("*/", opened) == before.npos);
}

struct Change {
  std::string origin;
  std::size_t offset = 0;
  std::size_t length = 0;
  const Mutation* mutation = nullptr;
  long line = 0;
};

void find_changes(const ProjectFile& file, std::vector<Change>& changes) {
  const std::string& text = file.text;
  for (const Mutation& mutation : mutations) {
    const RE2 expression(mutation.expression, RE2::Latin1);
    re2::StringPiece rest(text);
    for (re2::StringPiece found; RE2::FindAndConsume(&rest, expression, &found);) {
      const std::size_t offset = found.data() - text.data();
      if (is_in_comment(text, offset)) continue;
      changes.push_back({file.origin, offset, found.size(), &mutation,
                         1 + std::count(text.data(), found.data(), '\n')});
    }
  }
}

Submission with_change(Submission submission, const Change& change) {
  submission.name =
      fmt::format("{}:{}: {}", change.origin, change.line, change.mutation->description);
  submission.fallbacks.clear();
  for (auto& [wanted, project] : submission.projects) {
    for (auto& [path, file] : project.files) {
      if (file.origin == change.origin)
        file.text.replace(change.offset, change.length, change.mutation->replacement);
    }
  }
  return submission;
}

}  // namespace

std::vector<Submission> mutants_of(const Submission& solution, std::size_t most) {
  std::vector<Change> changes;
  for (const auto& [wanted, project] : solution.projects) {
    for (const auto& [path, file] : project.files) {
      const bool is_new = std::ranges::count(changes, file.origin, &Change::origin) == 0;
      if (is_new && (is_source(path) || is_header(path))) find_changes(file, changes);
    }
  }
  std::ranges::stable_sort(
      changes, {}, [](const Change& change) { return std::pair(change.origin, change.offset); });
  std::vector<Submission> mutants;
  const std::size_t count = std::min(most, changes.size());
  mutants.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    mutants.push_back(with_change(solution, changes[i * changes.size() / count]));
  return mutants;
}

}  // namespace lifeguard::course
