// Waiting for several descriptors: poll, select and epoll.
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include <algorithm>
#include <span>
#include <vector>

#include "checker/hooks/os/descriptors.hpp"
#include "checker/hooks/threads/interruptions.hpp"

namespace lifeguard::checker {
namespace {

constexpr unsigned always_reported = POLLERR | POLLHUP;

Deadline after_milliseconds(int milliseconds) {
  return milliseconds < 0 ? Deadline() : deadline_after(milliseconds * (one_second / 1000));
}

Await wait_named(const char* call, Deadline deadline, const void* mask, std::uintptr_t site) {
  if (mask != nullptr)
    refuse(
        "the program gives a signal mask to ppoll, pselect or epoll_pwait, which is not modelled");
  const bool only_looks = deadline.flags != 0 && deadline.time == 0;
  if (!only_looks) allow_early_signal(site);
  return {call, kernel(), site,
          flag::cancellable | flag::interruptible | (only_looks ? flag::attempt : deadline.flags),
          deadline.time};
}

short events_of(const pollfd& wanted) {
  if (wanted.fd < 0) return 0;
  const OpenFile* file = file_at(wanted.fd);
  return static_cast<short>(file == nullptr ? POLLNVAL
                                            : file->events() & (wanted.events | always_reported));
}

// Fills in revents, and answers how many have any.
int wait_for_any(std::span<pollfd> watched, const Await& wait) {
  // With nothing to watch it is a sleep, which needs no kernel.
  if (watched.empty()) {
    const std::uint64_t length = (wait.flags & flag::attempt) != 0 ? wait.deadline : never;
    return with_errno(static_cast<int>(
        ask(step::sleep, {.flags = (wait.flags & ~flag::attempt) | flag::timed | flag::relative,
                          .site = wait.site,
                          .deadline = length})));
  }
  for (const pollfd& each : watched) use_descriptor(each.fd);
  const int error = wait_in_kernel(
      wait, [&] { return std::ranges::any_of(watched, events_of); },
      [&] {
        std::uint64_t first = never;
        for (const pollfd& each : watched) {
          if (const OpenFile* file = file_at(each.fd)) first = std::min(first, file->next_expiry());
        }
        return first;
      });
  if (error == EINTR) return fail_with(EINTR);
  int ready = 0;
  for (pollfd& each : watched) {
    each.revents = events_of(each);
    if (each.revents == 0) continue;
    ++ready;
    acquire(file_at(each.fd));
  }
  describe(Action::note, formatted("%s finds %d ready", wait.call, ready));
  return ready;
}

int poll_logged(pollfd* files, nfds_t count, const Await& wait) {
  for (const pollfd& each : std::span(files, count)) {
    if (read_value(&each.fd) >= 0) read_value(&each.events);
  }
  const int ready = wait_for_any({files, count}, wait);
  for (const pollfd& each : std::span(files, count)) log_write(&each.revents, sizeof each.revents);
  return ready;
}

int select_among(int count, std::array<fd_set*, 3> sets, const Await& wait) {
  constexpr std::array<short, 3> meanings{POLLIN, POLLOUT, POLLPRI};
  const std::size_t set_bytes = (count + NFDBITS - 1) / NFDBITS * sizeof(fd_mask);
  std::vector<pollfd> watched;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    if (sets[set] == nullptr) continue;
    log_read(sets[set], set_bytes);
    use_data(sets[set], set_bytes, sizeof(int));
    for (int descriptor = 0; descriptor < count; ++descriptor) {
      if (FD_ISSET(descriptor, sets[set])) watched.push_back({descriptor, meanings[set], 0});
    }
  }
  if (wait_for_any(watched, wait) < 0) return -1;
  int ready = 0;
  for (const pollfd& each : watched) {
    if (each.revents == POLLNVAL) return fail_with(EBADF);
    const bool is_ready = each.revents != 0 && each.events != POLLPRI;
    fd_set* set = sets[std::ranges::find(meanings, each.events) - meanings.begin()];
    if (!is_ready) FD_CLR(each.fd, set);
    log_write(set, set_bytes);
    ready += is_ready ? 1 : 0;
  }
  return ready;
}

class Epoll final : public OpenFile {
 public:
  Epoll() : OpenFile("epoll", O_RDWR) {}

  short events() const override {
    return std::ranges::any_of(interests_, &Interest::reportable) ? POLLIN : 0;
  }
  ssize_t read(char* /*bytes*/, std::size_t /*size*/, off_t /*offset*/) override { return -EINVAL; }
  ssize_t write(const char* /*bytes*/, std::size_t /*size*/, off_t /*offset*/) override {
    return -EINVAL;
  }
  void describe(struct stat& status) override { status.st_mode = 0600; }

  std::uint64_t next_expiry() const override {
    std::uint64_t first = never;
    for (const Interest& interest : interests_)
      first = std::min(first, interest.file->next_expiry());
    return first;
  }

  void notice(const OpenFile& other, bool closes) override {
    if (closes)
      std::erase_if(interests_, [&](const Interest& interest) { return interest.file == &other; });
    for (Interest& interest : interests_) interest.has_edge |= interest.file == &other;
  }

  // Answers an errno value.
  int control(int operation, int descriptor, const OpenFile& file, const epoll_event& wanted) {
    const auto known = std::ranges::find_if(interests_, [&](const Interest& each) {
      return each.descriptor == descriptor && each.file == &file;
    });
    if ((known != interests_.end()) == (operation == EPOLL_CTL_ADD))
      return operation == EPOLL_CTL_ADD ? EEXIST : ENOENT;
    const Interest interest{descriptor, &file, wanted.events | always_reported, wanted.data.u64};
    if (operation == EPOLL_CTL_ADD) interests_.push_back(interest);
    if (operation == EPOLL_CTL_MOD) *known = interest;
    if (operation == EPOLL_CTL_DEL) interests_.erase(known);
    announce_change(*this);
    return 0;
  }

