// Finds the named queue in some files, and compiles it with its contract.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/gate/build.hpp"
#include "tools/gate/hints.hpp"

namespace lifeguard::gate {

inline constexpr int largest_capacity = 16;  // That a queue may insist on.

inline constexpr int odd_capacity = 3;

// How a queue in C is called, in terms of `queue`, `capacity`, and the item's `number`.
struct CQueue {
  struct Call {
    std::string role{};
    std::string name{};
    std::string text{};      // An expression.
    std::string result{};    // Its type.
    std::string out_type{};  // That of `out`, in which a pop may leave the item.
    bool returns_item = false;
  };

  std::string handle;  // The name that stands for `queue`.
  std::string create;  // Statements that set it.
  std::string destroy;
  bool takes_capacity = false;
  bool copies_items = false;  // It is told their size.
  std::vector<Call> calls;
  std::vector<Call> for_tours;      // Those that clear it or ask about it.
  std::vector<Declaration> others;  // Its functions that neither make nor destroy it.
};

struct BuiltQueue {
  std::filesystem::path executable{};
  std::string name{};  // With any template arguments.
  Paths includes{};
  std::vector<std::string> inferred_flags{};
  Hints hints{};
  std::set<int> forms{};     // Those that were asked for: see models/queues/subject.h.
  int capacity_in_type = 0;  // If Lifeguard gave it as a template argument.
  std::optional<CQueue> c_queue{};
  std::vector<Declaration> members{};
};

BuiltQueue build_queue(const PoolCheck& check);

std::filesystem::path queue_contract_source();

// "push" for "try-push": the role as models/queues/subject.h has it.
std::string plain_role(const std::string& role);

// Throws support::CompileError if the type's functions are not evidently a queue's.
CQueue read_c_queue(const Declarations& declarations, const Declaration& type);

// Throws support::CompileError: the cause, and how to wrap the queue.
[[noreturn]] void fits_no_queue(const std::string& cause);

}  // namespace lifeguard::gate
