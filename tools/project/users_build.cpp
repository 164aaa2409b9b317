#include "tools/project/users_build.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "checker/launch/toolchain.hpp"
#include "tools/support/errors.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::project {
namespace {

namespace fs = std::filesystem;

// Leaves out hidden folders, and the builds that lie within this one.
std::vector<fs::path> files_named(const fs::path& folder, const RE2& name) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied),
       end;
       at != end; ++at) {
    const std::string own = at->path().filename();
    std::error_code ignored;
    if (own.starts_with('.') || fs::exists(at->path() / "CMakeCache.txt", ignored)) {
      at.disable_recursion_pending();
    } else if (RE2::FullMatch(own, name) && at->is_regular_file(ignored)) {
      files.push_back(*at);
    }
  }
  return files;
}

// A longer value may be a path, a date or a commit, which two builds need not share. Make keeps the
// files of targets that are gone, so only those count that the other build has too.
std::set<std::string> switches_of(const fs::path& folder, const fs::path& other) {
  static const RE2 has_flags(R"(build\.ninja|impl-.*\.ninja|flags\.make)", RE2::Latin1);
  static const RE2 flags(R"((?m)^(?:  |C_|CXX_)(?:DEFINES|FLAGS) =(.*))", RE2::Latin1);
  static const RE2 definition(R"(-D\w+(=\w{0,3})?)", RE2::Latin1);
  std::set<std::string> switches;
  for (const fs::path& file : files_named(folder, has_flags)) {
    if (!fs::exists(other / file.lexically_relative(folder))) continue;
    const std::string text = support::read_file(file);
    re2::StringPiece rest(text);
    for (std::string line; RE2::FindAndConsume(&rest, flags, &line);) {
      for (const std::string& word : checker::words_in(line)) {
        if (RE2::FullMatch(word, definition)) switches.insert(word);
      }
    }
  }
  return switches;
}

}  // namespace

void copy_earlier_scripts(const fs::path& users, const fs::path& ours) {
  static const RE2 script(R"(.*\.cmake)", RE2::Latin1);
  const std::vector first_written = files_named(users / "CMakeFiles", "CMakeSystem\\.cmake");
  if (first_written.empty() || fs::exists(users / "CMakeLists.txt")) return;
  for (const fs::path& file : files_named(users, script)) {
    const fs::path relative = file.lexically_relative(users);
    if (fs::last_write_time(file) >= fs::last_write_time(first_written.front()) ||
        *relative.begin() == "CMakeFiles" || *relative.begin() == "_deps")
      continue;
    support::write_file(ours / relative, support::read_file(file));
  }
}

void expect_same_switches(const fs::path& users, const fs::path& ours, const fs::path& sources) {
  const std::set<std::string> own = switches_of(ours, users);
  const std::set<std::string> theirs = switches_of(users, ours);
  std::vector<std::string> differences;
  std::ranges::set_symmetric_difference(theirs, own, std::back_inserter(differences));
  if (differences.empty()) return;
  // Then it is the user's build that is behind.
  const auto generated = fs::last_write_time(users / "CMakeFiles/cmake.check_cache");
  const auto is_newer = [&](const fs::path& file) { return fs::last_write_time(file) > generated; };
  static const RE2 script(R"(CMakeLists\.txt|.*\.cmake)", RE2::Latin1);
  if (std::ranges::any_of(files_named(sources, script), is_newer)) return;
  throw support::UserError(fmt::format(
      "the instrumented build differs from {} in {}, so it is not the same program. If the project "
      "or its preset reads environment variables, set them for lifeguard too",
      users.string(), fmt::join(differences, ", ")));
}

}  // namespace lifeguard::project
