#include "tools/support/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <fstream>
#include <mutex>
#include <sstream>
#include <thread>
#include <utility>

#include "tools/support/errors.hpp"

namespace lifeguard::support {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double seconds_to_finish_after_interrupt = 5;

std::atomic<int> running_children = 0;
std::atomic<bool> interrupt_seen = false;
int interrupt_event = -1;  // Readable from the first interrupt on.

void on_interrupt(int signal) {
  if (running_children == 0 && !interrupt_seen) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return;
  }
  interrupt_seen = true;
  eventfd_write(interrupt_event, 1);
}

struct InterruptScope {
  InterruptScope() {
    static std::once_flag installed;
    std::call_once(installed, [] {
      interrupt_event = eventfd(0, EFD_CLOEXEC);
      std::signal(SIGINT, on_interrupt);
      std::signal(SIGTERM, on_interrupt);
    });
    ++running_children;
  }
  ~InterruptScope() { --running_children; }
};

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) {
      throw std::system_error(errno, std::generic_category(), "pipe");
    }
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close(reader());
    close_writer();
  }

  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }
  void close_writer() {
    if (writer() >= 0) close(std::exchange(ends_[1], -1));
  }

 private:
  std::array<int, 2> ends_{};
};

struct ChildPipes {
  Pipe output;
  Pipe errors;
  Pipe lifeline;  // Closes when this process dies.
};

std::vector<std::string> environment_for(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!command.environment.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : command.environment) {
    entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

// PR_SET_PDEATHSIG reaches only the child itself. For its descendants, the kernel is asked to send
// SIGKILL, in place of SIGIO, to the whole group when the lifeline's other end closes.
void die_with_parent(int lifeline) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fcntl(lifeline, F_SETFD, 0);
  fcntl(lifeline, F_SETOWN, -getpid());
  fcntl(lifeline, F_SETSIG, SIGKILL);
  fcntl(lifeline, F_SETFL, O_ASYNC);
}

// Runs between clone and exec, so it must not allocate.
void prepare_child(const Command& command, const ChildPipes& pipes) {
  die_with_parent(pipes.lifeline.reader());
  std::signal(SIGTTOU, SIG_IGN);  // Its group is in the terminal's background.
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(pipes.output.writer(), STDOUT_FILENO);
  if (command.capture_errors) dup2(pipes.errors.writer(), STDERR_FILENO);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
#ifndef __SANITIZE_ADDRESS__  // The child may be this program, whose shadow memory takes terabytes.
  if (const rlim_t bytes = command.limits.memory_megabytes << 20; bytes != 0) {
    const rlimit memory{bytes, bytes};
    setrlimit(RLIMIT_AS, &memory);
  }
#endif
  if (const rlim_t seconds = command.limits.cpu_seconds; seconds != 0) {
    const rlimit cpu{seconds, seconds + 1};
    setrlimit(RLIMIT_CPU, &cpu);
  }
  if (command.fixed_addresses) personality(ADDR_NO_RANDOMIZE);
}

// What a new process needs until it calls exec.
struct Launch {
  const Command& command;
  const ChildPipes& pipes;
  std::vector<char*> argv;
  std::vector<char*> envp;
  int failure = 0;  // An errno.
};

int become_command(void* given) {
  auto& [command, pipes, argv, envp, failure] = *static_cast<Launch*>(given);
  prepare_child(command, pipes);
  if (command.directory.empty() || chdir(command.directory.c_str()) == 0)
    execvpe(argv[0], argv.data(), envp.data());
  failure = errno;
  _exit(EXIT_FAILURE);
}

// As in posix_spawn, the child borrows this process's memory until it calls exec. To copy that
// takes longer than many a search.
pid_t start_child(const Command& command, ChildPipes& pipes) {
  const auto environment = environment_for(command);
  Launch launch{command, pipes, c_strings(command.arguments), c_strings(environment)};
  // For a script, execvpe copies the arguments' pointers to the stack.
  std::vector<std::max_align_t> stack(2048 + launch.argv.size());
  const pid_t child =
      clone(become_command, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK | SIGCHLD, &launch);
  const int cause = child < 0 ? errno : launch.failure;
  for (Pipe* pipe : {&pipes.output, &pipes.errors}) pipe->close_writer();
  if (cause == 0) return child;
  if (child > 0) waitpid(child, nullptr, 0);
  throw UserError(
      fmt::format("cannot run {}: {}", launch.argv[0], std::generic_category().message(cause)));
}

