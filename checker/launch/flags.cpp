#include "checker/launch/flags.hpp"

namespace lifeguard::checker {

Flags default_compile_flags(Instrumentation instrumentation) {
  Flags flags{"-O1", "-pthread", "-I" + (share_directory() / "checker/include").string()};
  if (instrumentation == Instrumentation::tsan) flags.emplace_back("-g");
  return flags;
}

Flags required_compile_flags(Instrumentation instrumentation, Family family) {
  if (instrumentation == Instrumentation::native) return {};
  Flags flags{"-fsanitize=thread"};
  if (family == Family::gcc) flags.emplace_back("-Wno-tsan");
  if (instrumentation == Instrumentation::tsan) return flags;

  // Link-time optimisation would put off instrumenting until the link, which has no sanitizer.
  flags.insert(flags.end(),
               {"-g", "-fno-lto", "-fexceptions", "-fno-builtin", "-U_FORTIFY_SOURCE", "-fno-pie",
                "-fno-stack-protector", "-fno-optimize-sibling-calls", "-fno-jump-tables"});
  flags.push_back("-I" + (share_directory() / "checker/overlay/include/c++").string());
  if (family == Family::gcc) {
    flags.insert(flags.end(),
                 {"-fno-reorder-blocks-and-partition", "--param=tsan-distinguish-volatile=1",
                  "--param=tsan-instrument-func-entry-exit=0"});
  } else {
    flags.insert(flags.end(),
                 {"-mllvm", "-tsan-distinguish-volatile=1", "-mllvm",
                  "-tsan-instrument-func-entry-exit=0", "-mllvm",
                  "-tsan-instrument-read-before-write=1", "-gdwarf-aranges", "-fstandalone-debug"});
    flags.insert(flags.end(), {"-include", share_directory() / "checker/overlay/clang_weak_cas.h"});
  }
  return flags;
}

Flags link_flags(Instrumentation instrumentation) {
  if (instrumentation == Instrumentation::native) return {"-pthread"};
  if (instrumentation == Instrumentation::tsan) return {"-pthread", "-fsanitize=thread"};

  // The runtime comes first, so that its pthread functions hide the C library's.
  const std::filesystem::path libraries = library_directory();
  return {"-pthread",
          "-no-pie",
          "-Wl,-z,now",
          "-Wl,--no-as-needed",
          libraries / "liblifeguard_runtime.so",
          "-Xlinker",
          "-rpath=" + libraries.string(),
          "@" + (libraries / "link.flags").string()};
}

}  // namespace lifeguard::checker
