// Runs the checked program one step at a time, for a search. There is one machine in a process.
#pragma once

#include <functional>
#include <vector>

#include "checker/machine/dependencies.hpp"
#include "checker/machine/detours.hpp"
#include "checker/machine/fingerprint.hpp"
#include "checker/machine/log_reader.hpp"
#include "checker/machine/snapshots.hpp"

namespace lifeguard::checker {

class Machine final : public System {
 public:
  Machine(const CheckedProgram& program, const JunkPolicy& junk);

  Execution& execution() { return execution_; }
  const Execution& execution() const { return execution_; }

  // Runs the program up to its first choice, where restart() returns.
  void boot(const std::function<bool()>& may_go_on = [] { return true; });
  // Gives the process its own thread pointer back, as fork() needs.
  void leave();
  std::uint64_t heartbeat() const { return *static_cast<volatile std::uint64_t*>(&port.steps); }
  void forget_outcomes() { execution_.conclusion.forget_outcomes(root_.conclusion); }
  // Makes Execution::path_hash follow every step and access.
  void hash_path() { hashes_path_ = true; }

  Status status() const override { return execution_.conclusion.status(); }
  const Failure& failure() const override { return *execution_.conclusion.ending().failure; }
  const std::string& refusal() const override { return execution_.conclusion.refusal(); }
  bool may_exit() const override { return execution_.conclusion.state.may_exit; }
  bool has_weak_memory() const override {
    return (execution_.model.learnt() & feature::history) != 0;
  }
  int spurious_left() const override { return execution_.spurious_left; }
  int threads() const override { return execution_.threads.size(); }
  Readiness readiness(int id) const override {
    return readiness_of(execution_, execution_.threads[id]);
  }
  void movable(std::vector<int>& ready, std::vector<int>& waiting) const override;
  int first_distant_deadline() const override {
    return checker::first_distant_deadline(execution_);
  }
  bool would_waste_time(int id) const override;
  bool is_due_by_waste(int id) const override;
  const Operation& operation(int id) const override { return execution_.threads[id].operation; }
  void options(int id, Postponement since, std::vector<Option>& options) override {
    list_options(execution_, execution_.threads[id], since, options);
  }
  Effects step(Move move) override;
  void play(Chooser& chooser) override;
  Detour detour() const override { return detour_; }
  Detour drop_detours(int id, std::vector<Option>& options) override {
    return detours_.drop_known(execution_.threads[id], options);
  }
  const Schedule& schedule() const override { return execution_.schedule; }
  void conclude() override;
  void restart(Fidelity fidelity) override;
  void save(std::size_t slot) override;
  void restore(std::size_t slot) override { snapshots_.restore(saved_[slot]); }
  std::size_t snapshot_bytes() const override { return snapshots_.bytes_of_one(); }
  Digest fingerprint(Detail detail, std::span<const Postponement> postponed) override;
  bool is_twin(int id) const override { return execution_.threads[id].twin.is_twin; }
  std::uint64_t generation() const override { return execution_.usage.generation(); }

 private:
  void take(Move move);
  void take_with_kin(Move move);
  Value perform(Thread& thread, Option option);
  Value interrupt(Thread& thread);
  // Lets the thread run up to its next step. False if it used a service on the way.
  bool run(Thread& thread);
  void serve(Thread& thread);
  void stop_at_request(Thread& thread);
  void add_log_to_path();

  Execution execution_;
  Snapshots snapshots_{execution_, extra_effort};
  Detours detours_{execution_, snapshots_};
  Fingerprinter fingerprinter_{execution_};
  IdleLoopDetector idle_loops_;

  Snapshot root_;
  std::vector<Frame> root_stack_;
  std::vector<Snapshot> saved_;
  Footprint footprint_;  // Of the last step's synchronisation.
  Detour detour_ = Detour::none;
  bool hashes_path_ = false;
  std::uint64_t generation_at_restart_ = 0;

  std::uintptr_t own_thread_pointer_ = arch::thread_pointer();
  int on_slot_ = -1;
};

}  // namespace lifeguard::checker
