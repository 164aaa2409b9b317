#include "checker/explain/containers.hpp"

#include <cstring>

namespace lifeguard::explain {
namespace {

// libstdc++'s layouts, which its ABI fixes.
struct VectorLayout {
  std::uintptr_t start, finish, end_of_storage;
};

struct DequeLayout {
  struct Iterator {
    std::uintptr_t current, first, last, node;
  };
  std::uintptr_t map, map_size;
  Iterator start, finish;
};

template <class Layout>
Layout load_layout(std::uintptr_t address) {
  Layout layout;
  std::memcpy(&layout, reinterpret_cast<const void*>(address), sizeof layout);
  return layout;
}

std::size_t bytes_in(const DequeLayout& deque) {
  const auto& [map, map_size, start, finish] = deque;
  const std::size_t nodes = (finish.node - start.node) / sizeof(void*);
  return nodes * (start.last - start.first) + (finish.current - finish.first) -
         (start.current - start.first);
}

}  // namespace

std::optional<std::size_t> items_in_container(Place place, std::size_t size) {
  constexpr std::size_t most_believable_bytes = std::size_t{1} << 28;
  if (place.object == nullptr) return {};
  const Part part = place.object->part_at(place.offset, size);
  const Type* type = part.named;
  if (type == nullptr || !is_sequence(*type)) return {};
  const std::size_t start = place.offset - part.offset_in_named;
  if (start + type->size > place.object->size) return {};

  const std::uintptr_t address = place.object->address + start;
  std::size_t bytes = 0;
  std::size_t item_pointer = 0;
  if (type->size == sizeof(VectorLayout)) {
    const auto vector = load_layout<VectorLayout>(address);
    bytes = vector.finish - vector.start;
  } else if (type->size == sizeof(DequeLayout)) {
    bytes = bytes_in(load_layout<DequeLayout>(address));
    item_pointer = offsetof(DequeLayout, start);
  } else {
    return {};
  }
  const Type* pointer = part_at(*type, item_pointer, sizeof(void*)).leaf;
  if (pointer == nullptr || pointer->kind != Type::Kind::pointer || pointer->element->size == 0 ||
      bytes > most_believable_bytes) {
    return {};
  }
  return bytes / pointer->element->size;
}

}  // namespace lifeguard::explain
