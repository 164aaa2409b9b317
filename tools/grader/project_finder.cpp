#include "tools/grader/project_finder.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <tuple>

#include "tools/grader/instructor_files.hpp"
#include "tools/grader/source_text.hpp"
#include "tools/grader/upload_choice.hpp"
#include "tools/support/errors.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::course {

namespace fs = std::filesystem;

namespace {

constexpr std::uintmax_t largest_file_bytes = 1 << 20;
constexpr std::size_t most_files = 500;

std::string text_of(const UploadedFile& file) {
  if (std::error_code gone; fs::file_size(file.stored_at, gone) > largest_file_bytes) {
    throw support::UserError(file.origin.string() + " is larger than the limit of 1 MB");
  }
  std::string text = support::read_file(file.stored_at);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw support::UserError(file.origin.string() + " is saved as UTF-16: save it as UTF-8");
  }
  return text;
}

class ProjectFinder {
 public:
  ProjectFinder(const Rubric& rubric, const std::vector<UploadedFile>& uploads, Headers headers)
      : rubric_(rubric),
        uploads_(uploads),
        instructors_(instructor_files(rubric)),
        is_lenient_(headers == Headers::as_at_home) {}

  Project find(const Names& wanted) {
    needs_main_ = std::ranges::any_of(rubric_.tests, [&](const RubricTest& test) {
      return test.files == wanted && !test.has_main;
    });
    for (const fs::path name : wanted) is_pattern(name) ? take_matches(name) : take_named(name);
    if (!taken_.empty()) take_extras();
    drop_drivers();
    // Following an #include takes more files, which are followed in turn.
    for (std::size_t i = 0; i < taken_.size(); ++i) {
      follow_includes(i);
      if (i + 1 == taken_.size()) take_supplier();
    }
    return project();
  }

 private:
  struct Taken {
    const UploadedFile* upload;
    fs::path path;  // With the name spelt as the rubric spells it.
    ProjectFile file;
  };

  Candidates files_where(const auto& predicate) const {
    Candidates found;
    for (const UploadedFile& file : uploads_) {
      if (predicate(file.path)) found.push_back(&file);
    }
    return found;
  }

  const fs::path* instructors_copy(const fs::path& name) const {
    const auto found = std::ranges::find_if(instructors_, [&](const fs::path& file) {
      return likeness(name, file) == Likeness::exact;
    });
    return found == instructors_.end() ? nullptr : &*found;
  }

  // The instructor builds with their own, or the rubric asks for it by name.
  bool is_spoken_for(const fs::path& file, bool has_own_header = false) const {
    const auto is_it = [&](const fs::path& name) {
      return !is_pattern(name) && likeness(file, name);
    };
    // With its own Gate.h, a student's Gate.cc is no copy of the course's gate.cc.
    const auto is_replaced_by = [&](const fs::path& source) {
      return has_own_header ? file.filename() == source.filename() : is_it(source);
    };
    return std::ranges::any_of(rubric_.files, is_it) ||
           std::ranges::any_of(rubric_.tests, [&](const RubricTest& test) {
             return std::ranges::any_of(test.sources, is_replaced_by);
           });
  }

  bool is_extra(const fs::path& file) const {
    return std::ranges::any_of(rubric_.extra_files, [&](const fs::path& pattern) {
      return likeness(without_txt(file), pattern) == Likeness::exact;
    });
  }

  Taken& take(const UploadedFile& upload, const fs::path& required_as = {}) {
    const auto known = std::ranges::find(taken_, &upload, &Taken::upload);
    if (known != taken_.end()) return *known;
    if (taken_.size() == most_files) {
      throw support::UserError(fmt::format("the project has more than {} files", most_files));
    }
    fs::path path = without_txt(upload.path);
    if (!required_as.empty()) path.replace_filename(required_as.filename());
    // These would end a name in an #include.
    std::string spelt = path;
    std::ranges::replace_if(
        spelt, [](char letter) { return letter == '"' || letter == '\n' || letter == '\r'; }, '_');
    return taken_.emplace_back(&upload, spelt,
                               ProjectFile{upload.origin, text_of(upload), required_as});
  }

