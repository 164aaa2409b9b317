#include "tools/grader/workspace.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <sstream>

#include "checker/launch/launch.hpp"
#include "tools/support/files.hpp"
#include "tools/support/strict_table.hpp"
#include "tools/support/suggest.hpp"

namespace lifeguard::course {

namespace fs = std::filesystem;

namespace {

constexpr const char* progress_file = ".lifeguard-progress.toml";
constexpr int progress_version = 1;

Paths sorted_entries(const fs::path& folder) {
  std::error_code unreadable;
  Paths entries(fs::directory_iterator(folder, unreadable), {});
  std::ranges::sort(entries);
  return entries;
}

}  // namespace

std::vector<Assignment> shipped_assignments() {
  std::vector<Assignment> assignments;
  for (const fs::path& folder : sorted_entries(checker::share_directory() / "course/assignments")) {
    const std::string numbered = folder.filename();
    assignments.push_back({numbered.substr(numbered.find('-') + 1), folder});
  }
  return assignments;
}

Assignment find_assignment(const std::string& wanted) {
  Names names;
  for (const Assignment& assignment : shipped_assignments()) {
    names.push_back(assignment.name);
    const bool named = strcasecmp(wanted.c_str(), assignment.name.c_str()) == 0;
    if (named || wanted == std::to_string(names.size())) return assignment;
  }
  if (fs::is_directory(fs::path(wanted) / "starter")) {
    return {fs::canonical(wanted), fs::canonical(wanted)};
  }
  if (fs::path(wanted).has_parent_path()) {
    throw support::UserError(fmt::format(
        "there is no assignment in {}, which should hold rubric.toml and starter/: has it moved?",
        wanted));
  }
  throw support::UserError(
      fmt::format("there is no assignment '{}'{}\nSee 'lifeguard course list'.", wanted,
                  support::did_you_mean(wanted, names)));
}

// A student's workspace has its assignment's name, so a folder counts only if it holds a rubric.
Rubric find_rubric(const fs::path& wanted) {
  const bool is_path = wanted.has_extension() || wanted.has_parent_path() ||
                       is_regular_file(wanted) || exists(wanted / "rubric.toml");
  return load_rubric(is_path ? wanted : find_assignment(wanted).folder);
}

bool Workspace::is_at(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / progress_file, unreadable);
}

Workspace Workspace::start(const Assignment& assignment, const fs::path& folder) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw support::UserError(
        fmt::format("{} already exists, and starting would overwrite it: name another folder",
                    folder.string()));
  }
  // Copied as text, because an installation's own files may be read-only.
  const fs::path starter = assignment.folder / "starter";
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(starter)) {
    if (!entry.is_regular_file()) continue;
    support::write_file(folder / entry.path().lexically_relative(starter),
                        support::read_file(entry));
  }
  Workspace workspace(folder, assignment.name);
  workspace.save({});
  return workspace;
}

Workspace Workspace::open(const fs::path& folder) {
  fs::path found = fs::weakly_canonical(fs::absolute(folder));
  while (fs::is_directory(folder) && !is_at(found) && found.has_relative_path()) {
    found = found.parent_path();
  }
  if (!is_at(found)) {
    throw support::UserError(fmt::format(
        "{} is not an assignment's folder: go to the one that 'lifeguard course start' made",
        folder == "." ? "this" : folder.string()));
  }
  const toml::table document = support::parse_toml(found / progress_file);
  const support::StrictTable stored(document);
  stored.require_version(progress_version);
  stored.require({"assignment"});
  Workspace workspace(found, stored.text("assignment"));
  workspace.progress_.hints_shown = static_cast<int>(stored.integer("hints", 0, 0, INT16_MAX));
  if (stored.has("score")) workspace.progress_.last_score = stored.number("score", 0);
  return workspace;
}

std::vector<Workspace> Workspace::near(const fs::path& folder) {
  std::vector<Workspace> workspaces;
  for (const fs::path& entry : sorted_entries(is_at(folder) ? folder / ".." : folder)) {
    if (is_at(entry)) workspaces.push_back(open(entry));
  }
  return workspaces;
}

void Workspace::save(const Progress& progress) {
  progress_ = progress;
  toml::table document{
      {"version", progress_version}, {"assignment", assignment_}, {"hints", progress.hints_shown}};
  if (progress.last_score) document.insert("score", *progress.last_score);
  std::ostringstream text;
  text << document << '\n';
  support::write_file(folder_ / progress_file, text.str());
}

}  // namespace lifeguard::course
