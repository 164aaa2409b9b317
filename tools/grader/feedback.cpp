#include "tools/grader/feedback.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tools/report/html/html.hpp"
#include "tools/report/table.hpp"
#include "tools/report/verdict.hpp"

namespace lifeguard::course {
namespace {

using report::Ink;

bool is_schedule(const Rubric& rubric, std::size_t entry) {
  return entry < rubric.tests.size() && rubric.tests[entry].kind == RubricTest::Kind::schedule;
}

std::string short_verdict(bool of_schedule, const report::Result& result) {
  if (of_schedule && result.verdict != report::Verdict::error && !passed(result))
    return "goal not met";
  if (result.failure) return result.failure->kind;
  if (result.verdict == report::Verdict::error) return "not run";
  if (of_schedule && passed(result)) return "goal met";
  if (result.reason.starts_with("judged behind"))
    return result.reason.substr(0, result.reason.find(','));
  return std::string(report::name(result.verdict));
}

// "2/5" for a test, and "-1" for a deduction.
std::string points_for(const Rubric& rubric, const report::Result& graded, std::size_t entry) {
  const Score points = score_of_entry(rubric, graded, entry);
  return entry < rubric.tests.size() ? to_string(points) : fmt::to_string(points.earned);
}

std::string explanation(bool of_schedule, report::Result result,
                        const report::TextOptions& options) {
  result.name.clear();  // A test's name is a sentence, and does not fit inside another.
  // A compiler's message points at columns, so it must not be wrapped.
  if (result.verdict == report::Verdict::error) return report::printable(result.reason) + '\n';
  if (!of_schedule || !result.trace) return report::to_text(result, options);
  // "BUG" would mislead here, where it is the lack of one that fails.
  return report::paragraph(report::summary(result), options.terminal.width) + '\n' +
         report::schedule_table(*result.trace, options.terminal, options.detail);
}

}  // namespace

std::string to_string(const Score& score) {
  return fmt::format("{}/{}", score.earned, score.possible);
}

std::string score_sentence(const Score& score) {
  std::string sentence = "Score: " + to_string(score);
  if (score.capped_by.empty()) return sentence;
  return fmt::format("{}, the most for work that fails with {}", sentence, score.capped_by);
}

std::string first_problem(const report::Result& graded) {
  const auto failed = std::ranges::find_if_not(graded.scenarios, passed);
  if (failed == graded.scenarios.end()) return "";
  const std::string sentence = report::summary(*failed);
  return sentence.substr(0, sentence.find('\n'));
}

std::string score_table(const Rubric& rubric, const report::Result& graded,
                        const report::Terminal& terminal) {
  constexpr auto right = report::Alignment::right;
  std::vector<report::CellRow> rows;
  for (std::size_t i = 0; i < graded.scenarios.size(); ++i) {
    const report::Result& result = graded.scenarios[i];

    const bool pass = passed(result);
    rows.push_back({{fmt::format("{:3}", i + 1), Ink::plain, right},
                    {pass ? "pass" : "FAIL", pass ? Ink::green : Ink::red},
                    {fmt::format("{:>5}", points_for(rubric, graded, i)), Ink::plain, right},
                    {result.name},
                    {short_verdict(is_schedule(rubric, i), result)}});
  }
  std::string heading = terminal.paint(Ink::bold, report::printable_line(rubric.title)) + '\n';
  for (const std::string& line : graded.detected)
    heading += report::paragraph(line, terminal.width);
  return fmt::format("{}\n{}\n{}\n", heading, report::table_text(rows, terminal),
                     score_sentence(score(rubric, graded)));
}

std::string test_feedback(const Rubric& rubric, const report::Result& graded, std::size_t test,
                          const report::TextOptions& options) {
  const report::Result& result = graded.scenarios.at(test);
  std::string heading = fmt::format("Test {}: {}", test + 1, result.name);
  // Schedules name a file without its folder, and the parts of an assignment may each have one.
  if (test < rubric.tests.size() && !is_schedule(rubric, test) &&
      rubric.tests[test].files != rubric.files)
    heading += fmt::format(" ({})", fmt::join(rubric.tests[test].files, ", "));
  return options.terminal.paint(Ink::bold, report::printable_line(heading)) + '\n' +
         explanation(is_schedule(rubric, test), result, options);
}

std::string full_feedback(const Rubric& rubric, const report::Result& graded,
                          const report::TextOptions& options) {
  std::string text = score_table(rubric, graded, options.terminal);
  std::string last_error;
  for (std::size_t i = 0; i < graded.scenarios.size(); ++i) {
    const report::Result& result = graded.scenarios[i];
    if (passed(result)) continue;
    const bool is_error = result.verdict == report::Verdict::error;
    if (is_error && std::exchange(last_error, result.reason) == result.reason) continue;
    text += '\n' + test_feedback(rubric, graded, i, options);
  }
  return text;
}

std::string feedback_page(const Rubric& rubric, const report::Result& graded) {
  std::vector<report::Mark> marks;
  for (std::size_t i = 0; i < graded.scenarios.size(); ++i) {
    report::Result result = graded.scenarios[i];
    result.name.clear();
    marks.push_back({passed(result), points_for(rubric, graded, i),
                     short_verdict(is_schedule(rubric, i), result), report::summary(result)});
  }
  const Score total = score(rubric, graded);
  return report::to_html(graded, rubric.title,
                         {all_passed(graded), to_string(total), "", score_sentence(total)}, marks);
}

}  // namespace lifeguard::course
