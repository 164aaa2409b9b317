// A result as text: the sentence first, then only the steps that matter.
#pragma once

#include <string>
#include <string_view>

#include "tools/report/result.hpp"
#include "tools/report/schedule.hpp"
#include "tools/report/text.hpp"

namespace lifeguard::report {

// Begins the line of Result::detected that names what `check` has left out. A pass repeats it.
inline constexpr std::string_view not_called = "Not called: ";

// "lifeguard run pool.c" and " -- -DBUG": the words around " --replay TOKEN".
struct ReplayCommand {
  std::string before{};
  std::string after{};

  std::string with(const std::string& token) const {
    if (before.empty()) return "--replay " + token + ", added to the command that found it";
    return before + " --replay " + token + after;
  }
};

struct TextOptions {
  Terminal terminal{};
  Detail detail = Detail::essential;
  ReplayCommand replay{};
  bool for_editors = false;  // Gives each finding a line that begins "path:line:".
};

// With scenarios: a line for each, then each finding in full.
std::string to_text(const Result& result, const TextOptions& options = {});

// The sentence and the schedule, for a handout or a pull request.
std::string to_markdown(const Result& result, Detail detail = Detail::essential);

// The verdict as a headline shows it.
std::string label_for(const Result& result);
Ink ink_for(const Result& result);

// The result in one sentence.
std::string summary(const Result& result);

}  // namespace lifeguard::report
