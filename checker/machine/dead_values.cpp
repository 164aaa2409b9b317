#include "checker/machine/dead_values.hpp"

#include <cstring>

#include "checker/machine/frame_shape.hpp"
#include "checker/port/layout.hpp"

namespace lifeguard::checker {
namespace {

struct RecentShape {
  std::uintptr_t return_address = 0;
  const FrameShape* shape = nullptr;
};
constinit std::array<RecentShape, 1021> recent_shapes;

const FrameShape* shape_at(std::uintptr_t return_address) {
  RecentShape& recent = recent_shapes[return_address % recent_shapes.size()];
  if (recent.return_address != return_address)
    recent = {return_address, frame_shape_at(return_address)};
  return recent.shape;
}

}  // namespace

void clear_dead_values(std::uintptr_t stack_pointer, std::uintptr_t stack_top) {
  // Where each register's value for the frame at hand is kept by the frames below it.
  std::array<std::uintptr_t*, FrameShape::registers> kept{
      pointer_to<std::uintptr_t>(stack_pointer)};
  for (std::uintptr_t link = stack_pointer + 8; link < stack_top - 8;) {
    const FrameShape* shape = shape_at(*pointer_to<std::uintptr_t>(link));
    if (shape == nullptr) return;
    const std::uintptr_t bottom = link + 8;
    link = shape->stack_pointer != FrameShape::unknown ? bottom + shape->stack_pointer
                                                       : *kept[0] + shape->frame_pointer;
    if (link < bottom || link >= stack_top) return;
    for (const auto [from, length] : shape->dead_bytes) {
      for (int at = from; at < from + length; at += 4) *pointer_to<std::uint32_t>(bottom + at) = 0;
    }
    for (int number = 0; number < FrameShape::registers; ++number) {
      if (shape->saved[number] == 0) continue;
      if (kept[number] != nullptr) *kept[number] &= shape->live_bits[number];
      kept[number] = pointer_to<std::uintptr_t>(link - shape->saved[number]);
    }
  }
}

}  // namespace lifeguard::checker