  int collect(std::span<epoll_event> reports) {
    acquire(this);
    std::size_t count = 0;
    auto next = interests_.begin();
    for (; next != interests_.end() && count < reports.size(); ++next) {
      if (next->reportable() == 0) continue;
      acquire(next->file);
      write_value(&reports[count++], {next->reportable(), {.u64 = next->data}});
      next->has_edge = (next->events & EPOLLET) == 0;
      if ((next->events & EPOLLONESHOT) != 0) next->events = 0;
    }
    // Those that found no room come first next time.
    std::rotate(interests_.begin(), next, interests_.end());
    return static_cast<int>(count);
  }

 private:
  struct Interest {
    int descriptor;
    const OpenFile* file;
    std::uint32_t events;
    std::uint64_t data;
    bool has_edge = true;  // Always, unless it is edge-triggered.

    std::uint32_t reportable() const { return has_edge ? file->events() & events : 0; }
  };

  std::vector<Interest> interests_;
};

Epoll* epoll_at(int descriptor) { return dynamic_cast<Epoll*>(file_at(descriptor)); }

}  // namespace

LIFEGUARD_MODEL(int, poll, (pollfd * files, nfds_t count, int milliseconds)) {
  return poll_logged(
      files, count,
      wait_named("poll()", after_milliseconds(milliseconds), nullptr, LIFEGUARD_SITE));
}

LIFEGUARD_MODEL(int, ppoll,
                (pollfd * files, nfds_t count, const timespec* length, const void* mask)) {
  return poll_logged(
      files, count,
      wait_named("ppoll()", length == nullptr ? Deadline() : deadline_after(read_value(length)),
                 mask, LIFEGUARD_SITE));
}

LIFEGUARD_MODEL(int, select,
                (int count, fd_set* readable, fd_set* writable, fd_set* urgent, timeval* length)) {
  const Deadline deadline =
      length == nullptr
          ? Deadline()
          : deadline_after(read_value(length).tv_sec * one_second + length->tv_usec * 1000);
  const Value start = ask(service::time_slept);
  const int ready = select_among(count, {readable, writable, urgent},
                                 wait_named("select()", deadline, nullptr, LIFEGUARD_SITE));
  // Linux leaves the time that is left.
  const auto waited = static_cast<std::uint64_t>(std::max(ask(service::time_slept), start) - start);
  const timespec left =
      as_timespec(ready == 0 ? 0 : deadline.time - std::min(deadline.time, waited));
  write_value(length, {left.tv_sec, left.tv_nsec / 1000});
  return ready;
}

LIFEGUARD_MODEL(int, pselect,
                (int count, fd_set* readable, fd_set* writable, fd_set* urgent,
                 const timespec* length, const void* mask)) {
  const Deadline deadline = length == nullptr ? Deadline() : deadline_after(read_value(length));
  return select_among(count, {readable, writable, urgent},
                      wait_named("pselect()", deadline, mask, LIFEGUARD_SITE));
}

LIFEGUARD_MODEL(int, epoll_create1, (int flags)) {
  enter_kernel(LIFEGUARD_SITE);
  return add_descriptor(new Epoll, (flags & EPOLL_CLOEXEC) != 0);
}
LIFEGUARD_MODEL(int, epoll_create, (int size)) {
  return size <= 0 ? fail_with(EINVAL) : model_epoll_create1(0);
}

LIFEGUARD_MODEL(int, epoll_ctl, (int set, int operation, int descriptor, epoll_event* wanted)) {
  enter_kernel(LIFEGUARD_SITE);
  const OpenFile* file = use_descriptor(descriptor);
  if (use_descriptor(set) == nullptr || file == nullptr) return fail_with(EBADF);
  if (epoll_at(set) == nullptr || set == descriptor) return fail_with(EINVAL);
  if (file->is_on_disk()) return fail_with(EPERM);
  // The events come first, and are used whatever the union after them holds.
  if (operation != EPOLL_CTL_DEL) read_value(pointer_to<const std::uint32_t>(address_of(wanted)));
  return with_errno(
      epoll_at(set)->control(operation, descriptor, *file,
                             operation == EPOLL_CTL_DEL ? epoll_event() : read_value(wanted)));
}

LIFEGUARD_MODEL(int, epoll_pwait,
                (int set, epoll_event* reports, int room, int milliseconds, const void* mask)) {
  const FileInUse used(set, LIFEGUARD_SITE);
  if (used.get() == nullptr) return fail_with(EBADF);
  auto* file = dynamic_cast<Epoll*>(used.get());
  if (file == nullptr || room <= 0) return fail_with(EINVAL);
  const int error = wait_in_kernel(
      wait_named("epoll_wait()", after_milliseconds(milliseconds), mask, LIFEGUARD_SITE),
      [&] { return used.is_closed() || file->events() != 0; },
      [&] { return used.is_closed() ? never : file->next_expiry(); });
  if (error == EINTR || !used.is_still_open()) return fail_with(error == EINTR ? EINTR : EBADF);
  const int count = file->collect({reports, static_cast<std::size_t>(room)});
  describe(Action::note, formatted("epoll_wait() finds %d ready", count));
  return count;
}
LIFEGUARD_MODEL(int, epoll_wait, (int set, epoll_event* reports, int room, int milliseconds)) {
  return model_epoll_pwait(set, reports, room, milliseconds, nullptr);
}

}  // namespace lifeguard::checker
