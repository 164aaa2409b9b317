// The links of std::list, std::map and std::set, which libstdc++ changes in compiled code.
#include "checker/hooks/cpp/positions.hpp"
#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {

namespace {

// The two pointers between a node and the one before it.
void write_links_before(const ListNode* node) {
  log_write(&node->_M_prev->_M_next, sizeof(void*));
  log_write(&node->_M_prev, sizeof(void*));
}

}  // namespace

// Here the runtime's own copy of libstdc++ does the work: it keeps no state.
LIFEGUARD_LOGGED(void, _ZNSt8__detail15_List_node_base7_M_hookEPS0_,
                 (ListNode * node, ListNode* position)) {
  write_links_before(position);
  log_write(node, sizeof *node);
  node->_M_hook(position);
}

LIFEGUARD_LOGGED(void, _ZNSt8__detail15_List_node_base9_M_unhookEv, (ListNode * node)) {
  write_links_before(node);
  write_links_before(node->_M_next);
  node->_M_unhook();
}

LIFEGUARD_LOGGED(void, _ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_,
                 (ListNode * position, ListNode* first, ListNode* last)) {
  for (const ListNode* node : {position, first, last}) write_links_before(node);
  position->_M_transfer(first, last);
}

LIFEGUARD_LOGGED(void, _ZNSt8__detail15_List_node_base10_M_reverseEv, (ListNode * head)) {
  const ListNode* node = head;
  do {
    log_write(node, sizeof *node);
    node = node->_M_next;
  } while (node != head);
  head->_M_reverse();
}

LIFEGUARD_LOGGED(void, _ZNSt8__detail15_List_node_base4swapERS0_S1_,
                 (ListNode & left, ListNode& right)) {
  for (const ListNode* head : {&left, &right}) {
    write_links_before(head);
    write_links_before(head->_M_next);
  }
  ListNode::swap(left, right);
}

// Any change to a tree may move its root, where every search starts.
LIFEGUARD_LOGGED(void, _ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_,
                 (bool on_the_left, TreeNode* node, TreeNode* parent, TreeNode& header)) {
  log_write(&header, sizeof header);
  std::_Rb_tree_insert_and_rebalance(on_the_left, node, parent, header);
}

LIFEGUARD_LOGGED(TreeNode*, _ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_,
                 (TreeNode * node, TreeNode& header)) {
  log_write(&header, sizeof header);
  check_tree_owns(header, node, LIFEGUARD_SITE);
  return std::_Rb_tree_rebalance_for_erase(node, header);
}

#define LIFEGUARD_TREE_STEP(symbol, function, is_forward)  \
  LIFEGUARD_LOGGED(TreeNode*, symbol, (TreeNode * node)) { \
    check_step_in_tree(node, is_forward, LIFEGUARD_SITE);  \
    return function(node);                                 \
  }
LIFEGUARD_TREE_STEP(_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base, std::_Rb_tree_increment, true)
LIFEGUARD_TREE_STEP(_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base, std::_Rb_tree_increment, true)
LIFEGUARD_TREE_STEP(_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base, std::_Rb_tree_decrement, false)
LIFEGUARD_TREE_STEP(_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base, std::_Rb_tree_decrement,
                    false)

}  // namespace lifeguard::checker
