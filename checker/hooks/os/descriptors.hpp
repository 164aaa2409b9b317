// The process's descriptors. None is a real one, apart from the three standard streams.
#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "checker/hooks/os/time.hpp"

namespace lifeguard::checker {

// What a descriptor refers to. It lives in the checked heap, so it is hashed and rolled back.
class OpenFile {
 public:
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  virtual ~OpenFile() = default;

  // Which of POLLIN, POLLOUT, POLLERR and POLLHUP hold now.
  virtual short events() const = 0;
  // Neither blocks: each answers a count, or minus an errno value. An offset of -1 is the position.
  virtual ssize_t read(char* bytes, std::size_t size, off_t offset) = 0;
  virtual ssize_t write(const char* bytes, std::size_t size, off_t offset) = 0;
  virtual void describe(struct stat& status) = 0;

  // A file on disk never blocks, and takes its own steps. The rest share the step of kernel().
  virtual bool is_on_disk() const { return false; }
  virtual off_t seek(off_t /*offset*/, int /*origin*/) { return -ESPIPE; }
  // Unlike a seek, it does not count as a look at the file.
  virtual void go_to_end() {}
  virtual std::size_t bytes_waiting() const { return 0; }
  // Whether a write of that size can be made although POLLOUT does not hold.
  virtual bool has_room_for(std::size_t /*size*/) const { return false; }
  // How long after the timers last ran it will become ready by itself; `never` if it will not.
  virtual std::uint64_t next_expiry() const { return never; }
  virtual std::uint64_t period() const { return 0; }
  virtual void let_pass(std::uint64_t /*time*/) {}
  // Gives up its flock().
  virtual void unlock() {}
  // A stream over it has been flushed or is closing.
  virtual void note_flush() {}
  // For epoll: another file has changed, or is closing.
  virtual void notice(const OpenFile& /*other*/, bool /*closes*/) {}

  const char* kind;
  int flags;  // O_NONBLOCK, O_APPEND and the access mode.
  int references = 0;

 protected:
  OpenFile(const char* of_kind, int with_flags) : kind(of_kind), flags(with_flags) {}
};

// Stands for the table and for every file that is not on disk.
const void* kernel();
void enter_kernel(std::uintptr_t site);

// Call after a step on kernel(). Takes over the file.
int add_descriptor(OpenFile* file, bool closes_on_exec);
// Null if it is not open. The first is a use, which races with closing the descriptor.
OpenFile* use_descriptor(int descriptor);
OpenFile* file_at(int descriptor);
// As the first, but sets errno.
OpenFile* use_or_fail(int descriptor);
// Most programs only print, and that needs no table.
bool is_plain_standard_stream(int descriptor);

// The file of a call that may block. If dup2() replaces its descriptor, the call goes on with it.
class FileInUse {
 public:
  FileInUse(int descriptor, std::uintptr_t site);
  FileInUse(const FileInUse&) = delete;
  FileInUse& operator=(const FileInUse&) = delete;
  ~FileInUse();

  // Null if the descriptor was not open.
  OpenFile* get() const { return file_; }
  // The first is for an await's test. The second is another use, which races with closing.
  bool is_closed() const;
  bool is_still_open() const;

 private:
  int descriptor_;
  OpenFile* file_ = nullptr;
  bool is_held_ = false;
};

// Call when a file may have become ready: releases to whoever sees that, and tells each epoll.
void announce_change(const OpenFile& file);
// Only the latter, for a change that the calling thread did not cause.
void notice_everywhere(const OpenFile& file);
// Call after a step on kernel(). Brings the timers up to the thread's time, or the thread up to
// theirs, and answers by how much the thread was behind.
std::uint64_t run_timers();
std::uint64_t time_since_timers_ran();
bool has_set_a_timer();

// Waits for kernel() until is_ready() holds or the deadline passes, while the timer that
// next_expiry() names keeps running. Answers 0, EAGAIN, ETIMEDOUT or EINTR.
template <class IsReady, class NextExpiry>
int wait_in_kernel(Await wait, const IsReady& is_ready, const NextExpiry& next_expiry) {
  const bool is_timed = (wait.flags & flag::timed) != 0;
  const bool only_looks = (wait.flags & flag::attempt) != 0 && !is_timed;
  for (;;) {
    const std::uint64_t expiry = next_expiry();
    const std::uint64_t until_expiry =
        expiry == never ? never : expiry - std::min(expiry, time_since_timers_ran());
    // A mere look may come late enough to see a timer that is about to expire.
    const bool expires_first =
        only_looks ? until_expiry == 0 || (until_expiry < one_second && choose(2, wait.site) != 0)
                   : expiry != never && (!is_timed || until_expiry <= wait.deadline);
    Await round = wait;
    if (expires_first)
      round = {wait.call, wait.state, wait.site, wait.flags | flag::timed | flag::relative,
               until_expiry};
    const int error =
        await(round, [&] { return is_ready() || (!only_looks && next_expiry() != expiry); });
    if (error == EINTR) return error;
    const bool expired = error == ETIMEDOUT && expires_first;
    const std::uint64_t waited =
        (has_set_a_timer() ? run_timers() : 0) + (expired ? until_expiry : 0);
    if (is_ready()) return 0;
    if (error != 0 && !expired) return error;
    wait.deadline -= std::min(wait.deadline, waited);
  }
}

// Each answers as the system call does. None logs the caller's bytes.
ssize_t read_descriptor(int descriptor, void* bytes, std::size_t size, off_t offset,
                        std::uintptr_t site);
ssize_t write_descriptor(int descriptor, const void* bytes, std::size_t size, off_t offset,
                         std::uintptr_t site);
off_t seek_descriptor(int descriptor, off_t offset, int origin, std::uintptr_t site);
int close_descriptor(int descriptor, std::uintptr_t site);
int replace_descriptor(int descriptor, int copy, std::uintptr_t site);

// Whether the program has ever closed or replaced this one of the three standard descriptors.
bool is_redirected(int descriptor);

// False for a file that the program only ever writes to, while other threads run.
bool order_of_writes_matters(int descriptor);

}  // namespace lifeguard::checker
