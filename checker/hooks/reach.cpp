// An index that takes a pointer across the gap after its object, and into another one.
#include <cstring>

#include "checker/hooks/hook.hpp"
#include "checker/port/address_map.hpp"
#include "checker/port/global_gaps.hpp"

namespace lifeguard::checker {
namespace {

// What is known to be within one object, so that a walk along an array looks at each part once.
struct Reached {
  Span bytes;
  std::uint64_t step = 0;
};
std::array<Reached, 8> lately_reached;

// An access that misses every object is the machine's to report.
bool joins_two_objects(Span bytes) {
  const std::uintptr_t last = bytes.end - 1;
  if (image().program.contains(bytes.begin) && image().program.contains(last)) {
    return !global_gaps.overlap({bytes.begin, bytes.begin + 1}) &&
           !global_gaps.overlap({last, bytes.end}) && global_gaps.overlap(bytes);
  }
  return layout::in_slots(bytes.begin) && layout::owner(bytes.begin) == layout::owner(last) &&
         !layout::in_thread_locals(bytes.begin) && address_map::is_live(bytes.begin) &&
         address_map::is_live(last) &&
         std::memchr(address_map::entry(bytes.begin), 0, last / granule - bytes.begin / granule) !=
             nullptr;
}

// The map knows of the thread's new locals only once the log has been read.
void catch_up_with_locals(Span bytes) {
  if (layout::in_stack(bytes.begin, port.thread) && layout::in_stack(bytes.end, port.thread) &&
      !address_map::is_live(bytes)) {
    ask(service::flush);
  }
}

}  // namespace

LIFEGUARD_HOOK void __lifeguard_reach(std::uintptr_t base, std::uintptr_t element) {
  // A pointer may be just past its object's end.
  const Span bytes = element >= base ? Span{base, element + 1} : Span{element, base};
  if (bytes.size() <= granule || !port.simulating) return;
  Reached& known = lately_reached[base / granule % lately_reached.size()];
  const bool goes_on = known.step == port.steps && known.bytes.contains(bytes.begin);
  if (goes_on && bytes.end <= known.bytes.end) return;
  const Span rest{goes_on ? known.bytes.end - 1 : bytes.begin, bytes.end};
  catch_up_with_locals(rest);
  if (joins_two_objects(rest) || (element < base && joins_two_objects({rest.begin, base + 1}))) {
    fail_thread(FailureKind::out_of_bounds,
                "an index takes a pointer out of its own object, and into another", LIFEGUARD_SITE);
  }
  known = {{goes_on ? known.bytes.begin : bytes.begin, bytes.end}, port.steps};
}

}  // namespace lifeguard::checker
