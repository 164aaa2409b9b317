#include "checker/runtime/machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "checker/runtime/backtrace.hpp"
#include "checker/runtime/layout.hpp"
#include "checker/runtime/port.hpp"

namespace lifeguard::checker {
namespace {

// 2027-01-01 00:00 UTC. Every clock starts here.
constexpr std::uint64_t start_of_time = 1'798'761'600'000'000'000;
constexpr std::size_t pool_slack = 1 << 24;

// Roughly what these cost, in ordinary steps.
constexpr std::uint64_t effort_of_flush = 200;
constexpr std::uint64_t effort_of_hang = 100'000;

bool publishes(Op op) {
  return op != Op::start && op != Op::load && op != Op::lock && op != Op::enqueue &&
         op != Op::park && op != Op::join;
}

}  // namespace

Machine::Machine(const Subject& subject, int spurious)
    : subject_(subject),
      shared_(reserve_pages<Shared>(1, Visibility::forked_too)),
      own_thread_pointer_(arch::thread_pointer()),
      bucket_hints_(reserve_pages<int>(Usage::cells)) {
  instance_ = this;
  Clock::pool = reserve_pages<Epoch>(Clock::pool_words + pool_slack);
  state_.threads.reserve(limits::threads);  // References to threads outlive a spawn.
  state_.totals.spurious_left = spurious;
}

void Machine::boot() {
  features_ = pinned_.value_or(0);
  add_thread(reinterpret_cast<std::uintptr_t>(subject_.main_thread), 0, limits::default_stack_bytes)
      .actor.time = start_of_time;
  // A long run without a choice may be a loop, which only a search can recognise.
  constexpr int longest_prelude = 200'000;
  // A token counts its steps from here, so the place must not depend on --spurious.
  const int spurious = std::exchange(state_.totals.spurious_left, 1);
  std::vector<Option> ways;
  for (int steps = 0; status_ == Status::running && steps < longest_prelude; ++steps) {
    if (state_.threads[0].request.op == Op::spawn || readiness(0) != Readiness::ready) break;
    options(0, not_postponed, ways);
    if (ways != std::vector<Option>{0}) break;
    step({});
    schedule_.clear();
  }
  state_.totals.spurious_left = spurious;
  for (Object& object : state_.objects) object.last_read = object.last_write = 0;
  for (Store& store : atomics_.state.stores) store.step = 0;
  if (status_ != Status::running) return;

  booted_ = true;
  stop_time(state_.threads[0]);
  constexpr std::size_t large = 32768;
  for (const Span data : image().program_data) {
    data.end - data.begin > large ? world_.add_quiet(data) : world_.add(data);
  }
  for (const Span data : image().library_data) world_.add_quiet(data);
  world_.add(subject_.hook_state);
  slots_.follow(address_of(state_.threads[0].stack_pointer));
  save_to(root_);
  if (tracing()) root_stack_ = stacks_[0];
}

void Machine::leave() {
  arch::set_thread_pointer(own_thread_pointer_);
  on_slot_ = -1;
}

void Machine::observe(Observer observer, int first_event) {
  observer_ = std::move(observer);
  port.tracing = tracing();
  stacks_.resize(limits::threads);
  events_ = first_event;
}

int Machine::thread_with(pthread_t handle) {
  const int thread = layout::in_slots(handle) ? layout::owner(handle) : threads();
  return thread < threads() && slots_[thread].handle == handle ? thread : -1;
}

void Machine::add_features(Features more) {
  if ((shared_->features.fetch_or(more) & more) != more) usage_.start_generation();
}

void Machine::require(Features needed) {
  if ((features_ & needed) == needed || pinned_ || !booted_) return;
  add_features(needed);
  if (status_ == Status::running) status_ = Status::outgrown;
}

void Machine::stop_at_request(Thread& thread) {
  const Request& request = port.request;
  Slot& slot = slots_[thread.id()];
  if (const auto depth = address_of(thread.stack_pointer); layout::in_stack(depth, thread.id())) {
    slot.deepest = std::min(slot.deepest, depth);
  }
  thread.request = request;
  thread.program_depth = 0;
  if (request.op == Op::yield || request.op == Op::load || request.has(flag::timed))
    reuse_polling_memory(thread);
  prepare(thread);
  if (request.op == Op::exit) arrive_at_exit(thread, static_cast<int>(request.operand));
}

[[gnu::always_inline]] inline void Machine::run(Thread& thread) {
  const int id = thread.id();
  Slot& slot = slots_[id];
  if (on_slot_ != id) arch::set_thread_pointer(slot.thread_pointer);
  on_slot_ = port.thread = id;
  port.alone = alone();
  slot.ran = true;
  idle_stacks_.clear();
  if (port.tracing) pace_narration();
  const Request& request = port.request;
  for (;;) {
    *slot.error_number = thread.error_number;
    port.cursor = port.log.data();
    port.limit = port.cursor + (port.tracing ? 0 : port.log.size());
    port.simulating = true;
    arch::switch_stack(&port.machine_stack, thread.stack_pointer);
    port.simulating = false;
    port.limit = port.cursor;
    thread.error_number = *slot.error_number;
    // These two may come from a signal handler's stack, and never go on.
    if (request.op != Op::fail && request.op != Op::hang) thread.stack_pointer = port.thread_stack;

    if (in_place_) finish_in_place(thread);
    if (port.tracing) {
      finish_traced_write(thread);
      stacks_[id] = captured_stack();
    }
    thread.operation.follows_accesses |= port.cursor != port.log.data() || !is_step(request.op);
    drain_log(thread);
    if (status_ != Status::running) return;
    if (request.op == Op::flush) extra_effort += effort_of_flush;
    if (request.op == Op::hang) extra_effort += effort_of_hang;
    if (request.op == Op::flush && port.cursor == port.log.end() &&
        repeats_without_progress(thread))
      port.request = {.op = Op::hang};
    if (is_step(request.op)) break;
    ++served_;
    port.answer.value = serve(thread, request);
    if (status_ != Status::running) return;
  }
  stop_at_request(thread);
}

[[gnu::always_inline]] inline void Machine::take(Move move) {
  Thread& thread = state_.threads[move.thread];
  look_.reset();
  if (has(feature::history)) begin_look(thread);
  schedule_.push_back(move);
  effects_ = {};
  detour_ = Detour::none;
  uncommitted_ = true;
  heartbeat_ = heartbeat_ + 1;
  if ((move.option & spurious_option) != 0) --state_.totals.spurious_left;
  const bool had_company = !alone();
  thread.guard = 0;
  const Value answer = perform(thread, move.option);
  thread.operation.follows_accesses = false;
  thread.exposed = {};
  thread.exposed_hash = 0;
  if (schedule_.size() > limits::steps || Clock::pool_used > Clock::pool_words) {
    give_up_on(fmt::format(
        "one execution passed the limit of {} synchronising steps without ending or repeating a "
        "state: a loop may wait for ever while it counts",
        schedule_.size() - 1));
  }
  if (status_ != Status::running || thread.phase != Phase::live) return;

  // A sample needs a new epoch only after publishing the old one.
  const bool same_epoch =
      fidelity_ == Fidelity::sampling && !has(feature::history) && !publishes(thread.request.op);
  if ((had_company || !alone()) && !same_epoch) timeline_.advance(thread.actor);
  port.answer.value = answer;
  run(thread);
  if (look_ && status_ == Status::running) {
    look_for_detour(thread);
  } else if (thread.shortcuts.positions[0] != 0) {
    thread.shortcuts = {};
  }
}

Effects Machine::step(Move move) {
  take(move);
  return effects_;
}

void Machine::play(Chooser& chooser) {
  while (status_ == Status::running) {
    const Move move = chooser.choose();
    if (move.thread < 0) return;
    take(move);
  }
}

Value Machine::perform(Thread& thread, Option option) {
  const Request& request = thread.request;
  switch (request.op) {
    case Op::load:
    case Op::store:
    case Op::update:
    case Op::compare_exchange:
      return atomic_step(thread, option);
    case Op::park:
      return park(thread, option);
    default:
      break;
  }
  record_use(thread, thread.use);
  switch (request.op) {
    case Op::start:
      return request.operand | request.expected << 64;
    case Op::fence:
      atomics_.rules = {has(feature::history) && !alone(), has(feature::fences)};
      atomics_.fence(thread.actor, request.order);
      show(thread, Action::fence);
      return 0;
    case Op::lock:
    case Op::lock_shared:
      return lock(thread);
    case Op::unlock:
      return unlock(thread);
    case Op::enqueue:
      enqueue(thread);
      return 0;
    case Op::notify:
      return notify(thread, option);
    case Op::sem_post:
    case Op::sem_wait:
    case Op::sem_value:
      return semaphore_step(thread);
    case Op::once_enter:
    case Op::once_leave:
      return once_step(thread);
    case Op::spawn:
      return spawn(thread);
    case Op::join:
      return join(thread);
    case Op::finish:
      finish(thread);
      return 0;
    case Op::yield:
      sleep(thread);
      return 0;
    case Op::read_clock:
      return read_clock(thread, option);
    case Op::tally:
      return tally(thread);
    case Op::touch:
      touch(thread);
      return 0;
    default:
      return option >> option_index_shift;
  }
}

}  // namespace lifeguard::checker
