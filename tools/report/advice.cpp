#include "tools/report/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace lifeguard::report {
namespace {

// Without its indentation. Empty if the trace does not hold the file.
std::string code_at(const Trace& trace, const Suspect& suspect) {
  const auto source = trace.sources.find(suspect.file);
  if (source == trace.sources.end()) return "";
  std::istringstream lines(source->second);
  std::string line;
  for (int number = 0; number < suspect.line && std::getline(lines, line);) ++number;
  line.erase(line.find_last_not_of(" \t\r") + 1);
  return line.erase(0, line.find_first_not_of(" \t"));
}

std::string suspect_list(const Result& result, const Terminal& terminal) {
  constexpr int indent = 6;
  const std::vector<Suspect>& suspects = result.failure->suspects;
  std::string text = suspects.size() == 1 ? "\nSuspect:\n" : "\nSuspects, likeliest first:\n";
  for (const Suspect& suspect : suspects) {
    const std::string place = printable_line(short_location({suspect.file, suspect.line, ""}));
    const int room = terminal.width - display_width(place) - 4;
    const auto code =
        wrap(result.trace ? code_at(*result.trace, suspect) : "", std::max(room - 4, 10));
    text += "  " + terminal.paint(Ink::bold, place);
    if (!code.empty() && room >= 14)
      text += "  " + terminal.paint(Ink::dim, code[0] + (code.size() > 1 ? " ..." : ""));
    const std::string step = suspect.step ? fmt::format("Step {}: ", *suspect.step + 1) : "";
    text += '\n' + paragraph(step + suspect.why, terminal.width, indent);
  }
  return text;
}

std::string cure_sentence(const OrderAdvice& cure) {
  std::string text = "Make";
  const OrderChange* previous = nullptr;
  for (const OrderChange& change : cure.changes) {
    const bool same_file = previous != nullptr && previous->source.file == change.source.file;
    text += fmt::format(
        "{} the {} at {} {}",
        previous == nullptr               ? ""
        : &change == &cure.changes.back() ? " and"
                                          : ",",
        change.operation,
        same_file ? fmt::format(":{}", change.source.line) : short_location(change.source),
        change.to);
    previous = &change;
  }
  return text + (cure.verified ? "; then it is verified."
                               : fmt::format("; then a partial search of {} finds no failure.",
                                             counted(cure.executions, "execution")));
}

}  // namespace

std::string advice_sentence(const Failure& failure) {
  return failure.cure ? cure_sentence(*failure.cure) : failure.contrast;
}

std::vector<std::string> weaker_order_sentences(const OrderAdvice& advice) {
  if (advice.changes.empty())
    return {"With any one memory order weaker, it is no longer verified."};
  std::vector<std::string> sentences{
      "These orders are stronger than this program needs. With all of them changed it is still "
      "verified, though other callers may need more:"};
  for (const OrderChange& change : advice.changes) {
    sentences.push_back(fmt::format("the {} at {} is {} and could be {}", change.operation,
                                    short_location(change.source), change.from, change.to));
  }
  return sentences;
}

std::string advice_text(const Result& result, const Terminal& terminal) {
  std::string text;
  if (result.weaker_orders) {
    for (const std::string& sentence : weaker_order_sentences(*result.weaker_orders))
      text += text.empty() ? '\n' + paragraph(sentence, terminal.width)
                           : paragraph(sentence, terminal.width, 2);
  }
  if (!result.failure) return text;
  const Failure& failure = *result.failure;
  if (!failure.suspects.empty()) text += suspect_list(result, terminal);
  const std::string sentence = advice_sentence(failure);
  return sentence.empty() ? text : text + '\n' + paragraph(sentence, terminal.width);
}

}  // namespace lifeguard::report
