// Runs the checked program one step at a time. There is one machine in a process.
// Its private functions are grouped below by the file that holds them.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "checker/memory/knowledge.hpp"
#include "checker/memory/races.hpp"
#include "checker/runtime/features.hpp"
#include "checker/runtime/port.hpp"
#include "checker/runtime/slots.hpp"
#include "checker/runtime/state.hpp"

namespace lifeguard::checker {

// What the hooks provide.
struct Subject {
  void* (*main_thread)(void*) = nullptr;
  Span hook_state;                                 // Their part of the program's state.
  void (*explain_failure)(const char*) = nullptr;  // Lets a scenario reword a failure of this kind.
};

class Machine final : public System {
 public:
  using Observer = std::function<void(const Event&)>;

  Machine(const Subject& subject, int spurious);
  static Machine& instance() { return *instance_; }

  // Runs the program up to its first choice, where restart() returns.
  void boot();
  // Gives the process its own thread pointer back, as fork() needs.
  void leave();
  // Reports every event from now on; an empty observer stops that.
  void observe(Observer observer, int first_event = 0);
  // Says which execution is about to be observed, so that a long one can be cut in the middle.
  void expect(std::size_t steps, std::uintptr_t failing_address);
  std::uintptr_t failing_address() const { return failing_address_; }
  int events() const { return events_; }
  void note_preemption() { preempting_ = true; }

  Features features() const { return features_; }
  // Adds features from the next restart on, in all of this search's processes.
  void add_features(Features more);
  // Fixes them for this process instead. Executions stay legal, but no longer cover everything.
  void pin_features(std::optional<Features> pinned) { pinned_ = pinned; }
  bool has_read_clock() const { return has_read_clock_; }
  bool is_booted() const { return booted_; }
  // Makes a race with free() count only once it is a use after free.
  void overlook_races_with_free(bool overlook) { overlooks_free_races_ = overlook; }
  bool raced_with_free() const { return raced_with_free_; }

  const Ending& ending() const { return ending_; }
  // Why no search can be a proof, if any of its processes has found a reason.
  std::string_view incompleteness() const { return shared_->incompleteness.data(); }
  bool is_livelocked() const { return livelocked_; }
  std::map<std::string, std::uint64_t> outcomes() const;
  void forget_outcomes();
  World& world() { return world_; }
  std::uint64_t heartbeat() const { return heartbeat_; }
  Span stack_of(int thread) { return {slots_[thread].stack_limit, slots_[thread].stack_top}; }
  int thread_with(pthread_t handle);
  void reword_failure(const char* kind, const char* message);

  Status status() const override { return status_; }
  const std::string& trouble() const override { return trouble_; }
  std::uint64_t failure_site() const override { return failure_site_; }
  bool may_exit() const override { return state_.totals.may_exit; }
  int spurious_left() const override { return state_.totals.spurious_left; }
  int threads() const override { return static_cast<int>(state_.threads.size()); }
  Readiness readiness(int id) const override {
    const Thread& thread = state_.threads[id];
    return thread.never_blocks ? Readiness::ready : readiness_of(thread);
  }
  void movable(std::vector<int>& ready, std::vector<int>& waiting) const override;
  const Operation& operation(int thread) const override { return state_.threads[thread].operation; }
  void options(int id, std::uint32_t since, std::vector<Option>& options) override;
  Effects step(Move move) override;
  void play(Chooser& chooser) override;
  Detour detour() const override { return detour_; }
  const Schedule& schedule() const override { return schedule_; }
  void conclude() override;
  void restart(Fidelity fidelity) override;
  void save(std::size_t slot) override;
  void restore(std::size_t slot) override;
  std::size_t snapshot_bytes() const override;
  Digest fingerprint(Detail detail, std::span<const Postponement> postponed) override;
  std::uint64_t generation() const override { return usage_.generation(); }

