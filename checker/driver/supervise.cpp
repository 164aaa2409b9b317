// The first process never runs the program. It forks a fresh copy for each part of the job.
#include <fcntl.h>
#include <stdio_ext.h>
#include <sys/resource.h>
#include <unistd.h>

#include "checker/driver/child.hpp"
#include "checker/driver/coverage.hpp"
#include "checker/driver/job_json.hpp"
#include "checker/driver/job_server.hpp"
#include "checker/driver/look_alikes.hpp"
#include "checker/driver/order_search.hpp"
#include "checker/driver/progress.hpp"
#include "checker/driver/session.hpp"
#include "checker/hooks/judged_output.hpp"
#include "checker/hooks/program.hpp"
#include "checker/machine/frame_shape.hpp"
#include "tools/report/json.hpp"

namespace lifeguard::checker {
namespace {

void silence_program() {
  ProgressLine::terminal = dup(STDERR_FILENO);
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int file : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, file);
  // A thread may be abandoned in the middle of printing.
  for (FILE* stream : {stdin, stdout, stderr}) __fsetlocking(stream, FSETLOCKING_BYCALLER);
  static std::array<char, BUFSIZ> buffer;
  setvbuf(stderr, buffer.data(), _IOFBF, buffer.size());
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
}

report::Result search_one_start_up(Session& session) {
  const bool once = !session.job.replay.empty() || session.job.strategy == Strategy::follow;
  for (std::uint64_t dismissed = 0;;) {
    report::Result result =
        Child([&] { return once ? run_once(session) : explore(session); }).wait();
    if (shared_status().needs_every_order.exchange(false) && !result.failure) {
      session.job.reductions.try_every_order();
    } else if (!dismiss_look_alike(session, result, session.job.explain && !once)) {
      result.executions += dismissed;
      return result;
    } else if (!once && !parse_token(result.replay).value().schedule.empty()) {
      dismissed += result.executions;
    }
    shared_status().stop = shared_status().interrupted.load();
    shared_status().some_execution_ended = false;
  }
}

// These are the program's own judgements.
bool may_be_time_limit(const report::Failure& failure) {
  constexpr std::array kinds{FailureKind::assertion, FailureKind::abort, FailureKind::terminate,
                             FailureKind::exit_status};
  return failure.kind == "wrong-output" || std::ranges::any_of(kinds, [&](FailureKind kind) {
           return failure.kind == Failure{kind}.name();
         });
}

bool is_proof(const report::Result& result) { return !result.failure && result.shard_complete; }

// Where in its second the clock starts, and which way the heap grows, are the search's first
// choices, if the program can tell.
report::Result search_each_start_up(Session& session) {
  report::Result result = search_one_start_up(session);
  std::vector<Features> left{feature::early_in_second, feature::descending_heap,
                             feature::of_start_up};
  const auto matters = [](Features start_up) {
    return (start_up & ~shared_status().can_tell) == 0;
  };
  while (is_proof(result)) {
    const auto next = std::ranges::find_if(left, matters);
    if (next == left.end()) break;
    shared_status().stop = shared_status().interrupted.load();
    session.first_features |= *next;
    report::Result earlier = std::exchange(result, search_one_start_up(session));
    session.first_features &= ~*next;
    left.erase(next);
    result.executions += earlier.executions;
    result.states += earlier.states;
    result.search_seconds = std::max(result.search_seconds, earlier.search_seconds);
    result.outcomes.merge(earlier.outcomes);
  }
  return result;
}

report::Result do_job(Session session) try {
  const Job& job = session.job;
  if (job.coverage) plant_breakpoints();
  if (job.replay.empty() && job.strategy == Strategy::graph) {
    return Child([&] { return export_graph(session); }).wait();
  }
  if (job.replay.empty()) {
    report::Result result = find_failures(session);
    if (job.weakens_orders && result.verdict == report::Verdict::verified)
      result.weaker_orders = find_weaker_orders(session);
    return result;
  }
  session.racy_accesses = parse_token(job.replay).value_or(Token()).racy_accesses;
  report::Result result = search(session);
  if (!result.failure) result = check_evidence(session, std::move(result));
  result = told(session, std::move(result));
  if (job.debugs && result.failure) run_for_debugger(session, result);
  return result;
} catch (const std::runtime_error& error) {
  return with_verdict(report::Verdict::error, error.what());
}

int supervise(const CheckedProgram& program) {
  const char* job_path = std::getenv("LIFEGUARD_JOB");
  if (job_path == nullptr) {
    std::fputs("This program is built for Lifeguard's checker: start it with `lifeguard run`.\n",
               stderr);
    return 2;
  }
  const Job job = job_from_json(contents_of(open(job_path, O_RDONLY), SIZE_MAX));
  shared_status();
  port.rules = job;
  silence_program();
  judge_output_by(job.output);

  const auto start = std::chrono::steady_clock::now();
  report::Result result = do_job({program, job});
  if (result.search_seconds == 0) {
    result.search_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  result.coverage = coverage();
  result.seed = job.seed;
  result.spurious = job.spurious;
  result.horizon_seconds = shared_status().had_distant_deadline ? job.horizon_seconds : 0;
  result.fair_clock = job.fair_clock;
  result.memory_model = memory_model_names.at(static_cast<std::size_t>(job.memory_model));
  result.faults = job.faults;
  result.shard = job.shard;
  result.shards = job.shards;
  result.interrupted =
      shared_status().interrupted && result.verdict == report::Verdict::no_bug_found;
  const std::string text = report::to_message(result);
  const int file = open(job.result_path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  return write(file, text.data(), text.size()) == std::ssize(text) ? 0 : 2;
}

}  // namespace

// A proof with limited delays is only the first half of one.
report::Result search(Session& session) {
  report::Result limited = search_each_start_up(session);
  const bool watches_clock = (shared_status().can_tell & feature::early_in_second) != 0;
  if (!is_proof(limited) || !watches_clock || !session.job.limits_delays ||
      session.job.fair_clock || !session.job.replay.empty())
    return limited;
  shared_status().stop = shared_status().interrupted.load();
  session.first_features |= feature::long_delays;
  report::Result unlimited = search_each_start_up(session);
  session.first_features &= ~feature::long_delays;
  if (unlimited.failure ? !may_be_time_limit(*unlimited.failure) : unlimited.shard_complete)
    return unlimited;
  shared_status().some_execution_ended = true;
  limited.verdict = report::Verdict::no_bug_found;
  limited.shard_complete = false;
  limited.reason = unlimited.failure ? "it fails only if a thread is held up for a long time, as "
                                       "when a test limits the time that it takes"
                                     : "every schedule was covered, except those in which a thread "
                                       "is held up for a long time";
  return limited;
}

report::Result told(const Session& session, report::Result result) {
  if (session.job.explain && !result.replay.empty()) {
    report::Result story = Child([&] { return narrate(session, result); }).wait();
    // A bug stays a bug even if telling it fails.
    if (story.trace || story.reason == nondeterminism) {
      result = std::move(story);
    } else {
      result.reason = "the schedule cannot be shown: " + story.reason;
    }
  }
  if (!result.failure) result.replay.clear();
  return result;
}

// Takes the place of libc's, which would call main().
extern "C" [[gnu::visibility("default")]] int __libc_start_main(int (*main)(int, char**, char**),
                                                                int count, char** arguments) {
  const CheckedProgram program = hook_program(main, count, arguments);
  share_frame_shapes();
  if (const char* folder = std::getenv(job_server::variable)) serve_jobs(folder);
  _exit(supervise(program));
}

}  // namespace lifeguard::checker
