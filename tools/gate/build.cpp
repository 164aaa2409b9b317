#include "tools/gate/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "checker/launch/cache.hpp"
#include "checker/launch/file_kind.hpp"
#include "checker/launch/launch.hpp"
#include "tools/gate/pool_type.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::gate {
namespace {

bool mentions(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

std::vector<std::string> contract_flags(std::vector<std::string> flags,
                                        const std::vector<std::string>& inferred = {}) {
  // The contract is C++20, whatever the subject is content with.
  std::erase_if(flags, [](const std::string& flag) {
    return flag.starts_with("-std=") &&
           (mentions(flag, "++1") || mentions(flag, "++0") || mentions(flag, "++98"));
  });
  flags.insert(flags.end(), inferred.begin(), inferred.end());
  for (const char* folder :
       {"", "checker/include", "models/contract/include", "pool/include", "queues/include"}) {
    flags.push_back("-I" + (checker::share_directory() / folder).string());
  }
  flags.insert(flags.end(), {"-w", "-fexceptions", "-Dmain=lifeguard_unused_main"});
  return flags;
}

// pool.cpp beside pool.hpp, unless it is there already.
Paths with_sources_beside(const Paths& files) {
  Paths all = files;
  for (std::filesystem::path file : files) {
    if (!is_header(file)) continue;
    for (const char* extension : {".cpp", ".cc", ".cxx", ".c"}) {
      file.replace_extension(extension);
      if (std::filesystem::exists(file) && std::ranges::count(all, file) == 0) all.push_back(file);
    }
  }
  return all;
}

std::string without_optional_lines(const std::string& text,
                                   const std::function<bool(int line)>& is_dropped) {
  std::istringstream lines(text);
  std::string kept;
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    line += '\n';
    if (!line.ends_with(optional_line) || !is_dropped(number)) kept += line;
  }
  return kept;
}

}  // namespace

Declarations read_subject_files(const PoolCheck& check) {
  for (const auto& file : check.files) {
    file.has_extension() ? checker::check_source(file) : void(support::read_file(file));
  }
  // An instructor's adapter is then all that is parsed, and so only once for a class.
  const bool skips_c =
      check.is_one_of_many && !check.pool.empty() && std::ranges::any_of(check.files, is_only_cpp);
  return read_declarations(check.files,
                           {.flags = contract_flags(check.flags),
                            .wanted = simple_name(check.queue.empty() ? check.pool : check.queue),
                            .limits = check.compile_limits,
                            .skips_c = skips_c,
                            .prelude = check.prelude});
}

void build_with_sources_beside(
    PoolCheck check, const std::function<void(const PoolCheck&, const Declarations&)>& build) {
  if (check.files.empty()) throw support::UserError("name the files to check");
  try {
    build(check, read_subject_files(check));
  } catch (const support::CompileError& error) {
    const Paths wider = with_sources_beside(check.files);
    if (std::exchange(check.files, wider) != wider) return build_with_sources_beside(check, build);
    if (check.is_one_of_many || !mentions(error.what(), "does not link")) throw;
    throw support::CompileError(fmt::format(
        "{}\nName all of the source files, and their libraries after --.", error.what()));
  }
}

std::filesystem::path generated_file(const std::string& text, const char* extension) {
  auto path = checker::cache_directory() / "subjects" / (checker::digest(text) + extension);
  if (!std::filesystem::exists(path)) support::write_file(path, text);
  return path;
}

std::filesystem::path contract_source(const std::vector<std::string>& files) {
  std::string text;
  for (const std::string& file : files) text += fmt::format("#include \"models/{}\"\n", file);
  return generated_file(text, ".cpp");
}

std::filesystem::path compile_with(const PoolCheck& check, const Declarations& declarations,
                                   Paths sources, const Paths& included) {
  for (const auto& file : declarations.given) {
    const auto times_included =
        std::ranges::count(included, file) + std::ranges::count(declarations.included, file);
    if (times_included == 0 && !is_header(file)) sources.push_back(file);
  }
  checker::Program program{.sources = sources,
                           .flags = contract_flags(check.flags, declarations.inferred_flags),
                           .jobs = check.job.jobs,
                           .limits = check.compile_limits,
                           .is_short_lived = check.is_one_of_many};
  const char* shape = check.queue.empty() ? "models/contract/shape.hpp" : "models/queues/shape.hpp";
  if (!check.prelude.empty()) {
    program.prelude = generated_file(include_lines({check.prelude, shape}), ".hpp");
  } else if (mentions(support::read_file(sources.front()), shape)) {
    // It begins with that header, so only the subject's own code is compiled after an edit.
    program.prelude = generated_file(include_lines({shape}), ".hpp");
    program.sources_with_prelude = 1;
  }
  return checker::compile(program);
}

std::filesystem::path compile_what_fits(
    std::string text,
    const std::function<std::filesystem::path(const std::filesystem::path& source)>& compile) {
  while (true) {
    const std::filesystem::path source = generated_file(text, ".cpp");
    try {
      return compile(source);
    } catch (const support::CompileError& error) {
      if (!mentions(text, optional_line)) throw;
      const std::string rest = without_optional_lines(text, [&](int line) {
        return mentions(error.what(), fmt::format("{}:{}:", source.filename().string(), line));
      });
      text = rest != text ? rest : without_optional_lines(text, [](int /*line*/) { return true; });
    }
  }
}

Paths files_to_include(const Declarations& declarations, const Declaration* type) {
  Paths files;
  for (const auto& file : declarations.given) {
    const bool reached_anyway = std::ranges::count(declarations.included, file) != 0;
    if (is_header(file) && !reached_anyway) files.push_back(file);
  }
  if (type == nullptr) return files.empty() ? Paths{declarations.given.front()} : files;
  // An umbrella header that was given may have to come first.
  if (std::ranges::count(files, std::filesystem::path(type->file)) == 0) {
    if (!is_header(type->file)) files.clear();
    if (files.empty() || type->given) files.emplace_back(type->file);
  }
  return files;
}

std::string include_lines(const Paths& files) {
  std::string lines;
  for (const auto& file : files) lines += fmt::format("#include \"{}\"\n", file.string());
  return lines;
}

std::string error_in_use(const PoolCheck& check, const Declarations& declarations,
                         const std::filesystem::path& source, const Paths& included) {
  const ParserOptions options{.flags = contract_flags(check.flags, declarations.inferred_flags),
                              .limits = check.compile_limits};
  // As in the generated source, the standard headers that a subject may have forgotten come first.
  const std::string alone = "#include \"models/contract/shape.hpp\"\n" + include_lines(included);
  if (!errors_in(generated_file(alone, ".cpp"), options).empty()) return "";
  const std::vector<std::string> errors = errors_in(source, options);
  return errors.empty() ? "" : errors.front();
}

bool needs_cpp(const Declarations& declarations) {
  return std::ranges::count(declarations.given, checker::FileKind::cpp, checker::kind_of) != 0 &&
         std::ranges::none_of(declarations.given, is_c_source);
}

}  // namespace lifeguard::gate