  Candidates candidates_for(const fs::path& name) const {
    const auto is_at = [](const fs::path& file, const fs::path& wanted) {
      return likeness(file, wanted) && ends_in(file.parent_path(), wanted.parent_path());
    };
    Candidates found = files_where([&](const fs::path& file) { return is_at(file, name); });
    if (!found.empty()) return found;
    // Outside the folder that the rubric names, unless that makes it another part's file.
    found = files_where([&](const fs::path& file) {
      return likeness(file, name) &&
             std::ranges::none_of(rubric_.files, [&](const fs::path& other) {
               return other.has_parent_path() && !is_pattern(other) && is_at(file, other);
             });
    });
    if (!found.empty() || rubric_.files.size() > 1) return found;
    // The only file of its kind, under any name.
    found = files_where([&](const fs::path& file) {
      return has_extension_of(file, name) && instructors_copy(file) == nullptr;
    });
    keep_best(found, [](const UploadedFile& file) { return ~file.attempt; });
    return found.size() == 1 ? found : Candidates{};
  }

  void take_named(const fs::path& name) {
    Candidates found = candidates_for(name);
    if (found.empty()) throw support::UserError(name.string() + " was not handed in");
    const fs::path beside = taken_.empty() ? "" : taken_[0].upload->path.parent_path();
    const fs::path starter = taken_.empty() ? starter_of(name) : "";
    keep_best(found, [](const UploadedFile& file) { return ~file.attempt; });
    if (!starter.empty()) {
      keep_best(found,
                [&](const UploadedFile& file) { return same_text(file.stored_at, starter); });
    }
    keep_best(found, [&](const UploadedFile& file) {
      return std::pair(steps_between(beside, file.path), likeness(file.path, name));
    });
    for (const UploadedFile* other : found) {
      if (same_text(other->stored_at, found[0]->stored_at)) continue;
      throw support::UserError(fmt::format("both {} and {} could be {}: hand in only one",
                                           found[0]->origin.string(), other->origin.string(),
                                           name.string()));
    }
    take(*found[0], name);
  }

  fs::path starter_of(const fs::path& name) const {
    for (const UploadedFile& file : files_under(rubric_.folder() / "starter")) {
      if (file.path.filename() == name.filename()) return file.stored_at;
    }
    return {};
  }

  static bool same_text(const fs::path& first, const fs::path& second) {
    return first == second || (fs::file_size(first) == fs::file_size(second) &&
                               support::read_file(first) == support::read_file(second));
  }

  // "philo/*.c": all that is under the folder of that name, or else all that there is.
  void take_matches(const fs::path& pattern) {
    Candidates found = files_where([&](const fs::path& file) {
      return likeness(without_txt(file), pattern) == Likeness::exact && !is_spoken_for(file);
    });
    if (found.empty())
      throw support::UserError("nothing like " + pattern.string() + " was handed in");
    const auto named_folder = [&](const UploadedFile& file) {
      fs::path folder = file.path.parent_path();
      while (!folder.empty() && !ends_in(folder, pattern.parent_path()))
        folder = folder.parent_path();
      return pattern.has_parent_path() ? folder : "";
    };
    keep_best(found, [&](const UploadedFile& file) { return named_folder(file).empty(); });
    // An archive replaces the attempts before it. Loose files are each an attempt, and add up.
    const UploadedFile* latest = std::ranges::max(found, {}, &UploadedFile::attempt);
    std::erase_if(found, [&](const UploadedFile* file) {
      return file->attempt != latest->attempt &&
             (file->path.has_parent_path() || latest->path.has_parent_path());
    });
    keep_best(found, [&](const UploadedFile& file) {
      return std::pair(steps_between("", named_folder(file)), named_folder(file));
    });
    if (needs_main_) keep_one_program(found);
    for (const UploadedFile* file : found) take(*file);
  }

