#include "tools/report/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/report/advice.hpp"
#include "tools/report/findings.hpp"
#include "tools/report/verdict.hpp"

namespace lifeguard::report {
namespace {

constexpr std::size_t output_lines_shown = 10;
constexpr std::size_t outcomes_shown = 40;

// Nothing for the model of C++ itself.
std::string under_model(const Result& result) {
  return result.memory_model == Result().memory_model
             ? ""
             : fmt::format(" under the {} memory model", result.memory_model);
}

// How much searching the verdict took.
std::string effort(const Result& result) {
  if (result.failure) {
    const Failure& failure = *result.failure;
    std::vector<std::string> facts;
    if (result.trace) facts.push_back(counted(result.trace->preemptions, "preemption"));
    if (failure.execution != 0) facts.push_back("found on execution " + grouped(failure.execution));
    if (!failure.confirmed_by.empty()) facts.push_back("confirmed by " + failure.confirmed_by);
    if (!under_model(result).empty()) facts.push_back(under_model(result).substr(1));
    return fmt::format("{}", fmt::join(facts, ", "));
  }
  if (result.executions == 0) return "";
  std::string text = counted(result.executions, "execution");
  if (result.states > 0) text += ", " + counted(result.states, "state");
  if (result.shards > 1) text += fmt::format(", shard {}/{}", result.shard, result.shards);
  return text;
}

// Lines that start after a prefix of the given width, and hang under its end.
std::string hanging(const std::string& prefix, int indent, std::string_view text, int width) {
  const std::string lines = paragraph(text, width, indent);
  return lines.starts_with(' ') ? prefix + lines.substr(indent) : prefix + '\n' + lines;
}

// What the subject does in place of each promise that it does not keep.
std::vector<std::string> policies_of(const Result& result) {
  std::vector<std::string> policies;
  for (const Result& scenario : result.scenarios) {
    if (!scenario.policy.empty() && std::ranges::count(policies, scenario.policy) == 0) {
      policies.push_back(scenario.policy);
    }
  }
  return policies;
}

std::string calls_left_out(const Result& result) {
  for (const std::string& line : result.detected) {
    if (line.starts_with(not_called))
      return " (not called: " + line.substr(not_called.size()) + ")";
  }
  return "";
}

std::string headline(const Result& result, const Terminal& terminal) {
  const std::string label = label_for(result);
  const int indent = display_width(label) + 2;
  const std::string sentence = summary(result);
  if (exit_code(result) == exit_pass &&
      !(policies_of(result).empty() && result.covered.empty() && calls_left_out(result).empty())) {
    // Last and never wrapped, so that the end of a log tells all that the pass leaves out.
    return terminal.paint(Ink::dim, paragraph(effort(result), terminal.width)) +
           terminal.paint(ink_for(result), label) + "  " + printable_line(sentence) + '\n';
  }
  std::string text =
      hanging(terminal.paint(ink_for(result), label) + "  ", indent, sentence, terminal.width);
  const std::string aside = effort(result);
  if (aside.empty()) return text;
  const int gap = std::min(terminal.width, Terminal{}.width) - indent -
                  display_width(printable(sentence)) - display_width(aside);
  if (gap < 4 || std::ranges::count(text, '\n') > 1) {
    return text + terminal.paint(Ink::dim, paragraph(aside, terminal.width, indent));
  }
  return text.insert(text.size() - 1, std::string(gap, ' ') + terminal.paint(Ink::dim, aside));
}

std::string program_output(const Trace& trace, const Terminal& terminal) {
  const auto lines = wrap(trace.output, terminal.width - 2);
  if (lines.empty()) return "";
  const std::size_t first = lines.size() - std::min(lines.size(), output_lines_shown);
  std::string text = first == 0 ? "\nThe program printed:\n" : "\nThe program's output ends:\n";
  for (std::size_t i = first; i < lines.size(); ++i) text += "  " + lines[i] + '\n';
  return text;
}

std::string outcome_counts(const Result& result, const Terminal& terminal) {
  const bool only_the_failure = result.outcomes.size() == 1 && result.failure &&
                                result.outcomes.contains("bug:" + result.failure->kind) &&
                                result.outcomes.begin()->second == 1;
  if (result.outcomes.empty() || only_the_failure) return "";
  int digits = 0;
  for (const auto& [outcome, count] : result.outcomes) {
    digits = std::max(digits, display_width(grouped(count)));
  }
  std::string text = "\nExecutions by outcome:\n";
  std::size_t shown = 0;
  for (const auto& [outcome, count] : result.outcomes) {
    if (shown++ == outcomes_shown) {
      return text +
             fmt::format("  and {} more\n", grouped(result.outcomes.size() - outcomes_shown));
    }
    text += hanging(fmt::format("  {:>{}}  ", grouped(count), digits), digits + 4,
                    outcome.empty() ? "pass" : outcome, terminal.width);
  }
  return text;
}

// What a pass rests on, beyond the usual.
std::string assumptions(const Result& result) {
  std::vector<std::string> sentences;
  if (result.fair_clock) {
    sentences.emplace_back("Time passed only while no thread could run.");
  } else if (result.horizon_seconds > 0) {
    sentences.push_back(fmt::format(
        "A deadline {:g} s or more away came only once no thread could run before it (--horizon).",
        result.horizon_seconds));
  }
  if (result.faults > 0)
    sentences.push_back(
        fmt::format("Each execution had up to {}.", counted(result.faults, "fault")));
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string suppressions(const Result& result, const Terminal& terminal) {
  std::uint64_t total = 0;
  std::string lines;
  for (const auto& [rule, count] : result.suppressed) {
    total += count;
    lines += paragraph(fmt::format("{} by {}", grouped(count), rule), terminal.width, 2);
  }
  return total == 0 ? "" : fmt::format("{} suppressed:\n{}\n", counted(total, "finding"), lines);
}

// Never wrapped, as a compiler's are not.
std::string line_for_editors(const Result& result) {
  const Finding finding{*result.failure, result.replay, result.trace};
  const std::optional<SourceLine> source = location_of(finding);
  if (!source) return "";
  // A test framework's message begins with the place too.
  std::string_view message = finding.failure.message;
  if (const std::string place = short_location(*source) + ": "; message.starts_with(place))
    message.remove_prefix(place.size());
  return '\n' +
         printable_line(fmt::format("{}:{}: error: {}", source->file, source->line, message)) +
         '\n';
}

std::string remark_under_headline(const Result& result, const Terminal& terminal) {
  const std::string remark = result.failure                   ? result.reason
                             : exit_code(result) == exit_pass ? assumptions(result)
                                                              : "";
  return remark.empty() ? ""
                        : paragraph(remark, terminal.width, display_width(label_for(result)) + 2);
}

// To the failing line, and to the schedule. Neither is wrapped: they are for copying.
std::string ways_back(const Result& result, const TextOptions& options) {
  std::string text = result.failure && options.for_editors ? line_for_editors(result) : "";
  if (!result.replay.empty())
    text += printable("\nReplay: " + options.replay.with(result.replay) + '\n');
  return text;
}

std::string one_search(const Result& result, const TextOptions& options) {
  const Terminal& terminal = options.terminal;
  std::string text = headline(result, terminal);
  if (result.failure && !result.failure->library.empty()) {
    text +=
        paragraph(fmt::format("The defect is in {}, not in your code.", result.failure->library),
                  terminal.width, display_width(label_for(result)) + 2);
  }
  text += remark_under_headline(result, terminal);
  if (result.trace) {
    const std::string table = schedule_table(*result.trace, terminal, options.detail);
    text += (table.empty() ? "" : "\n") + table + program_output(*result.trace, terminal);
  }
  text += advice_text(result, terminal);
  if (result.failure && !result.failure->program.empty()) {
    text += "\nThis program makes the same calls:\n\n" + printable(result.failure->program);
  }
  return text + outcome_counts(result, terminal) + ways_back(result, options);
}

// The number of the first finding that blames the same line first, counted from 1.
std::size_t first_to_blame(const std::vector<Finding>& findings, const Failure& failure) {
  const auto blames_it = [&](const Finding& each) {
    const std::vector<Suspect>& suspects = each.failure.suspects;
    return !suspects.empty() && !failure.suspects.empty() &&
           suspects[0].line == failure.suspects[0].line &&
           suspects[0].file == failure.suspects[0].file;
  };
  return std::ranges::find_if(findings, blames_it) - findings.begin() + 1;
}

std::string further_findings(const Result& result, const TextOptions& options) {
  std::string text;
  std::size_t number = 1;
  const std::vector<Finding> findings = findings_of(result);
  for (const Finding& finding : result.further_findings) {
    Result shown;
    shown.verdict = Verdict::bug;
    shown.memory_model = result.memory_model;
    shown.failure = finding.failure;
    shown.failure->message = sentence_of(finding);
    shown.replay = finding.replay;
    shown.trace = finding.trace;
    const std::string title =
        fmt::format("Finding {} of {}", ++number, result.further_findings.size() + 1);
    text += fmt::format("\n{}\n", options.terminal.paint(Ink::bold, title));
    const std::size_t first = first_to_blame(findings, finding.failure);
    if (first >= number || options.detail == Detail::all_steps) {
      text += one_search(shown, options);
      continue;
    }
    shown.reason =
        fmt::format("Its first suspect is that of finding {}, so fix that one first.", first);
    text += headline(shown, options.terminal) + remark_under_headline(shown, options.terminal) +
            ways_back(shown, options);
  }
  return text;
}

// A finding that many scenarios have is spelt out for the first.
std::string findings_in_brief(const Result& scenario,
                              std::map<std::string, std::string>& first_with) {
  std::vector<std::string> parts;
  std::map<std::string, std::vector<std::string>> kinds_seen_in;
  for (const Finding& finding : findings_of(scenario)) {
    const Failure& failure = finding.failure;
    const auto [first, is_new] = first_with.try_emplace(failure.cause, scenario.name);
    if (is_new || failure.cause.empty()) {
      parts.push_back(failure.message);
    } else {
      kinds_seen_in[first->second].push_back(failure.kind);
    }
  }
  for (const auto& [earlier, kinds] : kinds_seen_in)
    parts.push_back(fmt::format("the same {} as in {}", fmt::join(kinds, ", "), earlier));
  return fmt::format("{}", fmt::join(parts, "; and "));
}

std::string scenario_lines(const Result& result, const Terminal& terminal) {
  int name_width = 0;
  int label_width = 0;
  for (const Result& scenario : result.scenarios) {
    name_width = std::max(name_width, display_width(printable_line(scenario.name)));
    label_width = std::max(label_width, display_width(label_for(scenario)));
  }
  const int indent = name_width + label_width + 6;
  std::map<std::string, std::string> first_with_cause;
  std::string text;
  for (const Result& scenario : result.scenarios) {
    const std::string prefix =
        fmt::format("  {}  {}  ", pad(printable_line(scenario.name), name_width),
                    terminal.paint(ink_for(scenario), pad(label_for(scenario), label_width)));
    const bool passed = scenario.waiver == Waiver::none && exit_code(scenario) == exit_pass;
    std::string words = passed ? scenario.description : summary(scenario);
    if (scenario.failure && scenario.waiver == Waiver::none)
      words = findings_in_brief(scenario, first_with_cause);
    if (passed && (words.empty() || scenario.verdict == Verdict::no_bug_found)) {
      words += fmt::format("{}({})", words.empty() ? "" : " ",
                           counted(scenario.executions, "execution"));
    }
    text += indent > terminal.width * 2 / 3 ? prefix + '\n' + paragraph(words, terminal.width, 4)
                                            : hanging(prefix, indent, words, terminal.width);
  }
  return text;
}

const Result* first_failure(const Result& result) {
  for (const Result& scenario : result.scenarios) {
    if (scenario.waiver == Waiver::none && scenario.failure) return &scenario;
  }
  return nullptr;
}

}  // namespace

Ink ink_for(const Result& result) {
  if (result.waiver != Waiver::none) return Ink::dim;
  if (result.verdict == Verdict::verified && result.reason.empty()) return Ink::green;
  return exit_code(result) == exit_bug || result.verdict == Verdict::error ? Ink::red : Ink::yellow;
}

std::string label_for(const Result& result) {
  const std::string_view label = status(result);
  return std::string(label == "bug" ? "BUG" : label);
}

std::string summary(const Result& result) {
  if (result.waiver != Waiver::none) return result.reason;
  if (result.failure) return result.failure->message;
  const std::string subject =
      result.name.empty() ? "the program" : result.name + calls_left_out(result);
  std::string text;
  if (result.verdict == Verdict::verified && result.reason.empty()) {
    text = fmt::format("no schedule breaks {}{}", subject, under_model(result));
    if (!result.covered.empty()) text += " in these scenarios, or in " + result.covered;
  } else if (result.verdict == Verdict::no_bug_found) {
    text = fmt::format("{}{}: {}", subject, under_model(result),
                       result.reason.empty() ? "the search was partial" : result.reason);
    if (!result.covered.empty()) text += "; no schedule breaks it in " + result.covered;
  } else {
    return result.reason;
  }
  const std::vector<std::string> policies = policies_of(result);
  return policies.empty() ? text : fmt::format("{}. But it {}", text, fmt::join(policies, "; "));
}

std::string to_markdown(const Result& result, Detail detail) {
  const Result* failed = first_failure(result);
  const Result& shown = failed != nullptr ? *failed : result;
  return fmt::format("**{}** {}\n{}", label_for(shown),
                     markdown_escaped(printable_line(summary(shown))),
                     shown.trace ? '\n' + markdown_table(*shown.trace, detail) : "");
}

std::string to_text(const Result& result, const TextOptions& options) {
  std::string text;
  for (const std::string& line : result.detected) text += paragraph(line, options.terminal.width);
  if (!text.empty()) text += '\n';
  if (!result.scenarios.empty()) text += scenario_lines(result, options.terminal) + '\n';
  text += suppressions(result, options.terminal);
  const Result* failed = first_failure(result);
  if (failed == nullptr)
    return text + one_search(result, options) + further_findings(result, options);
  Result shown = *failed;
  if (!result.replay.empty()) shown.replay = result.replay;
  if (!result.reason.empty()) text += paragraph(result.reason, options.terminal.width) + '\n';
  shown.failure->message = fmt::format("{}: {}", shown.name, shown.failure->message);
  return text + one_search(shown, options) + further_findings(result, options);
}

}  // namespace lifeguard::report
