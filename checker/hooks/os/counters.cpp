// eventfd and timerfd: descriptors that hold a count.
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include <cstring>
#include <utility>

#include "checker/hooks/os/descriptors.hpp"

namespace lifeguard::checker {
namespace {

class Counter : public OpenFile {
 public:
  Counter(const char* of_kind, int with_flags, std::uint64_t count)
      : OpenFile(of_kind, O_RDWR | (with_flags & O_NONBLOCK)),
        count_(count),
        gives_one_((with_flags & EFD_SEMAPHORE) != 0) {}

  short events() const override {
    return static_cast<short>((count_ != 0 ? POLLIN : 0) | (count_ < most ? POLLOUT : 0));
  }

  ssize_t read(char* bytes, std::size_t size, off_t /*offset*/) override {
    if (size < sizeof count_) return -EINVAL;
    acquire(this);
    const std::uint64_t taken = gives_one_ ? 1 : count_;
    count_ -= taken;
    std::memcpy(bytes, &taken, sizeof taken);
    return sizeof taken;
  }

  ssize_t write(const char* bytes, std::size_t size, off_t /*offset*/) override {
    std::uint64_t added = 0;
    if (size < sizeof added) return -EINVAL;
    use_data(bytes, sizeof added, sizeof(int));
    std::memcpy(&added, bytes, sizeof added);
    if (added > most - count_) return added > most ? -EINVAL : -EAGAIN;
    count_ += added;
    announce_change(*this);
    return sizeof added;
  }

  void describe(struct stat& status) override { status.st_mode = 0600; }

 protected:
  static constexpr std::uint64_t most = UINT64_MAX - 1;

  std::uint64_t count_;

 private:
  bool gives_one_;
};

class Timer final : public Counter {
 public:
  Timer(clockid_t of_clock, int with_flags)
      : Counter("timerfd", with_flags & O_NONBLOCK, 0), clock(of_clock) {}

  short events() const override { return count_ != 0 ? POLLIN : 0; }
  ssize_t write(const char* /*bytes*/, std::size_t /*size*/, off_t /*offset*/) override {
    return -EINVAL;
  }
  std::uint64_t next_expiry() const override { return count_ == 0 ? due_ : never; }
  std::uint64_t period() const override { return due_ == never ? 0 : interval_; }

  void let_pass(std::uint64_t time) override {
    if (due_ == never) return;
    if (time >= due_) {
      const std::uint64_t expirations = interval_ == 0 ? 1 : 1 + (time - due_) / interval_;
      count_ += expirations;
      due_ += expirations * interval_;
      notice_everywhere(*this);
    }
    due_ = due_ > time ? due_ - time : never;
  }

  itimerspec setting() const {
    return {as_timespec(interval_), as_timespec(due_ == never ? 0 : due_)};
  }

  void set(std::uint64_t due, std::uint64_t interval) {
    count_ = 0;
    due_ = due;
    interval_ = interval;
    release(this);
  }

  const clockid_t clock;

 private:
  std::uint64_t due_ = never;  // The time left, which repeats where a time of day would not.
  std::uint64_t interval_ = 0;
};

}  // namespace

LIFEGUARD_MODEL(int, eventfd, (unsigned count, int flags)) {
  enter_kernel(LIFEGUARD_SITE);
  return add_descriptor(new Counter("eventfd", flags, count), (flags & EFD_CLOEXEC) != 0);
}

LIFEGUARD_MODEL(int, eventfd_read, (int descriptor, eventfd_t* count)) {
  eventfd_t taken = 0;
  if (read_descriptor(descriptor, &taken, sizeof taken, -1, LIFEGUARD_SITE) < 0) return -1;
  write_value(count, taken);
  return 0;
}

LIFEGUARD_MODEL(int, eventfd_write, (int descriptor, eventfd_t count)) {
  return write_descriptor(descriptor, &count, sizeof count, -1, LIFEGUARD_SITE) < 0 ? -1 : 0;
}

LIFEGUARD_MODEL(int, timerfd_create, (clockid_t clock, int flags)) {
  enter_kernel(LIFEGUARD_SITE);
  return add_descriptor(new Timer(clock, flags), (flags & TFD_CLOEXEC) != 0);
}

LIFEGUARD_MODEL(int, timerfd_gettime, (int descriptor, itimerspec* setting)) {
  enter_kernel(LIFEGUARD_SITE);
  const auto* timer = dynamic_cast<Timer*>(use_descriptor(descriptor));
  if (timer == nullptr) return fail_with(EINVAL);
  if (has_set_a_timer()) run_timers();
  write_value(setting, timer->setting());
  return 0;
}

LIFEGUARD_MODEL(int, timerfd_settime,
                (int descriptor, int flags, const itimerspec* given, itimerspec* old)) {
  const itimerspec wanted = read_value(given);
  const bool stops = wanted.it_value.tv_sec == 0 && wanted.it_value.tv_nsec == 0;
  enter_kernel(LIFEGUARD_SITE);
  auto* timer = dynamic_cast<Timer*>(use_descriptor(descriptor));
  if (timer == nullptr) return fail_with(EINVAL);
  const bool is_absolute = (flags & TFD_TIMER_ABSTIME) != 0;
  const Deadline first =
      is_absolute ? deadline_of(timer->clock, wanted.it_value) : deadline_after(wanted.it_value);
  const Deadline interval = deadline_after(wanted.it_interval);
  if (first.error != 0 || interval.error != 0) return fail_with(EINVAL);
  if (!stops || has_set_a_timer()) run_timers();
  write_value(old, timer->setting());
  timer->set(stops ? never : first.time - (is_absolute ? std::min(first.time, time_now()) : 0),
             interval.time);
  return 0;
}

}  // namespace lifeguard::checker