  // Folders that each hold a main() are separate programs. One that forks could not be checked.
  static void keep_one_program(Candidates& found) {
    std::map<fs::path, bool> forks;
    for (const UploadedFile* file : found) {
      const fs::path folder = file->path.parent_path();
      if (is_source(without_txt(file->path)) && defines_main(text_of(*file)))
        forks[is_usual_code_folder(folder) ? folder.parent_path() : folder];
    }
    if (forks.size() < 2) return;
    const auto program_of = [&](const UploadedFile* file) {
      return std::find_if(forks.rbegin(), forks.rend(), [&](const auto& program) {
        return is_inside(file->path, program.first);
      });
    };
    for (const UploadedFile* file : found) {
      if (const auto program = program_of(file); program != forks.rend())
        program->second |= mentions_function(text_of(*file), "fork");
    }
    const fs::path kept =
        std::ranges::min_element(forks, {}, [](const auto& program) {
          return std::pair(program.second, steps_between("", program.first / "main"));
        })->first;
    std::erase_if(found, [&](const UploadedFile* file) {
      const auto program = program_of(file);
      return program != forks.rend() && program->first != kept;
    });
  }

  // Those beside the first file, in the project's src/ and include/, or in a folder that is named.
  void take_extras() {
    const fs::path beside = taken_[0].upload->path.parent_path();
    const fs::path root = is_usual_code_folder(beside) ? beside.parent_path() : beside;
    for (const fs::path pattern : rubric_.extra_files) {
      for (const UploadedFile* extra : files_where([&](const fs::path& file) {
             if (likeness(without_txt(file), pattern) != Likeness::exact || is_spoken_for(file))
               return false;
             if (!is_inside(file, root)) return false;
             if (pattern.has_parent_path())
               return ends_in(file.parent_path(), pattern.parent_path());
             return file.parent_path() == root ||
                    is_usual_code_folder(*std::ranges::mismatch(root, file).in2);
           })) {
        take(*extra);
      }
    }
  }

  // A source with a main() is a leftover where the tests have one. If it has more to offer, its
  // header or take_supplier() brings it back.
  void drop_drivers() {
    std::erase_if(taken_, [&](const Taken& each) {
      return !needs_main_ && each.file.required_as.empty() && is_source(each.path) &&
             defines_main(each.file.text);
    });
  }

  // The student's file that an #include most likely means.
  const UploadedFile* included_file(const Include& include, const Taken& includer) const {
    std::string portable = include.name;
    std::ranges::replace(portable, '\\', '/');
    const fs::path name = portable;
    if (is_pattern(name) ||
        (!include.quoted && (!name.has_extension() || is_system_header(name)))) {
      return nullptr;
    }
    for (const Taken& other : taken_) {
      const bool stands_for_it = !other.file.required_as.empty() && likeness(other.path, name);
      if (stands_for_it && (include.quoted || !name.has_parent_path())) return other.upload;
    }
    const fs::path* outranking = is_extra(name) ? nullptr : instructors_copy(name);
    if (outranking != nullptr && !(is_lenient_ && is_starter_file(rubric_, *outranking)))
      return nullptr;
    const fs::path folder = includer.upload->path.parent_path();
    Candidates found = files_where([&](const fs::path& file) {
      return likeness(file, name) &&
             (include.quoted || ends_in(file.parent_path(), name.parent_path()));
    });
    keep_best(found, [&](const UploadedFile& file) {
      return std::tuple(file.path != (folder / name).lexically_normal(),
                        !ends_in(file.path.parent_path(), name.parent_path()),
                        steps_between(folder, file.path), likeness(file.path, name));
    });
    // With no such file nearby, "time.h" and "sys/time.h" mean the system's.
    const bool is_stranger = !found.empty() && is_system_header(name) &&
                             likeness(found[0]->path, name) != Likeness::exact;
    if (found.empty() || is_stranger) return nullptr;
    return outranking != nullptr && same_text(found[0]->stored_at, *outranking) ? nullptr
                                                                                : found[0];
  }

