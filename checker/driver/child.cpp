#include "checker/driver/child.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "checker/base/pages.hpp"
#include "tools/report/json.hpp"

namespace lifeguard::checker {

SharedStatus& shared_status() {
  static SharedStatus* const shared = [] {
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) {
      shared_status().stop = shared_status().interrupted = true;
    };
    action.sa_flags = SA_ONSTACK | SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    return reserve_pages<SharedStatus>(1, Visibility::forked_too);
  }();
  return *shared;
}

report::Result with_verdict(report::Verdict verdict, std::string reason) {
  report::Result result;
  result.verdict = verdict;
  result.reason = std::move(reason);
  return result;
}

report::Result refused(std::string reason, Obstacle obstacle) {
  report::Result result = with_verdict(report::Verdict::unsupported, std::move(reason));
  result.over_limit = obstacle == Obstacle::limit;
  if (obstacle == Obstacle::store_order) shared_status().needs_every_order = true;
  return result;
}

std::string contents_of(int file, std::size_t limit) {
  std::string text(std::min<std::size_t>(lseek(file, 0, SEEK_END), limit), '\0');
  text.resize(std::max<ssize_t>(0, pread(file, text.data(), text.size(), 0)));
  return text;
}

CapturedOutput::CapturedOutput() : file_(memfd_create("output", 0)) {
  dup2(file_, STDOUT_FILENO);
  dup2(file_, STDERR_FILENO);
  setvbuf(stdout, nullptr, _IONBF, 0);
  setvbuf(stderr, nullptr, _IONBF, 0);
}

std::string CapturedOutput::text() const {
  constexpr std::size_t most_kept = 16384;
  return contents_of(file_, most_kept);
}

Child::Child(const std::function<report::Result()>& work)
    : channel_(memfd_create("result", MFD_CLOEXEC)), process_(fork()) {
  if (process_ < 0 || channel_ < 0) {
    throw std::system_error(errno, std::generic_category(),
                            "the checker could not start a process");
  }
  if (process_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  report::Result result;
  try {
    result = work();
  } catch (const std::exception& error) {
    result = with_verdict(report::Verdict::unsupported, error.what());
  }
  const std::string text = report::to_message(result);
  _exit(write(channel_, text.data(), text.size()) == std::ssize(text) ? 0 : 1);
}

Child::~Child() {
  if (process_ > 0) {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }
  close(channel_);
}

report::Result Child::wait() {
  int status = 0;
  waitpid(std::exchange(process_, 0), &status, 0);
  const std::string text = contents_of(channel_, SIZE_MAX);
  if (status == 0 && !text.empty()) return report::from_json(text);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
    return with_verdict(
        report::Verdict::unsupported,
        "the search passed its limit on processor time, which a rubric sets as cpu_seconds");
  return with_verdict(
      report::Verdict::unsupported,
      fmt::format("the checker's process ended early ({}): the program may have overwritten it, "
                  "or used up its memory",
                  WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                      : fmt::format("exit status {}", WEXITSTATUS(status))));
}

}  // namespace lifeguard::checker
