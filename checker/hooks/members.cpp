// Holds a library's writes to the member that it was given. See checker/pass/members.cpp.
#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

[[noreturn]] void fail_with_overrun(std::uintptr_t site) {
  fail_thread(FailureKind::out_of_bounds,
              "a call writes more than its target holds, into the next member or element", site);
}

}  // namespace

LIFEGUARD_HOOK void __lifeguard_fits(std::size_t size, std::size_t room) {
  if (size > room) fail_with_overrun(LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void __lifeguard_forget_writes() { recent_writes.all = {}; }

// If the call has blocked, what other threads wrote meanwhile is of earlier steps.
LIFEGUARD_HOOK void __lifeguard_writes_fit(std::uintptr_t member, std::size_t room) {
  for (const auto& [bytes, step] : recent_writes.all) {
    if (step == port.steps && bytes.begin - member < room && bytes.end > member + room)
      fail_with_overrun(LIFEGUARD_SITE);
  }
}

}  // namespace lifeguard::checker
