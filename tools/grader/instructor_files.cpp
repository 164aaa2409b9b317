#include "tools/grader/instructor_files.hpp"

#include <algorithm>
#include <set>

#include "checker/launch/cache.hpp"
#include "checker/launch/launch.hpp"
#include "tools/grader/source_text.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::course {

namespace fs = std::filesystem;

Paths instructor_files(const Rubric& rubric) {
  std::set<fs::path> files{rubric.file};
  std::set<fs::path> folders(rubric.include_folders.begin(), rubric.include_folders.end());
  for (const RubricTest& test : rubric.tests) {
    for (const fs::path& source : test.sources) {
      files.insert(source);
      folders.insert(source.parent_path());
    }
  }
  files.insert(rubric.contract.files.begin(), rubric.contract.files.end());
  for (const fs::path& path : rubric.data) (fs::is_directory(path) ? folders : files).insert(path);

  for (const fs::path& folder : folders) {
    // The rubric's own folder may hold solutions, submissions and grades as well.
    const bool is_top = fs::equivalent(folder, rubric.folder());
    for (fs::recursive_directory_iterator entry(folder); entry != end(entry); ++entry) {
      if (is_top) entry.disable_recursion_pending();
      if (entry->is_regular_file() && (!is_top || is_header(*entry))) {
        files.insert(entry->path().lexically_normal());
      }
    }
  }
  return {files.begin(), files.end()};
}

bool is_starter_file(const Rubric& rubric, const fs::path& file) {
  return *file.lexically_relative(rubric.folder()).begin() == "starter";
}

bool is_test_program(const Rubric& rubric, const fs::path& file) {
  const auto is_built = [&](const RubricTest& test) {
    return std::ranges::count(test.sources, file) != 0;
  };
  return std::ranges::any_of(rubric.tests, is_built) && defines_main(support::read_file(file));
}

void copy_assignment(const Rubric& rubric, const fs::path& folder) {
  for (const fs::path& file : instructor_files(rubric)) {
    const fs::path name =
        file == rubric.file ? "rubric.toml" : file.lexically_relative(rubric.folder());
    // The submission takes its place, and the instructor's copy may be the solution.
    const bool is_answer = !is_starter_file(rubric, file) && !is_test_program(rubric, file) &&
                           std::ranges::any_of(rubric.files, [&](const fs::path& wanted) {
                             return wanted.filename() == name.filename();
                           });
    support::write_file(folder / name, is_answer ? "" : support::read_file(file));
  }
  for (const Paths& paths : {rubric.include_folders, rubric.data}) {
    for (const fs::path& path : paths) {
      if (!fs::is_directory(path)) continue;
      fs::create_directories(folder / path.lexically_relative(rubric.folder()));  // May be empty.
    }
  }
}

std::string digest_of_tests(const Rubric& rubric) {
  std::string digests;
  for (const fs::path& file : instructor_files(rubric)) {
    digests += file.lexically_relative(rubric.folder()).string();
    digests += checker::digest(support::read_file(file));
  }
  std::set<fs::path> programs(fs::directory_iterator(checker::library_directory()), {});
  programs.insert("/proc/self/exe");
  for (const fs::path& file : programs) {
    if (fs::is_regular_file(file)) digests += checker::digest(support::read_file(file));
  }
  return checker::digest(digests);
}

}  // namespace lifeguard::course
