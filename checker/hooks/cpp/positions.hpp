// Checks that an iterator is a position in its own container, and one that may be used so.
#pragma once

#include <cstdint>
#include <list>
#include <map>

namespace lifeguard::checker {

using ListNode = std::__detail::_List_node_base;
using TreeNode = std::_Rb_tree_node_base;

// An empty vector's block is all gap, and end() lies just past the live bytes.
bool is_in_an_array(std::uintptr_t position);
bool lie_in_two_blocks(std::uintptr_t one, std::uintptr_t other);

// A step reads the links of the nodes on its way, for which the header stands: every change writes
// it.
void check_step_in_tree(const TreeNode* node, bool is_forward, std::uintptr_t site);

void check_tree_owns(const TreeNode& header, const TreeNode* node, std::uintptr_t site);

}  // namespace lifeguard::checker
