#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <optional>

#include "checker/launch/cache.hpp"
#include "checker/launch/file_kind.hpp"
#include "checker/launch/flags.hpp"
#include "checker/launch/frameworks.hpp"
#include "checker/launch/launch.hpp"
#include "checker/launch/libcxx.hpp"
#include "checker/launch/toolchain.hpp"

namespace lifeguard::checker {

namespace fs = std::filesystem;

namespace {

bool is_source(FileKind kind) { return kind == FileKind::c || kind == FileKind::cpp; }

bool has_cpp(const Program& program) {
  return std::ranges::count(program.sources, FileKind::cpp, kind_of) != 0;
}

// The checker does that job itself; and clang has these language features on, but not the flags.
bool is_needless(std::string_view flag) {
  return flag == "-fsanitize=thread" || flag == "-fcoroutines" || flag.starts_with("-fconcepts");
}

// Puts sources among the sources and libraries among the flags, wherever the user wrote them.
Program sorted_out(const Program& given) {
  Program program = given;
  program.sources.clear();
  program.flags.clear();
  const auto add_file = [&](const fs::path& file) {
    check_source(file);
    const fs::path path = fs::canonical(fs::absolute(file).parent_path()) / file.filename();
    if (kind_of(file) == FileKind::binary) program.flags.push_back(path);
    if (is_source(kind_of(file)) && std::ranges::count(program.sources, path) == 0) {
      program.sources.push_back(path);
    }
  };
  std::ranges::for_each(given.sources, add_file);
  const bool for_checker = given.instrumentation == Instrumentation::checker;
  std::string_view previous;
  for (const std::string& flag : given.flags) {
    const bool names_file = !flag.starts_with('-') && previous != "-include" && previous != "-D";
    if (names_file && is_source(kind_of(flag))) {
      add_file(flag);
    } else if (flag == "-o" || flag == "-c" || flag == "-E" || flag == "-S") {
      throw support::UserError(
          fmt::format("leave out {}: Lifeguard builds the program itself", flag));
    } else if (for_checker && (defeats_checker(flag) || flag == "-Xclang") && !is_needless(flag)) {
      throw support::UserError(fmt::format("leave out {}: the checker cannot work with it", flag));
    } else if (const auto archive = for_checker ? instrumented_framework(flag) : std::nullopt) {
      program.flags.push_back(*archive);
    } else if (!for_checker || !is_needless(flag)) {
      program.flags.push_back(flag);
    }
    previous = flag;
  }
  if (program.sources.empty()) {
    throw support::UserError(
        "there is no C or C++ source file to compile: for a pool or a queue in a header, use "
        "'lifeguard check'");
  }
  return program;
}

// Whether it was asked for.
bool drop_libcxx(Flags& words, const Program& program) {
  return program.instrumentation == Instrumentation::checker &&
         std::erase_if(words, asks_for_libcxx) != 0;
}

BuildStep step_for(BuildStep::Kind kind, const Compiler& compiler, const Program& program) {
  return {
      .kind = kind,
      .command = {.arguments = compiler.words, .limits = program.limits, .output_limit = 1 << 18},
      .tool = compiler.identity};
}

// Without the words that name the source.
BuildStep compile_step(FileKind language, const Program& program) {
  const bool cpp = language == FileKind::cpp;
  const Compiler& compiler = compiler_for(language, program.instrumentation);
  BuildStep step = step_for(BuildStep::Kind::compile, compiler, program);
  Flags& words = step.command.arguments;
  if (cpp) words.emplace_back("-std=c++20");
  extend(words, default_compile_flags(program.instrumentation));
  for (const std::string& flag : program.flags) {
    const bool other_language = flag.starts_with("-std=") && cpp == (flag.find("++") == flag.npos);
    if (!other_language && !flag.starts_with("-Wl,")) words.push_back(as_clang_spells(flag));
  }
  extend(words, required_compile_flags(program, compiler.is_for_x86_64));
  // The quick selector leaves many calls alike, and merged they would have no source line.
  if (program.is_short_lived && compiler.is_for_x86_64)
    extend(words, {"-mllvm", "-fast-isel", "-mllvm", "-enable-tail-merge=false"});
  // A tenth of a short compilation goes into page faults.
  step.command.environment["GLIBC_TUNABLES"] =
      "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8388608";
  return step;
}

struct Precompiled {
  BuildStep step;
  fs::path header;
};

Precompiled precompile_prelude(const Program& program) {
  BuildStep step = compile_step(FileKind::cpp, program);
  step.source = program.prelude;
  // The cache has compared the headers' contents, and their dates may differ.
  extend(step.command.arguments, {"-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp",
                                  "-c", "-x", "c++-header", program.prelude});
  return {step, build_cached(step)};
}

// It is precompiled by the first source that needs it.
using Prelude = std::shared_future<Precompiled>;

// Nothing if that fails: the source may use a name that the prelude takes.
std::optional<fs::path> compile_after_prelude(BuildStep step, const Prelude& prelude) {
  try {
    step.prelude = &prelude.get().step;
    extend(step.command.arguments,
           {"-include-pch", prelude.get().header, "-c", "-x", "c++", step.source});
    return build_cached(step);
  } catch (const support::CompileError&) {
    return std::nullopt;
  }
}

std::string advice_on(std::string_view diagnostics, const fs::path& source) {
  if (source.extension() == ".C")
    return fmt::format("A capital .C means C++: if {} is C, name it .c",
                       source.filename().string());
  struct Extension {
    const char* diagnostic;
    const char* what;
    const char* cure;
  };
  constexpr std::array<Extension, 3> extensions{
      {{"variable-sized object may not be initialized",
        "An initialiser for an array of variable length", "use memset, or std::vector"},
       {"function definition is not allowed here", "A function inside another",
        "move it out, or close the brace that is missing above it"},
       {"'variable length array in structure'", "A member array of variable length",
        "use a pointer"}}};
  for (const auto& [diagnostic, what, cure] : extensions) {
    if (diagnostics.find(diagnostic) != std::string_view::npos)
      return fmt::format("{} is an extension of GCC's, and the checker compiles with clang: {}",
                         what, cure);
  }
  return "";
}

fs::path compile_object(const fs::path& source, const Program& program, const Prelude& prelude) {
  const bool cpp = kind_of(source) == FileKind::cpp;
  BuildStep step = compile_step(kind_of(source), program);
  step.source = source;
  Flags& words = step.command.arguments;
  const bool has_libcxx = cpp && drop_libcxx(words, program);
  if (has_libcxx) extend(words, libcxx_marks(words, source));
  if (cpp && prelude.valid() && !has_libcxx) {
    if (const auto object = compile_after_prelude(step, prelude)) return *object;
  }
  if (cpp && program.instrumentation == Instrumentation::checker)
    extend(words, listener_flags(source, cache_directory() / "builds"));
  extend(words, {"-c", "-x", cpp ? "c++" : "c", source});
  try {
    return build_cached(step);
  } catch (const support::CompileError& error) {
    throw support::CompileError(error.what() + advice_on(error.what(), source));
  }
}

BuildStep link_step(const Flags& objects, const Compiler& compiler, const Program& program) {
  BuildStep step = step_for(BuildStep::Kind::link, compiler, program);
  Flags& words = step.command.arguments;
  extend(words, link_flags(program.instrumentation));
  extend(words, objects);
  extend(words, program.flags);
  extend(words, program.link_flags);
  drop_libcxx(words, program);
  extend(words, {"-Wl,--as-needed", "-lm", "-latomic"});
  return step;
}

// gold takes a third of the usual linker's time, and as much again would go into starting clang.
// Nothing if that fails: the usual linker accepts more, and its messages are the familiar ones.
std::optional<fs::path> link_quickly(const Flags& objects, const Compiler& compiler,
                                     const Program& program) {
  const std::string stand_in = "lifeguard-objects";
  BuildStep step = link_step({"-fuse-ld=gold", "-Xlinker", stand_in}, compiler, program);
  const std::string plan = dry_run_cached(step);
  Flags words = words_in(plan.substr(std::min(plan.rfind("\n \""), plan.size())));
  const auto output = std::ranges::find(words, "-o");
  if (words.end() - output < 2) return std::nullopt;
  words.erase(output, output + 2);
  const auto place = std::ranges::find(words, stand_in);
  if (place == words.end()) return std::nullopt;
  words.insert(words.erase(place), objects.begin(), objects.end());
  step.command.arguments = words;
  step.runs_linker_itself = true;
  try {
    return build_cached(step);
  } catch (const support::UserError&) {
    return std::nullopt;
  }
}

fs::path link_objects(const Flags& objects, const Program& program) {
  const Compiler& compiler =
      compiler_for(has_cpp(program) ? FileKind::cpp : FileKind::c, program.instrumentation);
  if (program.instrumentation == Instrumentation::checker && compiler.is_for_x86_64) {
    if (const auto executable = link_quickly(objects, compiler, program)) return *executable;
  }
  return build_cached(link_step(objects, compiler, program));
}

fs::path installation() { return fs::canonical("/proc/self/exe").parent_path().parent_path(); }

}  // namespace

fs::path share_directory() { return installation() / "share/lifeguard"; }

fs::path library_directory() { return installation() / "lib/lifeguard"; }

fs::path compile(const Program& program) {
  const Program sorted = sorted_out(program);
  Flags objects(sorted.sources.size());
  const Prelude prelude = std::async(std::launch::deferred, precompile_prelude, sorted);
  const int jobs = sorted.jobs > 0 ? sorted.jobs : support::available_cores();
  support::in_parallel(objects.size(), jobs, [&](std::size_t i) {
    const bool has_prelude = !sorted.prelude.empty() && i < sorted.sources_with_prelude;
    objects[i] = compile_object(sorted.sources[i], sorted, has_prelude ? prelude : Prelude());
  });
  return link_objects(objects, sorted);
}

}  // namespace lifeguard::checker
