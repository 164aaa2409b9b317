// Runs the portfolio of searches, forks when that takes long, and says what came of it.
#include <fmt/core.h>
#include <unistd.h>

#include <list>
#include <utility>

#include "checker/driver/child.hpp"
#include "checker/driver/progress.hpp"
#include "checker/driver/session.hpp"
#include "checker/search/portfolio.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::checker {
namespace {

using Progress = ExhaustiveSearch::Progress;
using Time = std::chrono::steady_clock;

constexpr std::uint64_t steps_before_forking = 80'000;
// With no budget at all, a search that cannot finish stops after this many executions.
constexpr std::uint64_t unbudgeted_executions = 100'000;

// A program without any gets to its end while booting.
bool has_choices(Machine& machine) { return machine.execution().conclusion.exits() == 0; }

class Explorer {
 public:
  Explorer(Machine& machine, const Session& session, const Job& job)
      : machine_(machine),
        execution_(machine.execution()),
        session_(session),
        job_(job),
        // An execution budget promises the same result on any machine.
        workers_(job.executions != 0 || job.keep_going || job.strategy >= Strategy::uncached
                     ? 1
                     : job.jobs),
        campaign_(machine, {session.deadline(), job.executions == 0 ? UINT64_MAX : job.executions,
                            &shared_status().stop, session.most_steps}),
        plan_{.reduces = execution_.model.reductions.partial_order,
              .caches = execution_.model.reductions.state_caching,
              .shard = job.shard - 1,
              .shards = job.shards},
        portfolio_(campaign_,
                   {.samples = job.strategy == Strategy::sample ||
                               (job.strategy == Strategy::automatic && has_choices(machine)),
                    .proves = job.strategy != Strategy::sample,
                    .counts_outcomes = job.keep_going,
                    .is_repeatable = job.executions != 0,
                    .seed = job.seed,
                    .cache_bytes = job.memory_megabytes << 20,
                    .will_fork = workers_ > 1,
                    .proof = plan_}) {
    campaign_.keep_going = job.keep_going;
    portfolio_.sampler().cuts_off = job.samples_prefixes;
    campaign_.is_known = [this] { return session_.knows_failure_of(machine_); };
    // Counts of outcomes mean something only within one pass.
    if (job.keep_going && job.strategy >= Strategy::exhaustive) {
      campaign_.on_new_pass = [this] {
        campaign_.executions = 0;
        campaign_.forget_failures();
        machine_.forget_outcomes();
      };
    }
    campaign_.on_first_failure = [this] {
      first_failure_ = {campaign_.executions, execution_.model.features(),
                        machine_.failure().kind == FailureKind::livelock, machine_.schedule()};
    };
  }

  report::Result run() {
    if (job_.shards > 1 && plan_.worker == 0) agree_on_features();
    std::optional<report::Result> bug;
    do {
      enforce_budget(&session_);
      take_turns();
      enforce_budget(nullptr);
      if (execution_.model.has(feature::distant_deadlines))
        shared_status().had_distant_deadline = true;
      if (execution_.time.is_watched()) shared_status().can_tell |= feature::early_in_second;
      if (port.orders_blocks) shared_status().can_tell |= feature::descending_heap;
      if (execution_.conclusion.exits() != 0) shared_status().some_execution_ended = true;
      seconds_ = std::chrono::duration<double>(Time::now() - session_.start).count();
      outcomes_ = execution_.conclusion.outcomes();
      if (campaign_.failures.empty()) break;
      bug = confirm();
    } while (!bug);
    shared_status().stop = true;

    report::Result result = bug.value_or(result_without_bug());
    if (result.failure) result.failure->execution = first_failure_.execution;
    result.executions = campaign_.executions;
    result.states = portfolio_.proof().states();
    result.search_seconds = seconds_;
    result.shard_complete = is_proof();
    result.outcomes = outcomes_;
    for (const auto& [kind, count] : campaign_.failures) {
      if (job_.keep_going) result.outcomes["bug:" + kind] = count;
    }
    if (plan_.worker != 0) return result;
    for (Child& helper : helpers_) result = merged(std::move(result), helper.wait());
    if (job_.progress) ProgressLine::clear();
    return result;
  }

 private:
  // Shards split one tree, whose shape depends on the features. All begin with the same samples;
  // one that needs more features later searches the whole tree by itself.
  void agree_on_features() {
    for (std::uint64_t seed = 0; campaign_.steps < 20'000 && !campaign_.is_over(); ++seed) {
      portfolio_.sampler().sample(seed);
    }
    agreed_features_ = execution_.model.learnt();
  }

  void take_turns() {
    const bool unbudgeted = job_.executions == 0 && job_.budget_seconds == 0;
    for (bool goes_on = true; goes_on;) {
      goes_on = portfolio_.take_turn();
      if (plan_.shards > 1 && execution_.model.learnt() != agreed_features_) {
        plan_.shards = 1;
        portfolio_.change_plan(plan_);
        goes_on = !campaign_.is_over();
      }
      goes_on &=
          portfolio_.is_proving() || !unbudgeted || campaign_.executions < unbudgeted_executions;
      goes_on &= !job_.stops_at_first_end || execution_.conclusion.exits() == 0;
      if (goes_on && campaign_.steps > steps_before_forking && workers_ > 1) fork_helpers();
      report_progress();
    }
  }

