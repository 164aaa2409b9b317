// A thread's name, processors and priority. Only real-time priorities on one processor rule a
// schedule out: see machine/priorities.hpp.
#include <sched.h>
#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "checker/hooks/os/machine_facts.hpp"
#include "checker/hooks/threads/threads.hpp"

namespace lifeguard::checker {
namespace {

ThreadAttributes& attributes_in(int thread, std::uintptr_t site) {
  ThreadAttributes& attributes = copy_in(thread, thread_attributes);
  if (thread != port.thread) require(feature::shared_attributes);
  if (has_feature(feature::shared_attributes)) touch(&attributes, Order::relaxed, site);
  return attributes;
}

ThreadAttributes& attributes_of(pthread_t handle, std::uintptr_t site) {
  return attributes_in(thread_number(handle, site), site);
}

ThreadAttributes& attributes_of_id(pid_t id) {
  const int thread = id - pretended_process_id;
  return attributes_in(thread >= 0 && thread < threads_started() ? thread : port.thread, 0);
}

std::uint64_t all_processors() {
  return processor_count() >= 64 ? ~0UL : (1UL << processor_count()) - 1;
}

Rank rank_with(const ThreadAttributes& thread) {
  const bool is_real_time = thread.policy == SCHED_FIFO || thread.policy == SCHED_RR;
  if (!is_real_time || !std::has_single_bit(thread.affinity)) return {};
  return {static_cast<std::uint8_t>(std::countr_zero(thread.affinity)), thread.priority};
}

// Others may run under the old ranks until the change.
void announce_new_rank() {
  if (has_feature(feature::priorities)) ask(step::pause);
}

// The machine asks from outside every thread, where thread-local variables cannot be named.
ThreadAttributes* main_attributes = nullptr;

int set_affinity(ThreadAttributes& thread, std::size_t size, const cpu_set_t* processors) {
  log_read(processors, size);
  const std::uint64_t usable = processors->__bits[0] & all_processors();
  if (usable == 0) return EINVAL;
  announce_new_rank();
  thread.affinity = usable;
  note_new_rank(thread);
  return 0;
}

int get_affinity(const ThreadAttributes& thread, std::size_t size, cpu_set_t* processors) {
  std::memset(processors, 0, size);
  processors->__bits[0] = thread.affinity == 0 ? all_processors() : thread.affinity;
  log_write(processors, size);
  return 0;
}

int set_scheduling(ThreadAttributes& thread, int policy, int priority) {
  if (priority < sched_get_priority_min(policy) || priority > sched_get_priority_max(policy))
    return EINVAL;
  announce_new_rank();
  thread.policy = policy;
  thread.priority = priority;
  note_new_rank(thread);
  return 0;
}

}  // namespace

Rank rank_of(int thread) {
  return main_attributes == nullptr ? Rank() : rank_with(copy_in(thread, *main_attributes));
}

void note_new_rank(const ThreadAttributes& changed) {
  if (!std::has_single_bit(changed.affinity)) return;
  main_attributes = &copy_in(0, thread_attributes);
  const Rank rank = rank_with(changed);
  for (int thread = 0; thread < threads_started(); ++thread) {
    const ThreadAttributes& other = copy_in(thread, thread_attributes);
    if (&other == &changed || other.affinity != changed.affinity) continue;
    if (rank.is_above(rank_with(other)) || rank_with(other).is_above(rank)) {
      require(feature::priorities | feature::clocks);
    } else if (rank.is_real_time() || rank_with(other).is_real_time()) {
      // Time slices and Linux's throttling decide these, and a program may count on either.
      ask(service::doubt_failures,
          {.address = address_of("a schedule fails that real-time priorities on one processor may "
                                 "rule out, and only those that differ are modelled")});
    }
  }
}

void block_in_kernel(std::uintptr_t site) {
  if (!has_feature(feature::priorities) || !rank_with(thread_attributes).is_real_time()) return;
  ask(step::sleep,
      {.flags = flag::timed | flag::relative | flag::hidden, .site = site, .deadline = 1});
}

LIFEGUARD_MODEL(int, pthread_setname_np, (pthread_t thread, const char* name)) {
  auto& kept = attributes_of(thread, LIFEGUARD_SITE).name;
  if (read_text(name) >= kept.size()) return ERANGE;
  std::strncpy(kept.data(), name, kept.size() - 1);
  if (thread == port.handle) describe(Action::name, name);
  return 0;
}

LIFEGUARD_MODEL(int, pthread_getname_np, (pthread_t thread, char* name, std::size_t size)) {
  const auto& kept = attributes_of(thread, LIFEGUARD_SITE).name;
  if (size < kept.size()) return ERANGE;
  log_write(std::strcpy(name, kept.data()),
            std::strlen(kept.data()) + 1);  // NOLINT(clang-analyzer-security.*)
  return 0;
}

LIFEGUARD_MODEL(int, prctl, (int option, char* name)) {
  // These concern debuggers, other processes, or how late a timer may be.
  constexpr std::array ignored{PR_SET_VMA, PR_SET_PTRACER, PR_SET_DUMPABLE, PR_SET_PDEATHSIG,
                               PR_SET_TIMERSLACK};
  if (std::ranges::count(ignored, option) != 0) return 0;
  if (option == PR_GET_NAME)
    return model_pthread_getname_np(port.handle, name, thread_attributes.name.size());
  if (option != PR_SET_NAME)
    refuse(formatted("the program calls prctl(%d), which is not modelled", option));
  read_text(name, thread_attributes.name.size());
  describe(Action::name,
           std::strncpy(thread_attributes.name.data(), name, thread_attributes.name.size() - 1));
  return 0;
}

LIFEGUARD_MODEL(int, pthread_setaffinity_np,
                (pthread_t thread, std::size_t size, const cpu_set_t* processors)) {
  return set_affinity(attributes_of(thread, LIFEGUARD_SITE), size, processors);
}
LIFEGUARD_MODEL(int, pthread_getaffinity_np,
                (pthread_t thread, std::size_t size, cpu_set_t* processors)) {
  return get_affinity(attributes_of(thread, LIFEGUARD_SITE), size, processors);
}
LIFEGUARD_MODEL(int, sched_setaffinity, (pid_t id, std::size_t size, const cpu_set_t* processors)) {
  return with_errno(set_affinity(attributes_of_id(id), size, processors));
}
LIFEGUARD_MODEL(int, sched_getaffinity, (pid_t id, std::size_t size, cpu_set_t* processors)) {
  return get_affinity(attributes_of_id(id), size, processors);
}
LIFEGUARD_MODEL(int, sched_getcpu, ()) {
  // A thread may move at any moment. Two processors show both what is shared and what is not.
  std::uint64_t allowed = attributes_in(port.thread, LIFEGUARD_SITE).affinity;
  if (allowed == 0) allowed = all_processors();
  if (!std::has_single_bit(allowed) && choose(2, LIFEGUARD_SITE) != 0) allowed &= allowed - 1;
  return std::countr_zero(allowed);
}
LIFEGUARD_LOGGED(int, __sched_cpucount, (std::size_t size, const cpu_set_t* processors)) {
  log_read(processors, size);
  return __sched_cpucount(size, processors);
}

LIFEGUARD_MODEL(int, pthread_setschedparam,
                (pthread_t thread, int policy, const sched_param* given)) {
  return set_scheduling(attributes_of(thread, LIFEGUARD_SITE), policy,
                        read_value(given).sched_priority);
}
LIFEGUARD_MODEL(int, pthread_setschedprio, (pthread_t thread, int priority)) {
  ThreadAttributes& kept = attributes_of(thread, LIFEGUARD_SITE);
  return set_scheduling(kept, kept.policy, priority);
}
LIFEGUARD_MODEL(int, pthread_getschedparam,
                (pthread_t thread, int* policy, sched_param* scheduling)) {
  const ThreadAttributes& kept = attributes_of(thread, LIFEGUARD_SITE);
  write_value(policy, kept.policy);
  write_value(scheduling, {kept.priority});
  return 0;
}
LIFEGUARD_MODEL(int, sched_setscheduler, (pid_t id, int policy, const sched_param* given)) {
  return with_errno(set_scheduling(attributes_of_id(id), policy, read_value(given).sched_priority));
}
LIFEGUARD_MODEL(int, sched_getscheduler, (pid_t id)) { return attributes_of_id(id).policy; }
LIFEGUARD_MODEL(int, sched_getparam, (pid_t id, sched_param* scheduling)) {
  write_value(scheduling, {attributes_of_id(id).priority});
  return 0;
}
// On Linux each thread has a nice value of its own.
LIFEGUARD_MODEL(int, setpriority, (int /*kind*/, pid_t id, int niceness)) {
  attributes_of_id(id).niceness = static_cast<std::int8_t>(std::clamp(niceness, -20, 19));
  return 0;
}
LIFEGUARD_MODEL(int, getpriority, (int /*kind*/, pid_t id)) {
  return attributes_of_id(id).niceness;
}
LIFEGUARD_MODEL(int, pthread_setconcurrency, ()) { return 0; }
LIFEGUARD_ALIAS(pthread_getconcurrency, pthread_setconcurrency);

LIFEGUARD_MODEL(int, pthread_getattr_np, (pthread_t handle, pthread_attr_t* attributes)) {
  const int thread = thread_number(handle, LIFEGUARD_SITE);
  const ThreadAttributes& kept = attributes_in(thread, LIFEGUARD_SITE);
  const std::size_t size = kept.stack_bytes == 0 ? limits::default_stack_bytes : kept.stack_bytes;
  const std::uintptr_t stack = kept.stack_address != 0
                                   ? kept.stack_address
                                   : layout::slot(thread) + layout::stack_top - size;
  const sched_param scheduling{kept.priority};
  pthread_attr_init(attributes);
  pthread_attr_setstack(attributes, pointer_to<void>(stack), size);
  pthread_attr_setdetachstate(attributes,
                              kept.detached ? PTHREAD_CREATE_DETACHED : PTHREAD_CREATE_JOINABLE);
  pthread_attr_setschedpolicy(attributes, kept.policy);
  pthread_attr_setschedparam(attributes, &scheduling);
  log_write(attributes, sizeof *attributes);
  return 0;
}

}  // namespace lifeguard::checker
