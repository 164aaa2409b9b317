// Links the new entry to the top, then stores it as the top. An entry that another thread pushes
// between the two steps is overwritten.
#pragma once

#include "queues/textbook/free_list.hpp"

namespace lifeguard::naive {

struct LostPushList : textbook::FreeList {
  void push(int number) {
    Top top = top_.load();
    next_[number].store(top.number);
    top_.store({number, top.pops});
  }
};

}  // namespace lifeguard::naive
