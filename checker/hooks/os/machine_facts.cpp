// What a program learns of the machine that it runs on. The answers are the same everywhere.
#include "checker/hooks/os/machine_facts.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

LIFEGUARD_STATE int pretended_processors = 2;

}  // namespace

int processor_count() { return pretended_processors; }

LIFEGUARD_HOOK void lifeguard_set_processors(int count) {
  pretended_processors = std::max(count, 1);
}

LIFEGUARD_MODEL(int, get_nprocs, ()) { return pretended_processors; }
LIFEGUARD_ALIAS(get_nprocs_conf, get_nprocs);

LIFEGUARD_MODEL(long, sysconf, (int name)) {
  constexpr long pages_of_memory = 1 << 20;
  if (name == _SC_PHYS_PAGES || name == _SC_AVPHYS_PAGES) return pages_of_memory;
  return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? pretended_processors
                                                                      : sysconf(name);
}
LIFEGUARD_ALIAS(__sysconf, sysconf);

LIFEGUARD_MODEL(int, getpid, ()) { return pretended_process_id; }
LIFEGUARD_MODEL(int, getppid, ()) { return 1; }
LIFEGUARD_MODEL(int, gettid, ()) { return pretended_thread_id(); }

LIFEGUARD_MODEL(int, getrlimit, (int resource, rlimit* limit)) {
  constexpr rlim_t open_files = 1024;
  const rlim_t usual = resource == RLIMIT_STACK    ? limits::default_stack_bytes
                       : resource == RLIMIT_NOFILE ? open_files
                                                   : RLIM_INFINITY;
  write_value(limit, {usual, RLIM_INFINITY});
  return 0;
}
LIFEGUARD_ALIAS(getrlimit64, getrlimit);

// Frames of the checker's would be among the callers, so none is given.
LIFEGUARD_LOGGED(int, backtrace, ()) { return 0; }
LIFEGUARD_LOGGED(void, backtrace_symbols_fd, ()) {}
LIFEGUARD_LOGGED(void*, backtrace_symbols, ()) { return std::malloc(1); }

LIFEGUARD_MODEL(int, gethostname, (char* name, std::size_t size)) {
  constexpr std::string_view host = "localhost";
  if (size <= host.size()) return fail_with(ENAMETOOLONG);
  log_write(std::memcpy(name, host.data(), host.size() + 1), host.size() + 1);
  return 0;
}

}  // namespace lifeguard::checker
