#include "checker/launch/flags.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "checker/launch/binary.hpp"

namespace lifeguard::checker {
namespace {

// Whatever may bring in code that the pass has not seen. When in doubt, a flag counts.
Flags prebuilt_libraries(const Program& program) {
  constexpr std::array with_value{"-D",       "-U",      "-I",         "-L", "-include",
                                  "-isystem", "-iquote", "-idirafter", "-x"};
  Flags all = program.flags;
  all.insert(all.end(), program.link_flags.begin(), program.link_flags.end());
  Flags libraries;
  std::string_view previous;
  for (const std::string_view flag : all) {
    const bool is_value = std::ranges::count(with_value, std::exchange(previous, flag)) != 0;
    if (asks_for_libcxx(flag)) continue;
    if (flag.starts_with("-l") && !is_modelled_library(flag.substr(2))) {
      libraries.push_back("lib" + std::string(flag.substr(2)));
    } else if (names_input_to_linker(flag) ||
               (!flag.starts_with('-') && !is_value && !is_wholly_instrumented(flag))) {
      libraries.push_back(std::filesystem::path(flag).filename());
    }
  }
  return libraries;
}

}  // namespace

void extend(Flags& flags, const Flags& more) {
  flags.insert(flags.end(), more.begin(), more.end());
}

bool is_modelled_library(std::string_view name) {
  constexpr std::array modelled{"m",      "c",        "pthread", "rt",    "dl",  "atomic",
                                "stdc++", "stdc++fs", "gcc",     "gcc_s", "util"};
  return std::ranges::count(modelled, name) != 0;
}

bool asks_for_libcxx(std::string_view flag) {
  return flag == "-stdlib=libc++" || flag == "-lc++" || flag == "-lc++abi" ||
         flag == "--stdlib=libc++" || flag == "-lc++experimental" ||
         flag == "-fexperimental-library";
}

bool names_input_to_linker(std::string_view flag) {
  static const RE2 input(R"(,(-l|--library|@|[^-,][^,]*\.(a|o|so[.\d]*)(,|$)))");
  static const RE2 output(",-(h|soname),");
  const std::string text(flag);
  return flag.starts_with("-Wl,") && RE2::PartialMatch(text, input) &&
         !RE2::PartialMatch(text, output);
}

std::string as_clang_spells(std::string flag) {
  static const RE2 cpp23(R"(^(--?std=(?:c|gnu)\+\+)23$)");
  static const RE2 c23("^(--?std=(?:c|gnu))23$");
  RE2::Replace(&flag, cpp23, "\\12b");
  RE2::Replace(&flag, c23, "\\12x");
  return flag;
}

bool defeats_checker(std::string_view flag) {
  constexpr std::array starts{"-static", "-fsanitize=", "--coverage", "-fprofile-",
                              "-mllvm",  "-fplugin",    "-pg"};
  return std::ranges::any_of(starts, [&](const char* start) { return flag.starts_with(start); });
}

std::filesystem::path pass_plugin() { return library_directory() / "liblifeguard_pass.so"; }

Flags default_compile_flags(Instrumentation instrumentation) {
  Flags flags{"-O1", "-pthread", "-I" + (share_directory() / "checker/include").string()};
  if (instrumentation == Instrumentation::tsan) flags.emplace_back("-g");
  // In C, that lets a cancelled thread run its clean-up handlers.
  if (instrumentation == Instrumentation::checker) extend(flags, {"-fno-pie", "-fexceptions"});
  return flags;
}

Flags required_compile_flags(const Program& program, bool for_x86_64) {
  if (program.instrumentation == Instrumentation::native) return {};
  if (program.instrumentation == Instrumentation::tsan) return {"-fsanitize=thread", "-Wno-tsan"};
  return checker_flags(prebuilt_libraries(program), for_x86_64);
}

Flags checker_flags(const Flags& prebuilt, bool for_x86_64) {
  Flags flags{
      // The pass sees the source before any optimiser does, so the user's level changes nothing.
      "-O1", "-fno-lto", "-fpass-plugin=" + pass_plugin().string(),
      // The optimiser must not assume away what a bad schedule does.
      "-fwrapv", "-fno-strict-aliasing", "-fno-delete-null-pointer-checks", "-fno-finite-loops",
      "-fno-builtin-memcpy",
      // Checks that only the front end can make.
      "-fsanitize=array-bounds,integer-divide-by-zero,return,unreachable",
      "-fsanitize-minimal-runtime", "-fno-sanitize-recover=all", "-fstrict-flex-arrays=1",
      "-fsized-deallocation", "-D_GLIBCXX_ASSERTIONS",
      // A derived class keeps a destructor of its own, in which its members can end.
      "-Xclang", "-fsanitize-memory-use-after-dtor",
      // This tells us where each vector ends.
      "-D_GLIBCXX_SANITIZE_STD_ALLOCATOR", "-D_GLIBCXX_SANITIZE_VECTOR",
      // gcc promises only an acquire, where clang gives more.
      "-D__sync_lock_test_and_set(at,value,...)=__atomic_exchange_n(at,value,__ATOMIC_ACQUIRE)",
      // A handler of SIGINT may run at any moment, and these would only print.
      "-DCATCH_CONFIG_NO_POSIX_SIGNALS=", "-DDOCTEST_CONFIG_NO_POSIX_SIGNALS=",
      // It would look in /proc, where no two runs read the same.
      "-DDOCTEST_IS_DEBUGGER_ACTIVE()=false",
      // Backtraces, names, and the analysis of dead values.
      "-g", "-gno-split-dwarf", "-gdwarf-aranges", "-fstandalone-debug",
      "-fasynchronous-unwind-tables", "-U_FORTIFY_SOURCE", "-fno-stack-protector",
      "-fno-optimize-sibling-calls", "-fno-jump-tables",
      // What g++ only warns of, or has no warning for, must not stop a program that it compiles.
      "-Qunused-arguments", "-Wno-error", "-Wno-unknown-warning-option",
      "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
      "-Wno-error=int-conversion", "-Wno-error=incompatible-function-pointer-types",
      "-Wno-error=return-type", "-Wno-error=c++11-narrowing", "-Wno-error=register",
      "-I" + (share_directory() / "checker/overlay/include/c++").string()};
  if (for_x86_64) flags.emplace_back("-mcx16");
  if (!prebuilt.empty()) {
    // Without -fPIC, an imported function's address would be a stub's in the program.
    flags.insert(flags.end(), {"-fPIC", "-fplugin=" + pass_plugin().string(), "-mllvm",
                               fmt::format("-lifeguard-prebuilt={}", fmt::join(prebuilt, " or "))});
  }
  return flags;
}

Flags link_flags(Instrumentation instrumentation) {
  if (instrumentation == Instrumentation::native) return {"-pthread"};
  if (instrumentation == Instrumentation::tsan) return {"-pthread", "-fsanitize=thread"};

  // The runtime comes first, so that its pthread functions hide the C library's.
  const std::filesystem::path libraries = library_directory();
  return {"-pthread",           "-no-pie",
          "-Qunused-arguments", "-Wl,-z,now",
          "-Wl,--no-as-needed", libraries / "liblifeguard_runtime.so",
          "-Xlinker",           "-rpath=" + libraries.string()};
}

}  // namespace lifeguard::checker
