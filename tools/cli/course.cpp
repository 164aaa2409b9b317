#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "checker/launch/launch.hpp"
#include "tools/cli/report_options.hpp"
#include "tools/cli/search_options.hpp"
#include "tools/cli/subcommand.hpp"
#include "tools/grader/feedback.hpp"
#include "tools/grader/grader.hpp"
#include "tools/grader/workspace.hpp"
#include "tools/report/verdict.hpp"
#include "tools/support/errors.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::cli {
namespace {

using course::Workspace;

struct CourseOptions {
  std::string assignment;
  std::string folder;
  std::size_t test = 0;  // From 1. 0: the first that fails.
  bool all_steps = false;
  std::string html;

  std::string folder_or_here() const { return folder.empty() ? "." : folder; }
};

course::Rubric rubric_of(const Workspace& workspace) {
  return course::load_rubric(course::find_assignment(workspace.assignment()).folder);
}

std::string progress_words(const course::Progress& progress, const course::Rubric& rubric) {
  std::string words = "started";
  if (progress.last_score) {
    const double possible = course::possible_points(rubric);
    words = course::to_string({*progress.last_score, possible});
    if (*progress.last_score >= possible) words = "done";
  }
  return progress.hints_shown == 0 ? words
                                   : words + ", " + report::counted(progress.hints_shown, "hint");
}

int list_assignments(const CourseOptions& options) {
  std::vector<Workspace> workspaces = Workspace::near(options.folder_or_here());
  std::ranges::stable_sort(workspaces, std::greater{},
                           [](const Workspace& each) { return each.progress().last_score; });
  int number = 0;
  for (const course::Assignment& assignment : course::shipped_assignments()) {
    const course::Rubric rubric = course::load_rubric(assignment.folder);
    const auto best = std::ranges::find(workspaces, assignment.name, &Workspace::assignment);
    fmt::print("{:2}  {:15}  {:14}  {}\n", ++number, assignment.name,
               best == workspaces.end() ? "-" : progress_words(best->progress(), rubric),
               rubric.title);
  }
  fmt::print("\nStart one with 'lifeguard course start NUMBER'.\n");
  return report::exit_pass;
}

int start_assignment(const CourseOptions& options) {
  const course::Assignment assignment = course::find_assignment(options.assignment);
  const course::Rubric rubric = course::load_rubric(assignment.folder);
  std::filesystem::path folder = options.folder;
  if (folder.empty()) {
    folder = std::filesystem::path(assignment.name).filename();
    if (Workspace::is_at(".")) folder = ".." / folder;
  }
  Workspace::start(assignment, folder);
  fmt::print("{}\n\n  cd {}\n", report::printable_line(rubric.title), shell_quoted(folder));
  if (exists(folder / "README.md")) fmt::print("  cat README.md\n");
  fmt::print("\nEdit {}, then run 'lifeguard course check'.\n", fmt::join(rubric.files, ", "));
  return report::exit_pass;
}

std::string what_comes_after(const std::string& name) {
  const std::vector<course::Assignment> all = course::shipped_assignments();
  const auto done = std::ranges::find(all, name, &course::Assignment::name);
  if (all.end() - done < 2) return "";
  return fmt::format(" Next: 'lifeguard course start {}'.", std::next(done)->name);
}

// A schedule cites lines of the test as well as the student's own.
void print_test_source(const course::RubricTest& test) {
  if (test.kind == course::RubricTest::Kind::schedule) return;
  if (test.kind == course::RubricTest::Kind::program && test.sources.empty()) return;
  const auto source = test.kind == course::RubricTest::Kind::contract
                          ? checker::share_directory() / "models/contract"
                          : test.sources.front();
  fmt::print("\nThe test's source: {}\n", source.string());
}

int check_assignment(const CourseOptions& options) {
  Workspace workspace = Workspace::open(options.folder_or_here());
  const course::Rubric rubric = rubric_of(workspace);
  if (options.test > rubric.tests.size() + rubric.deductions.size()) {
    throw support::UserError(fmt::format("--test: there are only {}", rubric.tests.size()));
  }
  const auto graded =
      course::Grader(rubric, course::Confinement::none)
          .grade(course::read_submission(rubric, course::student_at(workspace.folder())));
  workspace.save({workspace.progress().hints_shown, course::score(rubric, graded).earned});

  const report::TextOptions text{
      .terminal = report::Terminal::detect(),
      .detail = options.all_steps ? report::Detail::all_steps : report::Detail::essential};
  fmt::print("{}", course::score_table(rubric, graded, text.terminal));
  const std::size_t first_failure =
      std::ranges::find_if_not(graded.scenarios, course::passed) - graded.scenarios.begin();
  const std::size_t shown = options.test != 0 ? options.test - 1 : first_failure;
  if (shown < graded.scenarios.size()) {
    fmt::print("\n{}", course::test_feedback(rubric, graded, shown, text));
    if (graded.scenarios[shown].trace && shown < rubric.tests.size())
      print_test_source(rubric.tests[shown]);
  }
  if (!options.html.empty())
    support::write_file(options.html, course::feedback_page(rubric, graded));

  if (course::all_passed(graded)) {
    fmt::print("\nEvery test passes.{}\n", what_comes_after(workspace.assignment()));
    return report::exit_pass;
  }
  fmt::print("\nAdd '--test N' to see another test. Stuck? Try 'lifeguard course hint'.\n");
  return report::exit_bug;
}

int give_hint(const CourseOptions& options) {
  Workspace workspace = Workspace::open(options.folder_or_here());
  const std::vector<std::string> hints = rubric_of(workspace).hints;
  const int count = static_cast<int>(hints.size());
  if (count == 0) {
    fmt::print("This assignment has no hints.\n");
    return report::exit_pass;
  }
  const int shown = std::min(workspace.progress().hints_shown + 1, count);
  workspace.save({shown, workspace.progress().last_score});
  for (int hint = 0; hint < shown; ++hint) {
    fmt::print("Hint {} of {}\n{}\n", hint + 1, count,
               report::paragraph(hints[hint], report::Terminal::detect().width, 2));
  }
  fmt::print("{}\n", shown < count ? "Ask again for a stronger hint." : "There are no more hints.");
  return report::exit_pass;
}

Action define_course(CLI::App& command) {
  auto options = std::make_shared<CourseOptions>();
  command.require_subcommand(0, 1);
  const auto add = [&](const char* name, const char* summary, const char* examples) {
    CLI::App* action = command.add_subcommand(name, summary);
    add_examples(*action, examples);
    return action;
  };
  const auto add_folder = [&](CLI::App* action, const char* help) {
    return action->add_option("FOLDER", options->folder, help)->type_name("");
  };

  CLI::App* list = add("list", "Show the assignments and your progress", "lifeguard course list");
  list->alias("progress");
  add_folder(list, "Where you started them (here)")->check(CLI::ExistingDirectory.description(""));

  CLI::App* start = add("start", "Copy an assignment into a new folder",
                        "lifeguard course start 1\nlifeguard course start fix-the-queue week3");
  start
      ->add_option("ASSIGNMENT", options->assignment, "A name, a number, or an instructor's folder")
      ->required()
      ->type_name("");
  add_folder(start, "The new folder (the assignment's name)");

  CLI::App* check =
      add("check", "Run an assignment's tests on your work",
          "lifeguard course check\nlifeguard course check --test 3 --html steps.html");
  add_folder(check, "Your work (here)");
  check->add_option("--test", options->test, "Explain this test, not the first that fails")
      ->transform(whole_number(1))
      ->type_name("N");
  check->add_flag("--all-steps", options->all_steps, "Show every step of the schedule");
  check->add_option("--html", options->html, "Write a page that steps through the schedules")
      ->type_name("FILE");

  CLI::App* hint = add("hint", "Show one more hint", "lifeguard course hint");
  add_folder(hint, "Your work (here)");

  return [=](const Invocation&) {
    if (start->parsed()) return start_assignment(*options);
    if (check->parsed()) return check_assignment(*options);
    return hint->parsed() ? give_hint(*options) : list_assignments(*options);
  };
}

const Subcommand course_subcommand({
    .position = 70,
    .name = "course",
    .summary = "Work through the assignments",
    .examples = "lifeguard course list\nlifeguard course start 1\nlifeguard course check",
    .define = define_course,
});

}  // namespace
}  // namespace lifeguard::cli
