// The pool under test, as the contract sees it. shape.hpp fills this in for a real pool, so the
// contract is compiled once and holds no templates.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

namespace lifeguard::contract {

// What a submitted function object calls. It outlives the pool.
class Job {
 public:
  virtual int run() = 0;

  // Told of each copy of a tracked function object that is made (+1) or destroyed (-1).
  virtual void count_copies(int change) = 0;

 protected:
  ~Job() = default;
};

// What a task throws on purpose.
struct TaskError {};

struct StandardTaskError : std::runtime_error, TaskError {
  StandardTaskError() : std::runtime_error("a task failed on purpose") {}
};

// Keeps alive what a submit returned: the destructor of some futures blocks.
class Receipt {
 public:
  virtual ~Receipt() = default;

  [[nodiscard]] virtual bool is_future() const { return false; }

  // Whether it is a future that cannot say, without blocking, that it has already failed.
  [[nodiscard]] virtual bool may_hide_refusal() const { return false; }

  // Waits on the future, and returns its value if it carries one. Call it once.
  virtual std::optional<int> get() { return std::nullopt; }
};

struct Answer {
  enum class Kind {
    silent,  // The pool did not say; that counts as accepted.
    accepted,
    refused,
    code,  // A number whose meaning Settings gives.
  };

  Kind kind = Kind::silent;
  long code = 0;
  std::unique_ptr<Receipt> receipt = nullptr;
};

// One way to submit. It is null if the pool has none.
struct Route {
  const char* name = "";
  const char* arguments = "";
  Answer (*submit)(void* pool, Job& job) = nullptr;
  bool returns_enum = false;

  explicit operator bool() const { return submit != nullptr; }
};

inline constexpr long no_status = std::numeric_limits<long>::min();
inline constexpr long declined = std::numeric_limits<long>::max();  // It returned false.

// A member function that might start, await, resize, pause or end the pool. It returns its flag or
// code, or no_status.
struct Method {
  const char* name = "";
  long (*call)(void* pool) = nullptr;
  long (*call_with_count)(void* pool, int workers) = nullptr;
};

// Any other function. Only one that submits has jobs.
using OtherCall = Answer (*)(void* pool, std::span<Job* const> jobs);

struct Subject {
  void* (*create)(int workers, int capacity) = nullptr;
  void (*destroy)(void* pool) = nullptr;
  const char* constructor = "";  // The arguments that create() passes on: "workers, capacity".
  bool written_in_c = false;
  const long* creation_status = nullptr;  // Where create() leaves the code of a C function.
  Route plain;
  Route tracked;  // The plain route, with a function object that counts its copies.
  Route future;
  Route attempt;  // try_submit() and its kin.
  std::vector<Method> methods;
  OtherCall (*other_call)(int number) = nullptr;  // Null for one that the pool lacks.
};

// Defined once for each pool.
Subject subject();

}  // namespace lifeguard::contract
