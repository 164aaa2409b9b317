// Runs a client program on a pool, and tells History what happens.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#pragma once

#include <pthread.h>

#include <array>
#include <span>
#include <vector>

#include "models/contract/actor.hpp"
#include "models/contract/history.hpp"
#include "models/contract/program.hpp"
#include "models/contract/settings.hpp"
#include "models/contract/signal.hpp"

namespace lifeguard::contract {

class Client {
 public:
  Client(const Settings& settings, Program program);

  // Returns false if this object must live on: a pool still runs, or a future would outlive its
  // own.
  bool run();

 private:
  struct Task final : Job {
    int run() override { return client->run_task(index); }
    void count_copies(int change) override { client->history_.task(index).copies.add(change); }

    Client* client = nullptr;
    int index = 0;
    // A signal is given only if the program takes it: it orders the task before the taker, which
    // would hide a pool that fails to do so.
    int is_awaited = 0;
    int start_is_awaited = 0;
    int throws = 0;      // 1 more than the `Thrown`.
    int is_adopted = 0;  // Main knows that its submit has returned, and may use its answer.
    int is_collected = 0;
    Answer answer;
    Signal started;
    Signal released;
    Signal finished;
  };

  struct Thread {
    Client* client = nullptr;
    int index = 0;
    pthread_t handle{};
    bool is_running = false;
  };

  void prepare();
  void run_script(Actor& actor);
  void take_step(Actor& actor, Step step);
  int run_task(int index);
  void explain(const char* kind) const;

  void submit(Actor& actor, Step step);
  void submit_other(Actor& actor, int last);
  Answer call_other(int number, std::span<Job* const> jobs = {});
  void get(Actor& actor, int index);
  void await(int index);
  void wait(Actor& actor);
  void timed_wait(Actor& actor, int number);
  void adopt(int index);
  void adopt_descendants(int index);
  [[nodiscard]] const Route& route_for(Op op) const;

  // These are in lifecycle.cpp.
  void create(int pool);
  void fork(int index);
  void join(int index);
  void shut_down(int pool);
  void restart(int size);
  void end(Actor& actor, Step step);
  void settle_answers(int pool);
  void take_control_step(Actor& actor, Step step);
  void report() const;

  // Returns false if the call throws or declines: a pool may pass on a task's exception.
  bool call(Actor& actor, const Method& method, int pool = 0, int count = 0);
  Actor& main_actor() { return clients_.front(); }

  const Settings& settings_;
  const Program program_;
  History history_;
  std::vector<Task> tasks_;
  std::vector<Actor> task_actors_;
  std::vector<Actor> clients_;
  std::vector<Thread> threads_;
  std::array<void*, 2> pools_{};
  const bool has_shutdown_ = has_step(program_, Op::shutdown);
  const bool may_throw_ = has_step(program_, Op::raise);
  // The rest is main's.
  long started_code_ = no_status;
  int live_pools_ = 0;
  int pauses_ = 0;
  int other_submit_ = 0;
  std::array<bool, 2> is_ending_{};
  bool failed_to_start_ = false;
};

}  // namespace lifeguard::contract
