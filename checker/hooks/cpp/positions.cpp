#include "checker/hooks/cpp/positions.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <vector>

#include "checker/hooks/hook.hpp"
#include "checker/port/address_map.hpp"

namespace lifeguard::checker {

LIFEGUARD_HOOK void __lifeguard_iterator(std::uint64_t first_word);  // In iterators.cpp.

namespace {

// The header and the root are each other's parent, and only the header is red.
bool is_header(const TreeNode* node) {
  return node->_M_color == std::_S_red && node->_M_parent->_M_parent == node;
}

std::size_t size_of_block_at(const void* start) {
  const std::uintptr_t address = address_of(start);
  return layout::in_heap(address) && address_map::starts_block(address)
             ? address_map::size_of(address)
             : 0;
}

// Then a node need not be a block.
LIFEGUARD_STATE bool lists_have_own_allocators = false;

// A list's header is no block like its nodes, and has their number where they have an element.
bool is_header(const ListNode* node) {
  if (node->_M_next == node) return true;
  const std::size_t node_bytes = size_of_block_at(node->_M_next);
  if (node_bytes == 0 || size_of_block_at(node) == node_bytes) return false;
  // The only element of a list that is a block itself may be a 1, and so look just the same.
  if (node->_M_next == node->_M_prev && (size_of_block_at(node) != 0 || lists_have_own_allocators))
    return false;
  std::size_t left = static_cast<const std::__detail::_List_node_header*>(node)->_M_size;
  const ListNode* other = node->_M_next;
  for (; other != node && left > 0 && size_of_block_at(other) == node_bytes; --left)
    other = other->_M_next;
  return other == node && left == 0;
}

// The access that follows says more about a node that has been freed. The map knows of a new local
// only once the log has been read.
bool is_dead(const void* node) {
  return layout::in_heap(address_of(node)) && !address_map::is_live(address_of(node));
}

// False if the ring is longer than the walk.
bool is_on_another_ring(const ListNode* node, const ListNode* sought, int longest_walk) {
  const ListNode* other = node;
  for (int left = longest_walk; left > 0 && other != sought && !is_dead(other); --left) {
    other = other->_M_prev;
    if (other == node) return true;
  }
  return false;
}

const TreeNode* header_of(const TreeNode* node) {
  while (node->_M_parent != nullptr && !is_header(node)) node = node->_M_parent;
  return node;
}

[[noreturn]] void fail_with_foreign_iterator(std::uintptr_t site) {
  fail_thread(FailureKind::misuse, "a container is given a position that is not its own", site);
}

[[noreturn]] void fail_with_end(std::uintptr_t site) {
  fail_thread(FailureKind::out_of_bounds, "end() is given to erase(), as if it were an element",
              site);
}

[[noreturn]] void fail_with_step_too_far(std::uintptr_t site) {
  fail_thread(FailureKind::out_of_bounds, "an iterator steps past end(), or back from begin()",
              site);
}

[[noreturn]] void fail_with_strangers(std::uintptr_t site) {
  fail_thread(FailureKind::misuse, "iterators of two different containers are compared", site);
}

}  // namespace

bool is_in_an_array(std::uintptr_t position) {
  return layout::in_heap(position) &&
         (address_map::is_live(position) || address_map::is_live(position - 1) ||
          address_map::starts_block(position));
}

// Each round of a loop asks, so only a few kilobytes are searched for the gap between two blocks.
bool lie_in_two_blocks(std::uintptr_t one, std::uintptr_t other) {
  constexpr std::size_t most_granules = 256;
  const auto [low, high] = std::minmax(one, other);
  if (low == high || !is_in_an_array(low) || !is_in_an_array(high)) return false;
  const std::size_t granules = std::min(high / granule - low / granule, most_granules);
  return layout::owner(low) != layout::owner(high) || address_map::starts_block(high) ||
         std::memchr(address_map::entry(low), 0, granules) != nullptr;
}

void check_step_in_tree(const TreeNode* node, bool is_forward, std::uintptr_t site) {
  const TreeNode* header = header_of(node);
  log_read(node, sizeof *node);
  log_read(header, sizeof *node);
  if (!is_dead(node) && node == (is_forward ? header : header->_M_left))
    fail_with_step_too_far(site);
}

void check_tree_owns(const TreeNode& header, const TreeNode* node, std::uintptr_t site) {
  if (!is_dead(node) && header_of(node) != &header) fail_with_foreign_iterator(site);
}

LIFEGUARD_HOOK void __lifeguard_list_has_own_allocator() { lists_have_own_allocators = true; }

LIFEGUARD_HOOK void __lifeguard_list_step(const ListNode* node, int is_forward) {
  if (is_dead(node)) return;
  const ListNode* left_behind = is_forward != 0 ? node : node->_M_prev;
  if (!is_dead(left_behind) && is_header(left_behind)) fail_with_step_too_far(LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void __lifeguard_same_tree(const TreeNode* one, const TreeNode* other) {
  if (one == other || one == nullptr || other == nullptr || is_dead(one) || is_dead(other)) return;
  if (header_of(one) != header_of(other)) fail_with_strangers(LIFEGUARD_SITE);
}

// Each round of a loop asks, so only a short ring is walked.
LIFEGUARD_HOOK void __lifeguard_same_list(const ListNode* one, const ListNode* other) {
  constexpr int longest_walk = 32;
  if (one == nullptr || other == nullptr || is_dead(other)) return;
  if (is_on_another_ring(one, other, longest_walk)) fail_with_strangers(LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void __lifeguard_same_array(std::uintptr_t one, std::uintptr_t other) {
  if (lie_in_two_blocks(one, other)) fail_with_strangers(LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void __lifeguard_list_element(const ListNode* node) {
  if (is_dead(node) || !is_header(node)) return;
  fail_thread(FailureKind::out_of_bounds, "end() of a list is used as an element", LIFEGUARD_SITE);
}

// A long walk would make each call slow, and a list that is misused once is seldom long.
LIFEGUARD_HOOK void __lifeguard_list_owns(const ListNode* header, const ListNode* node) {
  constexpr int longest_walk = 256;
  if (is_on_another_ring(node, header, longest_walk)) fail_with_foreign_iterator(LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void __lifeguard_tree_owns(std::uintptr_t tree, std::size_t size,
                                          const TreeNode* node) {
  if (!is_dead(node) && address_of(header_of(node)) - tree >= size)
    fail_with_foreign_iterator(LIFEGUARD_SITE);
}

// Every deque's iterators have this layout, whatever the element.
LIFEGUARD_HOOK void __lifeguard_deque_range_ends(const std::deque<char>::iterator* first,
                                                 const std::deque<char>::iterator* last) {
  for (char** node = first->_M_node; node != nullptr && node <= last->_M_node; ++node) {
    char* begin = node == first->_M_node ? first->_M_cur : *node;
    const char* end =
        node == last->_M_node ? last->_M_cur : *node + (first->_M_last - first->_M_first);
    fill_as_destroyed(begin, end - begin);
  }
}

// Every vector starts with its two ends.
LIFEGUARD_HOOK void __lifeguard_vector_owns(const std::uintptr_t* ends, std::uintptr_t first,
                                            std::uintptr_t last, int needs_element) {
  if (is_dead(ends)) return;
  __lifeguard_iterator(first);
  if (first < ends[0] || first > last || last > ends[1]) fail_with_foreign_iterator(LIFEGUARD_SITE);
  if (needs_element != 0 && first == ends[1]) fail_with_end(LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void __lifeguard_deque_owns(const std::deque<char>* deque,
                                           const std::deque<char>::iterator* position) {
  if (is_dead(deque)) return;
  __lifeguard_iterator(address_of(position->_M_cur));
  const auto begin = deque->begin();
  const auto end = deque->end();
  if (position->_M_node < begin._M_node || position->_M_node > end._M_node)
    fail_with_foreign_iterator(LIFEGUARD_SITE);
  if (position->_M_cur == end._M_cur) fail_with_end(LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void __lifeguard_bit_index(const std::vector<bool>* bits, std::size_t index) {
  if (is_dead(bits) || index < bits->size()) return;
  fail_thread(FailureKind::out_of_bounds, "an index is outside its vector", LIFEGUARD_SITE);
}

LIFEGUARD_HOOK void __lifeguard_tree_element(const TreeNode* node) {
  if (is_dead(node) || (node->_M_parent != nullptr && !is_header(node))) return;
  fail_thread(FailureKind::out_of_bounds, "end() of a map or a set is used as an element",
              LIFEGUARD_SITE);
}

}  // namespace lifeguard::checker