  // list.c for list.h, which the rubric need not foresee.
  void take_implementation(const UploadedFile& header) {
    Candidates found = files_where([&](const fs::path& file) {
      const fs::path name = without_txt(file);
      const fs::path folder = header.path.parent_path();
      const bool is_near = file.parent_path() == folder ||
                           (is_usual_code_folder(folder) && is_inside(file, folder.parent_path()));
      return is_near && is_source(name) && name.stem() == without_txt(header.path).stem() &&
             !is_spoken_for(file, true);
    });
    keep_best(found, [&](const UploadedFile& file) {
      return steps_between(header.path.parent_path(), file.path);
    });
    if (!found.empty()) take(*found[0]);
  }

  // Whether the project mentions the function, and neither it, the tests nor libc defines it.
  bool lacks(const std::string& function) const {
    const auto mentions = [&](const Taken& each) {
      return mentions_function(each.file.text, function);
    };
    if (std::ranges::none_of(taken_, mentions) || dlsym(RTLD_DEFAULT, function.c_str()) != nullptr)
      return false;
    const auto defines = [&](const std::string& text) {
      return vocabulary_of(text).contains(function);
    };
    return std::ranges::none_of(taken_,
                                [&](const Taken& each) { return defines(each.file.text); }) &&
           std::ranges::none_of(rubric_.tests, [&](const RubricTest& test) {
             return std::ranges::any_of(test.sources, defines, support::read_file);
           });
  }

  // A source beside the first file that defines what the project lacks, even if it is a driver.
  void take_supplier() {
    const fs::path beside = taken_[0].upload->path.parent_path();
    Candidates found = files_where([&](const fs::path& file) {
      return file.parent_path() == beside && is_source(file) && !is_spoken_for(file);
    });
    std::erase_if(found, [&](const UploadedFile* file) {
      return std::ranges::count(taken_, file, &Taken::upload) != 0 ||
             fs::file_size(file->stored_at) > largest_file_bytes ||
             std::ranges::none_of(functions_offered_by(support::read_file(file->stored_at)),
                                  [&](const std::string& function) { return lacks(function); });
    });
    keep_best(found, [](const UploadedFile& file) {
      return std::pair(~file.attempt, file.path.native().size());
    });
    if (!found.empty()) take(*found[0]);
  }

  void follow_includes(std::size_t index) {
    Taken& includer = taken_[index];
    if (includer.path.extension() == ".txt") return;
    includer.file.text = redirect_includes(includer.file.text, [&](const Include& include) {
      const UploadedFile* upload = included_file(include, includer);
      if (upload == nullptr) return way_to_instructors(include);
      Taken& included = take(*upload);
      included.file.is_included = true;
      if (included.file.required_as.empty()) take_implementation(*upload);
      return included.path.lexically_relative(includer.path.parent_path()).string();
    });
  }

  // "../include/pool.h" is the instructor's pool.h, wherever they keep it.
  std::string way_to_instructors(const Include& include) const {
    const fs::path name = include.name;
    const bool is_found = std::ranges::any_of(rubric_.include_folders, [&](const fs::path& folder) {
      return std::ranges::binary_search(instructors_, (folder / name).lexically_normal());
    });
    if (!include.quoted) return is_lenient_ && is_found && is_system_header(name) ? name : "";
    return is_found || instructors_copy(name) == nullptr ? "" : name.filename();
  }

  Project project() {
    fs::path top = taken_.empty() ? "" : taken_[0].path.parent_path();
    for (const Taken& each : taken_) {
      while (!is_inside(each.path, top)) top = top.parent_path();
    }
    Project found;
    for (Taken& each : taken_) {
      if (const std::string name = reserved_name_in(each.file.text); !name.empty()) {
        throw support::UserError(fmt::format(
            "{} takes over {}, which belongs to the tests: remove it", each.file.origin, name));
      }
      found.files.emplace(each.path.lexically_relative(top), std::move(each.file));
    }
    return found;
  }

  const Rubric& rubric_;
  const std::vector<UploadedFile>& uploads_;
  Paths instructors_;
  bool is_lenient_;
  bool needs_main_ = false;
  std::deque<Taken> taken_;  // Grows while references into it are held.
};

}  // namespace

Project find_project(const Rubric& rubric, const Names& wanted,
                     const std::vector<UploadedFile>& uploads, Headers headers) {
  return ProjectFinder(rubric, uploads, headers).find(wanted);
}

}  // namespace lifeguard::course
