// Runs part of a job in a forked process, which may crash or be left in any state.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <functional>

#include "checker/machine/conclusion.hpp"
#include "checker/machine/junk.hpp"
#include "checker/port/features.hpp"
#include "tools/report/result.hpp"

namespace lifeguard::checker {

// What all of a job's processes share.
struct SharedStatus {
  std::atomic<bool> stop;         // The search is over.
  std::atomic<bool> interrupted;  // By the user.
  std::atomic<std::uint64_t> helpers_executions;
  std::atomic<bool> out_of_memory;
  std::atomic<bool> some_execution_ended;
  std::atomic<bool> had_distant_deadline;
  std::atomic<Features> can_tell;  // Of feature::of_start_up.
  std::atomic<bool> needs_every_order;
  // Of the last failure that was run again.
  std::atomic<std::uintptr_t> failing_address;
  JunkUse junk_use;
  std::array<JunkUse, 256> first_junk_uses;  // See Junk::first_uses. Empty ones end it.
};

// The first call must come before any fork, and installs the handlers for Ctrl-C.
SharedStatus& shared_status();

class Child {
 public:
  explicit Child(const std::function<report::Result()>& work);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  report::Result wait();

 private:
  int channel_;
  pid_t process_;
};

// All that has been written to an open file, up to a limit.
std::string contents_of(int file, std::size_t limit);

// Collects what the checked program prints, from now on.
class CapturedOutput {
 public:
  CapturedOutput();
  std::string text() const;

 private:
  int file_;
};

report::Result with_verdict(report::Verdict verdict, std::string reason = "");
report::Result refused(std::string reason, Obstacle obstacle);

}  // namespace lifeguard::checker
