// The two memory models that are stronger than C++'s: sequential consistency, and x86-TSO.
// (Owens, Sarkar and Sewell, "A Better x86 Memory Model: x86-TSO", TPHOLs 2009.)
//
// Under both, every atomic acquires and releases. TSO adds one thing: a store that is not seq_cst
// waits in its thread's buffer while later loads go ahead. The machine runs the mirror image of
// that, which needs no extra steps. A store is taken at the moment when it leaves the buffer, and a
// load after it may read memory as it was earlier, back to the thread's last load: Actor::view.
#pragma once

#include "checker/machine/execution.hpp"

namespace lifeguard::checker {

// Call when a thread stops at a step, unless the model is RC11. With store buffers the order of any
// two stores matters, so a search that skips orders is refused, and must be run again without.
void apply_memory_model(Execution& execution, Thread& thread);

// Whether loads may now overtake stores.
inline bool has_store_buffers(const Execution& execution) {
  return port.rules.memory_model == MemoryModel::tso && execution.model.has(feature::history);
}

// Call when the thread has slept. The fair clock moves only while no thread can run, and by then
// every store has reached them all.
void settle_stores_if_time_moved(Execution& execution, const Thread& sleeper);

// Drops the stores that no load can go back to, and hashes the order of the others.
Digest digest_store_order(Execution& execution);

}  // namespace lifeguard::checker
