// One use of a pool, from construction to destruction, with every task accounted for.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "models/contract/oracle.hpp"
#include "models/contract/settings.hpp"
#include "models/contract/signal.hpp"
#include "models/contract/subject.hpp"

namespace lifeguard::contract {

// A queue of two is the smallest that every ring can be.
inline constexpr int tight_capacity = 2;
inline constexpr int roomy_capacity = 8;

struct Plan {
  int workers = 1;
  int tasks = 0;
  // Whether await() will be used. It orders the task before the caller, which would hide a pool
  // that fails to do so.
  bool awaited = false;
  bool throws = false;  // Some tasks throw TaskError.
  int capacity = roomy_capacity;
  int first_number = 1;  // What messages call task 0.
};

// Tasks are numbered from 0. Functions are for the main thread unless they say otherwise.
class Trial {
 public:
  // A failure in the scenario's words.
  struct Complaint {
    const char* kind = nullptr;
    const char* sentence = nullptr;
  };

  Trial(const Settings& settings, Plan plan);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  // What each task does besides being counted. Set it before submitting.
  std::function<void(int task)> body = [](int /*task*/) {};
  Complaint if_stuck;       // Replaces the usual words for a deadlock or livelock.
  Complaint if_terminated;  // And for std::terminate.
  Complaint if_lost;        // And for a task that never ran.

  // Each returns whether the task was accepted. Any thread may call offer().
  bool offer(int task, const Route& route);
  bool offer(int task) { return offer(task, settings_.pool.plain); }
  bool submit(int task, const Route& route);
  bool submit(int task) { return submit(task, settings_.pool.plain); }
  void submit_all();
  void submit_until_accepted(int task);

  // Blocks until the task has run, if it was accepted, with no help from the pool.
  void await(int task);
  void await_all();

  void wait();
  void wait_on_other_thread();
  void expect_finished(int task, const char* call);  // For any thread.
  void expect_all_finished(const char* call);

  // Waits on the task's future and checks its value. Any thread may call collect().
  void collect(int task);
  void get(int task);
  void get_failure(int task);  // The task throws: its future may give anything, but must return.
  void ask_future_if_refused(int task);  // An exception in it is a visible refusal.
  void drop_receipt(int task);

  void call(const Method& method);
  void call(const Method& method, int workers);
  void shut_down();

  // Shuts down, destroys the pool, and checks that exactly the accepted tasks ran.
  void end();
  void end_by_destructor();
  void destroy();  // For any thread. It checks nothing.

  [[nodiscard]] int workers() const { return plan_.workers; }
  [[nodiscard]] bool is_global() const { return pool_ == nullptr; }
  [[nodiscard]] bool accepted(int task) const;
  [[nodiscard]] const Answer& answer(int task) const;
  int copies(int task);

 private:
  class Entry;
  enum class Stage { starting, submitting, insisting, awaiting, waiting, calling, ending };

  // Of two trials, the one last entered explains a failure.
  void enter(Stage stage, int task = 0);
  void explain(const char* kind) const;
  void judge(int task);
  [[nodiscard]] int number(int task) const { return plan_.first_number + task; }
  [[nodiscard]] int first_task_left_queued() const;

  const Settings& settings_;
  Plan plan_;
  oracle::Ledger ledger_;
  std::vector<Entry> tasks_;
  void* pool_ = nullptr;
  bool shut_down_ = false;
  Stage stage_ = Stage::starting;  // What the main thread is doing,
  int stage_task_ = 0;             // and for which task
  const char* stage_call_ = "";    // or in which method.
};

}  // namespace lifeguard::contract