// Returns whether there was anything to read.
bool collect(pollfd& stream, std::string& text, std::size_t limit) {
  if (stream.revents == 0) return false;
  std::array<char, 1 << 16> buffer;
  const ssize_t count = read(stream.fd, buffer.data(), buffer.size());
  if (count <= 0) {
    stream.fd = -1;
    return false;
  }
  text.append(buffer.data(), std::min<std::size_t>(count, limit - text.size()));
  return text.size() < limit;
}

// The state and the process group, from the folder of a process or a thread in /proc.
std::pair<char, pid_t> status_in(const std::filesystem::path& folder) {
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::pair<char, pid_t> status;
  pid_t parent = 0;
  fields >> status.first >> parent >> status.second;
  return status;
}

// Whether some thread of the group is running, or waits only for a processor or a disk.
bool is_busy(pid_t group) {
  using Entries = std::filesystem::directory_iterator;
  std::error_code gone;
  for (Entries process("/proc", gone); process != Entries(); process.increment(gone)) {
    if (status_in(*process).second != group) continue;
    for (Entries thread(process->path() / "task", gone); thread != Entries();
         thread.increment(gone)) {
      if (const char state = status_in(*thread).first; state == 'R' || state == 'D') return true;
    }
  }
  return false;
}

// Gathers output until the child has ended, and ends it if its time runs out.
Completion supervise(pid_t child, const Command& command, const ChildPipes& pipes) {
  Pipe ended;
  const std::jthread watcher([&] {
    siginfo_t ignored;  // The child stays a zombie, so that its group's id is not reused.
    TEMP_FAILURE_RETRY(waitid(P_PID, child, &ignored, WEXITED | WNOWAIT));
    ended.close_writer();
  });
  std::array<pollfd, 4> watched{{{pipes.output.reader(), POLLIN, 0},
                                 {pipes.errors.reader(), POLLIN, 0},
                                 {interrupt_event, POLLIN, 0},
                                 {ended.reader(), POLLIN, 0}}};
  auto& [output, errors, interrupt, end] = watched;
  const auto start = Clock::now();
  double deadline = command.limits.wall_seconds;
  for (Completion completion;;) {
    const double milliseconds_left = std::clamp((deadline - completion.seconds) * 1e3, 1., 1e3);
    const int ready = poll(watched.data(), watched.size(),
                           deadline > 0 ? static_cast<int>(milliseconds_left) : -1);
    completion.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    if (ready < 0) continue;
    const bool counts_blocking = deadline > 0 && command.limits.cpu_seconds != 0 && !interrupt_seen;
    if (counts_blocking && (ready == 0 || completion.seconds >= deadline) && is_busy(child))
      deadline = completion.seconds + command.limits.wall_seconds;
    const bool more_output = collect(output, completion.output, command.output_limit);
    const bool more_errors = collect(errors, completion.errors, command.output_limit);
    if (end.revents != 0) {
      kill(-child, SIGKILL);
      if (!more_output && !more_errors) return completion;
    } else if (interrupt.revents != 0) {
      interrupt.fd = -1;
      kill(-child, SIGINT);
      deadline = completion.seconds + seconds_to_finish_after_interrupt;
    } else if (deadline > 0 && completion.seconds >= deadline) {
      completion.timed_out = !interrupt_seen;
      kill(-child, SIGKILL);
      kill(child, SIGKILL);  // In case it has left its group.
    }
  }
}

}  // namespace

Completion run_process(const Command& command) {
  const InterruptScope scope;
  if (interrupted()) throw Interrupted();
  ChildPipes pipes;
  const pid_t child = start_child(command, pipes);
  Completion completion = supervise(child, command, pipes);
  int status = 0;
  waitpid(child, &status, 0);
  completion.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  completion.timed_out &= completion.signal == SIGKILL;  // It may have ended just in time.
  completion.exit_code = WIFSIGNALED(status) ? 128 + completion.signal : WEXITSTATUS(status);
  return completion;
}

bool interrupted() { return interrupt_seen; }

int available_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void in_parallel(std::size_t count, int jobs, const std::function<void(std::size_t)>& task) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        task(index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(count, jobs)) helpers.emplace_back(work);
    work();
  }
  for (const auto& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace lifeguard::support
