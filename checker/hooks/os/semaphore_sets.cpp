// System V semaphores, within the process.
#include <sys/sem.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <list>
#include <span>
#include <vector>

#include "checker/hooks/hook.hpp"
#include "checker/hooks/threads/interruptions.hpp"

namespace lifeguard::checker {
namespace {

// Linux's defaults for SEMMSL, SEMOPM and SEMVMX.
constexpr int most_semaphores_in_set = 32000;
constexpr std::size_t most_semaphore_operations = 500;
constexpr int largest_semaphore_value = 32767;

// Each value also carries what its changers release, so that one semaphore does not order the
// users of another.
struct SemaphoreSet {
  static constexpr int must_wait = -1;

  // A blocked call that only waits for zeros. It must wake even if they do not last.
  struct ZeroWaiter {
    std::vector<sembuf> operations;
    bool is_woken = false;
  };

  bool has(int number) const { return number >= 0 && number < std::ssize(values); }

  // Answers 0, must_wait or an errno value. It only reads, since await() calls it.
  int outcome_of(std::span<const sembuf> operations) const {
    if (is_removed) return EIDRM;
    for (std::size_t i = 0; i < operations.size(); ++i) {
      const sembuf& next = operations[i];
      int value = values[next.sem_num];
      for (const sembuf& earlier : operations.first(i)) {
        if (earlier.sem_num == next.sem_num) value += earlier.sem_op;
      }
      if (next.sem_op == 0 ? value != 0 : value + next.sem_op < 0)
        return (next.sem_flg & IPC_NOWAIT) != 0 ? EAGAIN : must_wait;
      if (value + next.sem_op > largest_semaphore_value) return ERANGE;
    }
    return 0;
  }

  // A decrease releases too, since it may be what a wait for zero is waiting for.
  void perform(std::span<const sembuf> operations) {
    for (const sembuf& operation : operations) {
      if (operation.sem_op <= 0) acquire(&values[operation.sem_num]);
    }
    for (const sembuf& operation : operations) {
      if (operation.sem_op != 0)
        store(operation.sem_num, values[operation.sem_num] + operation.sem_op);
    }
    wake_zero_waiters();
  }

  // Call after a whole change, since nobody may see a part of one.
  void wake_zero_waiters() {
    for (ZeroWaiter& waiter : zero_waiters) {
      if (outcome_of(waiter.operations) == 0) waiter.is_woken = true;
    }
  }

  int load(int number) const {
    acquire(&values[number]);
    return values[number];
  }

  void store(int number, int value) {
    values[number] = value;
    release(&values[number]);
  }

