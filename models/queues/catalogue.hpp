// The scenarios of a queue's contract, cheapest and most basic first.
#pragma once

#include <array>

#include "models/contract/clause.hpp"

namespace lifeguard::queues {

using contract::Clause;

inline constexpr std::array catalogue = {
    Clause{"sequential", "one thread fills it, empties it and wraps around"},
    Clause{"publication", "a pop sees the item, and what was written before its push"},
    Clause{"handover", "items pass from one thread to another, whole and in order"},
    Clause{"producers", "several threads push at once"},
    Clause{"consumers", "several threads pop at once"},
    Clause{"crowd", "every producer and consumer at once, and nobody is left asleep"},
    Clause{"stealing", "the owner and the thieves meet at the last items"},
    Clause{"capacity", "a full queue blocks or refuses, and gets all of its room back"},
    Clause{"exact-capacity",
           "it holds no more than it was asked to",
           {"exact-capacity", "holds more items than it was asked to", "overflow"}},
    Clause{"late-push",
           "a push after close is visibly refused",
           {"refusal", "does not refuse a push after close", "late-push abort assertion"}},
    Clause{"close", "closing wakes everybody, and loses no item"},
    Clause{"foreign-close",
           "a queue for one producer is closed by another thread",
           {"foreign-close", "must be closed by its producer", "!"}},
    Clause{"total-order",
           "items come out in the one order in which they went in",
           {"total-order", "keeps the order only of each producer's items", "no-total-order"}},
    Clause{
        "linearizable",
        "every call takes effect at one moment, even one that fails",
        {"linearizable",
         "is not linearizable: it may seem empty or full while another call is in progress",
         "false-empty false-full spurious-failure no-total-order",
         {{{"spurious-failure", "is not linearizable: a call may fail with no other in progress"},
           {"no-total-order", "is not linearizable"}}}}},
    contract::generated_programs,
};

}  // namespace lifeguard::queues