 private:
  struct Snapshot {
    State state;
    Atomics::State atomics;
    World::Mark world;
    RaceDetector::Mark races;
    std::uint32_t clocks = 0;
    std::size_t steps = 0;
    std::size_t freed = 0;
  };
  // A volatile access that the thread is about to make.
  struct InPlace {
    int location = 0;
    int distance = 0;
  };
  struct Outcome {
    std::string text;
    std::uint64_t hash = 0;
    std::uint64_t count = 0;
  };
  // A step that only read, and how things stood before it.
  struct Look {
    std::uint64_t from = 0;
    World::Mark memory;
    std::uint64_t served = 0;
    std::uintptr_t address = 0;
    Order order = Order::relaxed;
    bool is_load = true;  // It could be made wherever the same value is read at least as strongly.
    Value value = 0;
  };
  // Where reading a value takes a thread from some position, given its other inputs.
  struct Edge {
    std::uint64_t to = 0;
    std::uint64_t inputs = 0;
    Order order = Order::relaxed;
    std::vector<LoggedAccess> accesses;
  };
  struct Shared {
    std::atomic<Features> features;
    std::array<char, 256> incompleteness;
  };
  struct FreedBlock {
    Span bytes;
    int event = -1;
  };

  // machine.cpp
  void take(Move move);
  void run(Thread& thread);
  void stop_at_request(Thread& thread);
  Value perform(Thread& thread, Option option);
  void require(Features needed);
  bool has(Features feature) const { return (features_ & feature) != 0; }
  bool alone() const { return state_.totals.unjoined == 1; }
  std::uint32_t step_number() const { return schedule_.size(); }

  // thread_steps.cpp
  Thread& add_thread(Value function, Value argument, std::size_t stack_bytes);
  Value spawn(Thread& parent);
  Value join(Thread& thread);
  void finish(Thread& thread);
  void arrive_at_exit(const Thread& thread, int exit_status);

  // snapshots.cpp
  World::Mark commit();
  void tidy_stacks();
  void save_to(Snapshot& snapshot);
  void restore_from(const Snapshot& snapshot);

  // readiness.cpp
  void prepare(Thread& thread);
  void describe_operation(Thread& thread);
  Readiness readiness_of(const Thread& thread) const;
  bool can_take(const Thread& thread) const;
  bool reads_history(const Thread& thread) const;
  bool still_postponed(const Thread& thread, std::uint32_t since) const;
  void record_use(const Thread& thread, Use use);
  int object_at(std::uintptr_t address);
  int first_in_bucket(std::uintptr_t cell) const;
  void reset(Object& object);

  // accesses.cpp
  void drain_log(Thread& thread);
  void access(Thread& thread, Span bytes, AccessKind kind, int event);
  Usage::Entry note_new_use(const Thread& thread, std::uintptr_t cell, Usage::Halves halves,
                            AccessKind kind);
  bool is_contended(Span bytes) const;
  void access_shared(Thread& thread, const CellAccess& access, bool contended);
  void access_object(Thread& thread, AccessKind kind, int event);
  void forget_objects(std::uintptr_t cell, Span bytes);
  bool repeats_without_progress(const Thread& thread);

  // lifetimes.cpp
  bool in_returned_frame(const Thread& thread, std::uintptr_t address) const;
  bool check_live(const Thread& thread, Span bytes, int event);
  Value allocate(Thread& thread, const Request& request);
  void release(Thread& thread, std::uintptr_t block);
  static void reuse_polling_memory(Thread& thread);

  // atomic_steps.cpp
  void classify_atomic(Thread& thread);
  int open_location(const Thread& thread);
  void atomic_options(const Thread& thread, std::uint32_t since, std::vector<Option>& options);
  Value atomic_step(Thread& thread, Option option);
  void bound_history(int location);
  void finish_in_place(const Thread& thread);
  Value tally(Thread& thread);

  // sync_steps.cpp
  Value lock(Thread& thread);
  Value unlock(Thread& thread);
  void enqueue(Thread& thread);
  Value park(Thread& thread, Option option);
  Value notify(Thread& thread, Option option);
  Value semaphore_step(Thread& thread);
  Value once_step(Thread& thread);
  void touch(Thread& thread);
  Value destroy(Thread& thread, std::uintptr_t address);
  Value give_up(Thread& thread);
  static void acquire_from(const Object& object, Thread& thread);
  static void release_to(Object& object, const Thread& thread);