  std::vector<int> values;
  std::list<ZeroWaiter> zero_waiters;
  bool is_removed = false;
};

// By identifier. A removed set stays, for its waiters and so that a stale identifier fails.
// Every call steps on this variable's address.
LIFEGUARD_STATE std::vector<SemaphoreSet*>* semaphore_sets = nullptr;

std::vector<SemaphoreSet*>& enter_semaphore_sets(std::uintptr_t site) {
  touch(&semaphore_sets, Order::relaxed, site);
  return made_on_demand(semaphore_sets);
}

// Null if there is none. Removal is a usual way to stop workers, so seeing it orders them.
SemaphoreSet* enter_semaphore_set(int id, std::uintptr_t site) {
  const auto& sets = enter_semaphore_sets(site);
  if (id < 0 || id >= std::ssize(sets)) return nullptr;
  if (!sets[id]->is_removed) return sets[id];
  acquire(&sets[id]->is_removed);
  return nullptr;
}

// Answers 0 if the operations can now be performed, or else an errno value.
int wait_on_set(SemaphoreSet& set, std::span<const sembuf> operations, std::uintptr_t site) {
  allow_early_signal(site);
  // SA_RESTART does not apply to semop, and it is no cancellation point.
  const Await wait{"semop()", &semaphore_sets, site, flag::interruptible};
  const auto is_decided = [&] { return set.outcome_of(operations) != SemaphoreSet::must_wait; };
  if (std::ranges::any_of(operations, [](const sembuf& each) { return each.sem_op != 0; })) {
    // A later call may get in first, as if this one had come late.
    const int error = await(wait, is_decided);
    return error != 0 ? error : set.outcome_of(operations);
  }
  const auto waiter = set.zero_waiters.emplace(set.zero_waiters.end());
  waiter->operations.assign(operations.begin(), operations.end());
  int error = await(wait, [&] { return waiter->is_woken || is_decided(); });
  // An interrupted wait has taken no step.
  if (error != 0) enter_semaphore_sets(site);
  if (error == 0 && !waiter->is_woken) error = set.outcome_of(operations);
  set.zero_waiters.erase(waiter);
  return error;
}

int get_semaphore(int id, int number, std::uintptr_t site) {
  const SemaphoreSet* set = enter_semaphore_set(id, site);
  return set == nullptr || !set->has(number) ? fail_with(EINVAL) : set->load(number);
}

int set_semaphore(int id, int number, int value, std::uintptr_t site) {
  if (value < 0 || value > largest_semaphore_value) return fail_with(ERANGE);
  SemaphoreSet* set = enter_semaphore_set(id, site);
  if (set == nullptr || !set->has(number)) return fail_with(EINVAL);
  set->store(number, value);
  set->wake_zero_waiters();
  return 0;
}

int get_all_semaphores(int id, unsigned short* values, std::uintptr_t site) {
  const SemaphoreSet* set = enter_semaphore_set(id, site);
  if (set == nullptr) return fail_with(EINVAL);
  if (values == nullptr) return fail_with(EFAULT);
  for (int i = 0; set->has(i); ++i) set->load(i);
  std::ranges::copy(set->values, values);
  log_write(values, set->values.size() * sizeof *values);
  return 0;
}

int set_all_semaphores(int id, const unsigned short* values, std::uintptr_t site) {
  SemaphoreSet* set = enter_semaphore_set(id, site);
  if (set == nullptr) return fail_with(EINVAL);
  if (values == nullptr) return fail_with(EFAULT);
  for (int i = 0; set->has(i); ++i) {
    if (read_value(values + i) > largest_semaphore_value) return fail_with(ERANGE);
  }
  for (int i = 0; set->has(i); ++i) set->store(i, values[i]);
  set->wake_zero_waiters();
  return 0;
}

int remove_semaphore_set(int id, std::uintptr_t site) {
  SemaphoreSet* set = enter_semaphore_set(id, site);
  if (set == nullptr) return fail_with(EINVAL);
  set->is_removed = true;
  release(&set->is_removed);
  return 0;
}

}  // namespace

LIFEGUARD_MODEL(int, semget, (key_t key, int count, int flags)) {
  if (key != IPC_PRIVATE)
    refuse("the program calls semget with a key other than IPC_PRIVATE, which is not modelled");
  if (count <= 0 || count > most_semaphores_in_set) return fail_with(EINVAL);
  // What such a set allows depends on who runs the program.
  if ((flags & S_IRUSR) == 0 || (flags & S_IWUSR) == 0)
    refuse("the program calls semget without permissions 0600, which is not modelled");
  auto& sets = enter_semaphore_sets(LIFEGUARD_SITE);
  sets.push_back(new SemaphoreSet{std::vector<int>(count)});
  return static_cast<int>(sets.size()) - 1;
}

LIFEGUARD_MODEL(int, semop, (int id, const sembuf* given, std::size_t count)) {
  if (count > most_semaphore_operations) return fail_with(E2BIG);
  if (count == 0) return fail_with(EINVAL);
  if (given == nullptr) return fail_with(EFAULT);
  // Copied as the kernel does, since the caller's array may change during the wait.
  std::array<sembuf, most_semaphore_operations> copy{};
  for (std::size_t i = 0; i < count; ++i) {
    copy[i] = {read_value(&given[i].sem_num), read_value(&given[i].sem_op),
               read_value(&given[i].sem_flg)};
    if ((copy[i].sem_flg & ~IPC_NOWAIT) != 0)
      refuse("the program calls semop with SEM_UNDO or an unknown flag, which is not modelled");
  }
  const std::span<const sembuf> operations(copy.data(), count);
  SemaphoreSet* set = enter_semaphore_set(id, LIFEGUARD_SITE);
  if (set == nullptr) return fail_with(EINVAL);
  for (const sembuf& operation : operations) {
    if (!set->has(operation.sem_num)) return fail_with(EFBIG);
  }
  int error = set->outcome_of(operations);
  if (error == SemaphoreSet::must_wait) error = wait_on_set(*set, operations, LIFEGUARD_SITE);
  if (error == EIDRM) acquire(&set->is_removed);
  if (error == 0) set->perform(operations);
  return with_errno(error);
}

// The last argument is a union semun, which travels as an integer does. Only the part that the
// command uses is passed on: the rest is whatever its register held.
LIFEGUARD_MODEL(int, semctl, (int id, int number, int command, std::uintptr_t argument)) {
  switch (command) {
    case GETVAL:
      return get_semaphore(id, number, LIFEGUARD_SITE);
    case SETVAL:
      return set_semaphore(id, number, static_cast<int>(argument), LIFEGUARD_SITE);
    case GETALL:
      return get_all_semaphores(id, pointer_to<unsigned short>(argument), LIFEGUARD_SITE);
    case SETALL:
      return set_all_semaphores(id, pointer_to<unsigned short>(argument), LIFEGUARD_SITE);
    case IPC_RMID:
      return remove_semaphore_set(id, LIFEGUARD_SITE);
    default:
      refuse(formatted("the program calls semctl with command %d, which is not modelled", command));
  }
}

}  // namespace lifeguard::checker
