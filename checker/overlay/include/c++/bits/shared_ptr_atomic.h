// libstdc++ 12's atomic<shared_ptr>::load() lets go of its inner lock with a relaxed update, which
// RC11 counts as a race with the next store(). The standard promises users that there is none.
#pragma once
#pragma GCC system_header

#include <bits/atomic_base.h>

#define memory_order_relaxed memory_order_seq_cst
#include_next <bits/shared_ptr_atomic.h>
#undef memory_order_relaxed