  void fork_helpers() {
    machine_.leave();
    const int workers = std::exchange(workers_, 1);
    for (int worker = 1; worker < workers; ++worker) {
      helpers_.emplace_back([&] {
        watch(machine_);
        plan_.worker = worker;
        portfolio_.change_plan(plan_);
        campaign_.executions = reported_ = 0;
        machine_.forget_outcomes();
        return run();
      });
    }
  }

  void report_progress() {
    if (plan_.worker != 0) {
      shared_status().helpers_executions +=
          campaign_.executions - std::exchange(reported_, campaign_.executions);
    } else if (job_.progress) {
      line_.show(campaign_.executions + shared_status().helpers_executions,
                 Time::now() - session_.start, outlook());
    }
  }

  std::optional<report::Result> confirm() {
    std::optional<report::Result> bug = confirm_failure(machine_, session_, first_failure_);
    if (!bug) {
      campaign_.forget_failures();
      portfolio_.start_proof_over();
    }
    return bug;
  }

  bool is_proof() const {
    return portfolio_.progress() == Progress::complete &&
           execution_.conclusion.incompleteness().empty() && !campaign_.was_cut_short &&
           campaign_.unsupported.empty() && (campaign_.failures.empty() || job_.keep_going);
  }

  report::Result result_without_bug() const {
    using report::Verdict;
    if (!campaign_.unsupported.empty())
      return refused(campaign_.unsupported, execution_.conclusion.obstacle());
    if (is_proof() && job_.shards == 1) return with_verdict(Verdict::verified);
    return with_verdict(Verdict::no_bug_found, what_is_left());
  }

  std::string what_is_left() const {
    if (is_proof()) {
      return fmt::format("shard {} of {} is complete; merge all the shards' reports for a verdict",
                         job_.shard, job_.shards);
    }
    if (portfolio_.progress() == Progress::complete && !campaign_.was_cut_short) {
      return fmt::format("every schedule was covered, but {}",
                         execution_.conclusion.incompleteness());
    }
    if (job_.strategy == Strategy::sample) return "schedules were only sampled";
    if (portfolio_.progress() == Progress::given_up) {
      return "schedules were sampled, as a proof was not possible: " +
             portfolio_.proof().obstacle();
    }
    const std::string ahead = outlook();
    return fmt::format("{} after {}, with {} searched exhaustively and more left{}", what_ran_out(),
                       report::counted(portfolio_.samples(), "sampled schedule"),
                       report::counted(portfolio_.proof().states(), "state"),
                       ahead.empty() ? "" : "; " + ahead);
  }

  // Empty unless the proof is unlikely to end within the time allowed.
  std::string outlook() const {
    const std::optional<Portfolio::Outlook> ahead = portfolio_.outlook();
    if (job_.executions != 0 || !ahead || ahead->length_that_fits >= 1) return "";
    return report::outlook_in_words(ahead->seconds_needed, ahead->length_that_fits,
                                    machine_.threads());
  }

  // Any worker's bug is a bug, and any worker's proof is a proof, as they share what they finish.
  static report::Result merged(report::Result ours, report::Result theirs) {
    using report::Verdict;
    const auto rank = [](const report::Result& result) {
      if (result.verdict == Verdict::bug) return 3;
      if (result.verdict == Verdict::unsupported) return 2;
      return result.shard_complete ? 1 : 0;
    };
    if (rank(theirs) > rank(ours)) std::swap(ours, theirs);
    ours.executions += theirs.executions;
    ours.states += theirs.states;
    for (const auto& [outcome, count] : theirs.outcomes) ours.outcomes[outcome] += count;
    return ours;
  }

  Machine& machine_;
  Execution& execution_;
  const Session& session_;
  const Job& job_;
  int workers_;
  Campaign campaign_;
  ExhaustiveSearch::Plan plan_;
  Portfolio portfolio_;
  Features agreed_features_ = 0;
  Finding first_failure_;
  std::map<std::string, std::uint64_t> outcomes_;
  double seconds_ = 0;
  std::list<Child> helpers_;
  std::uint64_t reported_ = 0;
  ProgressLine line_;
};

}  // namespace

report::Result explore(const Session& session) {
  Machine& machine = start_machine(session, session.job.spurious);
  Model& model = machine.execution().model;
  model.reductions = session.job.reductions;
  model.reductions.state_caching &= session.job.strategy < Strategy::uncached;
  // Shards must agree on one tree, and twins change when a join may be taken.
  model.reductions.symmetry &= session.job.shards == 1 && model.reductions.state_caching;
  for (const auto& [name, is_on] : reduction_switches) {
    model.reductions.*is_on &= session.job.strategy != Strategy::brute_force;
  }
  enforce_budget(&session);
  machine.boot([] { return !is_out_of_budget(); });
  enforce_budget(nullptr);
  if (!port.booted) {
    report::Result only = result_of_execution(machine);
    if (only.failure && session.job.keep_going) only.outcomes["bug:" + only.failure->kind] = 1;
    return only;
  }
  if (!model.reductions.lazy_features)
    model.add(feature::history | feature::clocks | feature::fences | feature::attempts);
  return (new Explorer(machine, session, session.job))->run();
}

}  // namespace lifeguard::checker
