#include "tools/gate/comments.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <vector>

#include "tools/gate/vocabulary.hpp"

namespace lifeguard::gate {
namespace {

std::vector<std::string> sentences_in(std::string comment) {
  static const RE2 marks(R"((?:\s*(?://[/!]?|/\*[*!]?|\*/|\n\s*\*+/?)|\s)+)", RE2::Latin1);
  static const RE2 sentence(R"(\s*([^.]+)\.*)", RE2::Latin1);
  RE2::GlobalReplace(&comment, marks, " ");
  std::vector<std::string> sentences;
  re2::StringPiece rest(comment);
  for (std::string found; RE2::FindAndConsume(&rest, sentence, &found);)
    sentences.push_back(found.substr(0, found.find_last_not_of(' ') + 1));
  return sentences;
}

// Each from where its comment starts.
std::vector<std::string> comment_lines(const std::string& text) {
  static const RE2 line(R"((?m)((?://|/\*|^[ \t]*\*).*))", RE2::Latin1);
  std::vector<std::string> lines;
  re2::StringPiece rest(text);
  for (std::string found; RE2::FindAndConsume(&rest, line, &found);) lines.push_back(found);
  return lines;
}

bool claims_safety(const std::string& sentence) {
  static const RE2 claim(
      R"((?i)thread[- ]?safe|call(ed|able)?( \w+)? (from|by) (any|multiple|several|many) thread)",
      RE2::Latin1);
  return RE2::PartialMatch(sentence, claim);
}

bool is_about_every_member(const std::string& sentence) {
  static const RE2 members(
      R"((?i)\b(all|every|each)( \w+){0,3} (member|method|function|operation|call))", RE2::Latin1);
  return RE2::PartialMatch(sentence, members);
}

bool has_reservation(const std::string& sentence) {
  return has_word(sentence,
                  "not non no never t cannot only once except unless but apart other than must "
                  "todo fixme unsafe");
}

}  // namespace

std::string promise_of_thread_safety(const std::string& function, const std::string& own_comment,
                                     const std::string& class_comment) {
  std::string promise;
  for (const bool is_own : {false, true}) {
    for (const std::string& sentence : sentences_in(is_own ? own_comment : class_comment)) {
      const bool is_about_it = is_own || sentence.find(function) != std::string::npos;
      const bool promises =
          claims_safety(sentence) && (is_about_it || is_about_every_member(sentence));
      if ((promises || is_about_it) && has_reservation(sentence)) return "";
      if (promises) promise = sentence;
    }
  }
  return promise;
}

bool warns_against_threads(const std::string& comment) {
  static const RE2 warning(
      R"((?i)(not|n't|non)[- ](\w+ )?(thread[- ]?safe|safe|synchroni|concurrent)|unsafe|\bracy\b|)"
      R"(\bonly\b.*\b(call|thread|consumer|producer|owner)|\b(call|thread|consumer|producer|owner).*\bonly\b|)"
      R"((hold|held).*(lock|mutex)|(lock|mutex).*held|no other thread)",
      RE2::Latin1);
  return std::ranges::any_of(sentences_in(comment), [](const std::string& sentence) {
    return RE2::PartialMatch(sentence, warning);
  });
}

bool asks_for_power_of_two(const std::string& text) {
  static const RE2 power(R"((?i)powers?[- ]of[- ](?:2|two)|2\s*\^|pow2)", RE2::Latin1);
  return std::ranges::any_of(comment_lines(text), [](const std::string& line) {
    return RE2::PartialMatch(line, power) && !has_word(line, "round rounds rounded rounding");
  });
}

int most_workers_in_comments(const std::string& text) {
  static const RE2 of_workers("(?i)worker|thread", RE2::Latin1);
  static const RE2 limit(
      R"((?i)(?:at most|up to|more than|exceed|max\w*(?: of| is)?|limit\w*(?: to| of| is)?|<=|)"
      R"(between \d+ and|\b1 ?(?:\.\.\.?|-|,|to)):? ?(\d+))",
      RE2::Latin1);
  for (const std::string& line : comment_lines(text)) {
    int most = 0;
    if (RE2::PartialMatch(line, of_workers) && RE2::PartialMatch(line, limit, &most) && most > 1)
      return most;
  }
  return 0;
}

}  // namespace lifeguard::gate