  // virtual_time.cpp
  void stop_time(Thread& main);
  bool may_stall(const Thread& thread) const;
  Value read_clock(Thread& thread, Option option);
  void sleep(Thread& thread);
  void begin_timed_wait(Thread& thread);
  void time_out(Thread& thread);
  void account_for_clock_reads(const Thread& thread);

  // detours.cpp
  void begin_look(const Thread& thread);
  std::uint64_t position_of(const Thread& thread);
  std::optional<std::uint64_t> inputs_of(const Thread& thread,
                                         std::span<const LoggedAccess> accesses) const;
  void look_for_detour(Thread& thread);

  // fingerprint.cpp
  Digest digest_thread(const Thread& thread) const;
  Digest digest_clocks(std::span<const Postponement> postponed);
  Clock clock_when_resumed(const Thread& thread) const;

  // endings.cpp
  Value serve(Thread& thread, const Request& request);
  void fail(const char* kind, std::string message, int event, int earlier = -1);
  void fail_here(const Thread& thread, const char* kind, std::string message);
  void give_up_on(std::string what);
  void spoil_proof(std::string_view reason);

  // events.cpp
  bool tracing() const { return static_cast<bool>(observer_); }
  Event event_of(const Thread& thread, Action action) const;
  void pace_narration();
  int emit(Event event);
  // The number of the event, or -1 if nobody is watching.
  int show(const Thread& thread, Action action, std::uint64_t value = 0, int other = -1) {
    return tracing() ? show_traced(thread, action, value, other) : -1;
  }
  int show_traced(const Thread& thread, Action action, std::uint64_t value, int other);
  void trace_access(Thread& thread, const Request& request);
  void finish_traced_write(Thread& thread);

  static inline Machine* instance_ = nullptr;
  Subject subject_;
  World world_;
  Slots slots_{world_};
  Usage usage_;
  Timeline timeline_;
  RaceDetector races_{timeline_};
  Atomics atomics_{timeline_};
  Knowledge knowledge_{timeline_, atomics_};

  State state_;
  Schedule schedule_;
  std::vector<FreedBlock> freed_;
  Status status_ = Status::running;
  Effects effects_;
  Detour detour_ = Detour::none;
  std::optional<Look> look_;
  std::uint64_t served_ = 0;
  std::unordered_map<std::uint64_t, Edge> edges_;
  std::optional<InPlace> in_place_;
  bool uncommitted_ = false;
  World::Mark committed_;
  Snapshot root_;
  std::vector<Snapshot> snapshots_;

  Shared* shared_;
  Features features_ = 0;
  std::optional<Features> pinned_;
  Fidelity fidelity_ = Fidelity::complete;
  bool booted_ = false;
  bool has_read_clock_ = false;
  bool read_clock_while_booting_ = false;
  bool overlooks_free_races_ = false;
  bool raced_with_free_ = false;
  bool freeing_ = false;
  std::uint64_t boot_time_ = 0;

  std::uintptr_t own_thread_pointer_;
  int on_slot_ = -1;
  volatile std::uint64_t heartbeat_ = 0;
  int* bucket_hints_;
  std::vector<std::uint64_t> idle_stacks_;
  std::vector<Clock> readers_;
  std::vector<AwaitedStore> awaited_;

  std::string trouble_;
  std::uint64_t failure_site_ = 0;
  std::uintptr_t failing_address_ = 0;
  Ending ending_;
  bool reworded_ = false;
  bool livelocked_ = false;
  std::vector<Outcome> outcomes_{1};
  std::unordered_map<std::string, int> outcome_numbers_;

  Observer observer_;
  int events_ = 0;
  std::size_t expected_steps_ = 0;
  bool preempting_ = false;
  std::vector<std::vector<Frame>> stacks_;
  std::vector<Frame> root_stack_;
  std::optional<Event> unfinished_write_;
};

}  // namespace lifeguard::checker
