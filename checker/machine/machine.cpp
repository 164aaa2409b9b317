#include "checker/machine/machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "checker/machine/hold_ups.hpp"
#include "checker/machine/memory_models.hpp"
#include "checker/machine/priorities.hpp"
#include "checker/machine/stuck.hpp"
#include "checker/port/backtrace.hpp"
#include "checker/port/image.hpp"

std::uint64_t __lifeguard_junk = 0;

namespace lifeguard::checker {
namespace {

// Roughly what these cost, in ordinary steps.
constexpr std::uint64_t effort_of_flush = 200;
constexpr std::size_t stores_visited_in_a_step = 128;
constexpr int threads_visited_in_a_sampled_step = 32;
constexpr std::uint64_t effort_of_hang = 100'000;

void follow_program_memory(Execution& execution) {
  constexpr std::size_t large = 32768;
  for (const Span data : image().program_data) {
    data.size() > large ? execution.world.add_quiet(data) : execution.world.add(data);
  }
  for (const Span data : image().library_data) execution.world.add_quiet(data);
  execution.world.add_quiet(port.arguments);
  execution.world.add(execution.program.hook_state);
  execution.slots.follow(address_of(execution.threads[0].stack_pointer));
}

}  // namespace

Machine::Machine(const CheckedProgram& program, const JunkPolicy& junk) : execution_(program) {
  constexpr std::size_t pool_slack = 1 << 24;
  Clock::pool = reserve_pages<Epoch>(Clock::pool_words + pool_slack);
  execution_.junk.policy = junk;
  __lifeguard_junk = junk.byte * 0x0101010101010101;
  execution_.objects.at(surroundings);
}

void Machine::boot(const std::function<bool()>& may_go_on) {
  execution_.model.restart();
  Thread& main = add_thread(execution_,
                            reinterpret_cast<std::uintptr_t>(execution_.program.main_thread), 0, 0);
  // A long run without a choice may be a loop, which only a search can recognise.
  constexpr int longest_prelude = 200'000;
  // A token counts its steps from here, so the place must not depend on --spurious.
  const int spurious = std::exchange(execution_.spurious_left, 1);
  std::vector<Option> ways;
  for (int steps = 0; status() == Status::running && steps < longest_prelude; ++steps) {
    if (!may_go_on()) execution_.conclusion.stop(Status::cut_short);
    // A loop of timed waits repeats its state only once the clock stands still.
    const bool waits =
        !main.never_blocks && step_of(main).readiness(execution_, main) != Readiness::ready;
    if (main.request.is(step::spawn) || waits || status() != Status::running) break;
    options(0, not_postponed, ways);
    if (ways != std::vector<Option>{0}) break;
    step({});
    execution_.schedule.clear();
  }
  execution_.spurious_left = spurious;
  for (Store& store : execution_.atomics.state.stores) store.step = 0;
  if (status() != Status::running) return;

  port.booted = true;
  execution_.model.restart();
  execution_.time.stop_clock(main);
  follow_program_memory(execution_);
  snapshots_.save(root_);
  root_stack_ = execution_.tracer.stack_of(0);
}

void Machine::leave() {
  arch::set_thread_pointer(own_thread_pointer_);
  on_slot_ = -1;
}

void Machine::stop_at_request(Thread& thread) {
  Slot& slot = execution_.slots[thread.id()];
  if (const auto depth = address_of(thread.stack_pointer); layout::in_stack(depth, thread.id())) {
    slot.deepest = std::min(slot.deepest, depth);
  }
  thread.request = port.request;
  if (execution_.amend) execution_.amend(thread.request);
  if (port.rules.memory_model != MemoryModel::rc11) apply_memory_model(execution_, thread);
  prepare(execution_, thread);
  if (thread.operation.polls) Heap::note_poll(thread);
  if (thread.request.is(step::exit)) arrive_at_exit(execution_, thread);
}

void Machine::serve(Thread& thread) {
  const Request& request = port.request;
  port.answer.interrupted = false;
  port.answer.value =
      static_cast<const Service&>(*request.handler).serve(execution_, thread, request);
  if (status() != Status::failed) return;
  if (failure().kind == FailureKind::stack_overflow)
    extra_effort += limits::default_stack_bytes / 256;
  if (failure().kind == FailureKind::terminate) reword_failure(execution_);
}

void Machine::add_log_to_path() {
  for (const LogEntry entry : logged_entries()) {
    // A constant table, such as one of digits, may be read anywhere without changing the path.
    // Nor does it matter whether a number, perhaps a time, happens to look like an address.
    const std::uintptr_t address = entry.bytes().begin;
    if (!image().is_constant(address) && entry.kind() != LogKind::as_number)
      execution_.path_hash = hash_of(execution_.path_hash, address, entry.kind());
  }
}

[[gnu::always_inline]] inline bool Machine::run(Thread& thread) {
  const int id = thread.id();
  Slot& slot = execution_.slots[id];
  if (on_slot_ != id) arch::set_thread_pointer(slot.thread_pointer);
  on_slot_ = port.thread = id;
  port.handle = execution_.slots[thread.handle_of].handle;
  port.alone = execution_.threads.alone();
  slot.ran = true;
  idle_loops_.reset();
  if (port.tracing) execution_.tracer.pace(schedule().size());
  const Request& request = port.request;
  for (bool unserved = true;; unserved = false) {
    *slot.error_number = thread.error_number;
    port.cursor = port.log.data();
    port.limit = port.cursor + (port.tracing || !port.racy_accesses.empty() ? 0 : port.log.size());
    port.simulating = true;
    arch::switch_stack(&port.machine_stack, thread.stack_pointer);
    port.simulating = false;
    port.limit = port.cursor;
    thread.error_number = *slot.error_number;
    // A request from the watchdog's stack never goes on.
    if (layout::in_slots(address_of(port.thread_stack))) thread.stack_pointer = port.thread_stack;

    if (port.tracing) execution_.tracer.stack_of(id) = captured_stack();
    if (hashes_path_) add_log_to_path();
    thread.operation.follows_accesses |=
        port.cursor != port.log.data() || !request.handler->is_step;
    read_log(execution_, thread);
    if (status() != Status::running) return false;
    if (request.is(service::flush)) [[unlikely]] {
      extra_effort += effort_of_flush;
      port.request.operand = port.cursor == port.log.end() &&
                             idle_loops_.repeats(thread, execution_.slots.stack_of(id));
    } else if (request.is(step::hang)) {
      execution_.tracer.stack_of(id) = captured_stack();
      extra_effort += effort_of_hang;
    }
    if (request.handler->is_step) {
      stop_at_request(thread);
      return unserved;
    }
    serve(thread);
    if (status() != Status::running) return false;
  }
}

// The hooks run the handler, and then ask for the same step again or fail it.
Value Machine::interrupt(Thread& thread) {
  const bool was_blocked =
      thread.request.is(step::sleep) ||
      (!thread.never_blocks && step_of(thread).readiness(execution_, thread) != Readiness::ready);
  thread.dependency.does = thread.queue >= 0 ? reading : thread.dependency.does;
  thread.queue = thread.waker = -1;
  const Slot& slot = execution_.slots[thread.id()];
  thread.interrupted = {thread.actor.epoch(),
                        thread.exposed_hash,
                        {slot.stack_limit, address_of(thread.stack_pointer)},
                        address_of(slot.error_number)};
  port.request = thread.request;
  return was_blocked ? 1 : 0;
}

[[gnu::always_inline]] inline Value Machine::perform(Thread& thread, Option option) {
  if (thread.request.has(flag::timed)) count_waste(execution_, thread);
  excuse_hold_up_before(execution_, thread);
  const std::uint64_t slept = thread.actor.time.slept;
  const Value answer = step_of(thread).perform(execution_, thread, option);
  if (thread.actor.time.slept > slept) settle_stores_if_time_moved(execution_, thread);
  excuse_hold_up_after(execution_, thread);
  return answer;
}

[[gnu::always_inline]] inline void Machine::take(Move move) {
  Thread& thread = execution_.threads[move.thread];
  const Model& model = execution_.model;
  const Step& taken = step_of(thread);
  const bool interrupted = model.has(feature::interruptions) && is_interrupted(execution_, thread);
  const bool may_be_detour = model.has(feature::history) && !model.has(feature::priorities) &&
                             !interrupted && detours_.begin(thread);
  execution_.schedule.push_back(move);
  execution_.accesses.footprint = footprint_ = {};
  detour_ = Detour::none;
  snapshots_.note_change();
  ++port.steps;
  if (execution_.atomics.rules.history)
    extra_effort += execution_.atomics.state.stores.size() / stores_visited_in_a_step;
  execution_.junk.step = port.booted ? execution_.step_number() : port.steps;
  execution_.junk.entries = 0;
  if ((move.option & spurious_option) != 0) --execution_.spurious_left;
  if (thread.request.has(flag::timed)) execution_.time.explain_reads(thread);
  const bool had_company = !execution_.threads.alone();
  thread.guard = 0;
  if (!thread.request.is(step::atomic) && !thread.request.is(step::sleep))
    thread.published_top = thread.heap_top;
  port.answer.interrupted = interrupted;
  const Value answer = interrupted ? interrupt(thread) : perform(thread, move.option);
  if (had_company && model.fidelity != Fidelity::sampling)
    footprint_ = record_step(execution_, thread);
  thread.operation.follows_accesses = false;
  thread.exposed = {};
  thread.exposed_hash = 0;
  if (schedule().size() > std::min(limits::steps, port.rules.most_steps) ||
      Clock::pool_used > Clock::pool_words) {
    const std::string reason = fmt::format(
        "one execution passed the limit of {} synchronising steps without ending or repeating a "
        "state: {}",
        schedule().size() - 1, endless_loop_advice);
    execution_.conclusion.refuse(reason, Obstacle::limit);
  }
  if (status() != Status::running || thread.phase != Phase::live) return;

  // A sample needs a new epoch only after publishing the old one.
  const bool same_epoch = model.fidelity == Fidelity::sampling && !model.has(feature::history) &&
                          !model.has(feature::interruptions) && !taken.manner.publishes;
  if ((had_company || !execution_.threads.alone()) && !same_epoch)
    execution_.timeline.advance(thread.actor);
  port.answer.value = answer;
  if (run(thread) && may_be_detour && status() == Status::running) {
    detour_ = detours_.finish(thread);
  } else if (model.fidelity == Fidelity::exhaustive) {
    detours_.end_streak(thread);
  }
  if (model.has(feature::priorities)) inform_lower_threads(execution_, thread);
}

// Starting and joining threads is where the guesses about twins and joins are made and tested.
void Machine::take_with_kin(Move move) {
  Symmetry& symmetry = execution_.symmetry;
  Thread& thread = execution_.threads[move.thread];
  const Request request = thread.request;
  // Changes before and after these two steps are not judged alike.
  if ((request.is(step::spawn) && symmetry.is_known(symmetry.family_for(request))) ||
      (request.is(step::start) && thread.twin.launch.size() != 0 && thread.twin.is_twin)) {
    snapshots_.commit();
  }
  const std::uint64_t contended = execution_.accesses.contended_so_far;
  const Epoch epoch = thread.actor.epoch();
  take(move);
  if (status() != Status::running) return;
  if (request.is(step::start) && symmetry.may_have_twin(thread)) {
    snapshots_.commit();
    symmetry.compare_with_siblings(thread);
  } else if (request.is(step::join) && execution_.model.fidelity == Fidelity::exhaustive) {
    const int joined = static_cast<int>(request.other);
    const bool goes_straight_on =
        thread.request.is(step::join) && !thread.request.has(flag::attempt) &&
        contended == execution_.accesses.contended_so_far && thread.actor.epoch() == epoch + 1;
    const int next = goes_straight_on ? static_cast<int>(thread.request.other) : Joins::none;
    symmetry.note_join(execution_.threads[joined], next);
    if (execution_.model.has(feature::clocks)) execution_.joins.note_join(joined, next);
  }
}

Effects Machine::step(Move move) {
  const Request& request = execution_.threads[move.thread].request;
  const bool concerns_kin =
      request.is(step::spawn) || request.is(step::start) || request.is(step::join);
  concerns_kin ? take_with_kin(move) : take(move);
  return {footprint_, execution_.accesses.footprint};
}

void Machine::play(Chooser& chooser) {
  while (status() == Status::running) {
    const Move move = chooser.choose();
    if (move.thread < 0) return;
    take(move);
    extra_effort += threads() / threads_visited_in_a_sampled_step;
  }
}

void Machine::movable(std::vector<int>& ready, std::vector<int>& waiting) const {
  ready.clear();
  waiting.clear();
  for (const Thread& thread : execution_.threads) {
    const Readiness now = readiness_of(execution_, thread);
    if (now != Readiness::blocked)
      (now == Readiness::ready ? ready : waiting).push_back(thread.id());
  }
}

bool Machine::would_waste_time(int id) const {
  return time_wasted_by(execution_, execution_.threads[id]) != 0;
}

bool Machine::is_due_by_waste(int id) const {
  return checker::is_due_by_waste(execution_, execution_.threads[id]);
}

void Machine::conclude() {
  if (status() != Status::running) return;
  // A hang ends the search, so a loop must first be run with what it reads known to be shared.
  const auto hangs = [](const Thread& thread) { return thread.request.is(step::hang); };
  const bool may_hide_race = execution_.model.fidelity != Fidelity::complete &&
                             generation() != generation_at_restart_ &&
                             std::ranges::any_of(execution_.threads, hangs);
  if (execution_.symmetry.note_end() || may_hide_race) execution_.conclusion.stop(Status::outgrown);
  if (status() == Status::running) conclude_stuck(execution_);
  // A scenario's own code may have run.
  if (status() == Status::failed || status() == Status::excused) snapshots_.note_change();
}

void Machine::restart(Fidelity fidelity) {
  Model& model = execution_.model;
  constexpr Features weak_memory = feature::history | feature::clocks | feature::fences;
  model.withheld = fidelity == Fidelity::interleavings ? weak_memory : 0;
  if (fidelity == Fidelity::interleavings) fidelity = Fidelity::exhaustive;
  model.skips_orders = fidelity == Fidelity::exhaustive && model.reductions.skips_orders();
  const bool sees_all = fidelity == Fidelity::exhaustive && !model.reductions.learnt_sharing;
  model.fidelity = sees_all ? Fidelity::complete : fidelity;
  generation_at_restart_ = generation();
  if (port.tracing) execution_.tracer.stack_of(0) = root_stack_;
  do {
    model.restart();
    snapshots_.restore(root_);
    execution_.accesses.races.keep_sums(model.has(feature::clocks) &&
                                        model.fidelity != Fidelity::sampling);
    prepare(execution_, execution_.threads[0]);
  } while (status() == Status::outgrown);
}

void Machine::save(std::size_t slot) {
  if (saved_.size() <= slot) saved_.resize(slot + 1);
  snapshots_.save(saved_[slot]);
}

Digest Machine::fingerprint(Detail detail, std::span<const Postponement> postponed) {
  Digest digest = snapshots_.commit().digest;
  if (may_exit()) execution_.symmetry.note_end();
  digest += fingerprinter_.digest(detail, postponed);
  return digest;
}

}  // namespace lifeguard::checker
