// When a container invalidates iterators whose elements stay alive. See checker/pass/iterators.cpp.
#include <deque>
#include <string>
#include <unordered_map>

#include "checker/hooks/cpp/positions.hpp"
#include "checker/hooks/hook.hpp"
#include "checker/port/address_map.hpp"

namespace lifeguard::checker {
namespace {

// Every deque and its iterators have these layouts, whatever the element.
using DequeIterator = std::deque<char>::iterator;
struct DequeMap {
  char** nodes;
  std::size_t size;
};
using HashNode = std::__detail::_Hash_node_base;

// One bit for each Container. Most programs keep no iterator of those that they change most often.
unsigned ever_watched = 0;

template <class Iterator, class Test>
void invalidate(Container container, const Test& is_invalid) {
  if ((ever_watched >> static_cast<int>(container) & 1) == 0) return;
  const IteratorTest test = [](const void* iterator, const void* context) {
    return (*static_cast<const Test*>(context))(*static_cast<const Iterator*>(iterator));
  };
  ask(service::invalidate, {.address = address_of(&is_invalid),
                            .other = reinterpret_cast<std::uintptr_t>(test),
                            .operand = static_cast<Value>(container)});
}

// Even to step or compare an iterator is a use of its block. An end() lies just past that.
void read_if_freed(std::uintptr_t position) {
  if (!layout::in_heap(position) || is_in_an_array(position)) return;
  for (const std::uintptr_t byte : {position, position - 1}) {
    if (ask(service::was_freed, {.address = byte}) != 0) return log_read(pointer_to<void>(byte), 1);
  }
}

}  // namespace

LIFEGUARD_HOOK void __lifeguard_new_iterator(const void* iterator, int container) {
  ever_watched |= 1U << container;
  if (layout::in_stack(address_of(iterator), port.thread))
    log_entry(iterator, container, LogKind::begin_iterator);
}

LIFEGUARD_HOOK void __lifeguard_iterator(std::uint64_t first_word) {
  read_if_freed(first_word);
  if (first_word != (__lifeguard_junk ^ destroyed_bit * 0x0101010101010101UL)) return;
  fail_thread(FailureKind::use_after_free,
              "an iterator is used after a change to its container has invalidated it",
              LIFEGUARD_SITE);
}

// The target is where a forward copy begins, or a backward one ends.
LIFEGUARD_HOOK void __lifeguard_copies(const char* first, const char* last, const char* target) {
  if (address_of(target) <= address_of(first) || address_of(target) >= address_of(last)) return;
  fail_thread(FailureKind::misuse,
              "a range is copied over a part of itself that is still to be read", LIFEGUARD_SITE);
}

LIFEGUARD_HOOK std::uintptr_t __lifeguard_vector_end(std::uintptr_t position) {
  const std::uintptr_t first = position & -granule;
  return layout::in_heap(position) ? first + address_map::size_of(first) : 0;
}

LIFEGUARD_HOOK void __lifeguard_vector_shifted(std::uintptr_t position, std::uintptr_t old_end) {
  if (position >= old_end || __lifeguard_vector_end(position) == old_end) return;
  invalidate<std::uintptr_t>(Container::contiguous,
                             [&](std::uintptr_t at) { return at >= position && at <= old_end; });
}

// Its capacity is about to take the place of the characters that it kept in itself.
LIFEGUARD_HOOK void __lifeguard_string_grows(const std::string* text) {
  const Span own{address_of(text) + 2 * sizeof(void*), address_of(text + 1)};
  invalidate<std::uintptr_t>(Container::contiguous,
                             [&](std::uintptr_t at) { return own.contains(at); });
  fill_as_destroyed(pointer_to<char>(own.end - sizeof(void*)), sizeof(void*));
}

// If the map has moved, the old one has been freed.
LIFEGUARD_HOOK void __lifeguard_deque_grew(const DequeMap* map) {
  invalidate<DequeIterator>(Container::deque, [&](const DequeIterator& iterator) {
    const std::uintptr_t node = address_of(iterator._M_node);
    return Span{address_of(map->nodes), address_of(map->nodes + map->size)}.contains(node) ||
           (layout::in_heap(node) && !address_map::is_live(node));
  });
}

// Only erasing at an end leaves the other iterators valid.
LIFEGUARD_HOOK void __lifeguard_deque_erases(std::deque<char>* deque, const DequeIterator* position,
                                             std::size_t element_bytes) {
  const DequeIterator first = deque->begin();
  const DequeIterator end = deque->end();
  const char* next = position->_M_cur + element_bytes;
  const bool is_last =
      next == position->_M_last ? position->_M_node[1] == end._M_cur : next == end._M_cur;
  const bool is_inside = element_bytes != 0 && position->_M_cur != first._M_cur && !is_last;
  invalidate<DequeIterator>(Container::deque, [&](const DequeIterator& iterator) {
    const bool is_its_own = iterator._M_node >= first._M_node && iterator._M_node <= end._M_node;
    return &iterator != position && (is_inside ? is_its_own : iterator._M_cur == position->_M_cur);
  });
}

LIFEGUARD_HOOK void __lifeguard_rehash(const HashNode* first) {
  if (first == nullptr) return;
  invalidate<const HashNode*>(Container::hash_table, [&](const HashNode* wanted) {
    const HashNode* node = first;
    while (node != nullptr && node != wanted) node = node->_M_nxt;
    return node != nullptr;
  });
}

}  // namespace lifeguard::checker
