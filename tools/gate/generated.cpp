#include "tools/gate/generated.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "tools/gate/sketches.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::gate {
namespace {

using report::Verdict;

// A batch of programs shares one process, which takes as long to start as a hundred executions. A
// proof starts again whenever it learns of more shared memory, so its batches are small.
constexpr std::size_t programs_in_proof = 6;
constexpr std::size_t programs_in_sample = 200;
constexpr std::uint64_t samples_of_each = 8;
// With no time limit, a wave has so many batches, whatever the number of cores.
constexpr int untimed_wave = 2;
// With --executions N, these are multiples of N.
constexpr std::uint64_t proof_allowance = 20;
constexpr std::uint64_t sample_allowance = 2;
// Bugs that need two calls grow with the square of the calls that there are.
constexpr std::uint64_t samples_for_each_pair = 400;
// With a time limit, no proof starts before so many samples, and a pass with fewer says so.
constexpr std::uint64_t least_samples = 10'000;
constexpr int tours_in_wave = 8;
constexpr int longest_sweep = 2;
constexpr std::uint64_t executions_to_shrink = 600;  // For each candidate.

Programs texts_of(const Batch& batch) {
  Programs texts(batch.size());
  std::ranges::transform(batch, texts.begin(), &Generated::text);
  return texts;
}

}  // namespace

class Generator::Explorer {
 public:
  Explorer(const Contract& contract, const contract::Lapses& lapses,
           const contract::Lapses& excused, const PoolCheck& check)
      : contract_(contract), grammar_(contract.grammar(lapses, excused)), check_(check) {
    for (const contract::Tour& tour : contract.tours) {
      if (!lapses.contains(tour.needs)) tours_.push_back(&tour);
    }
    job_.keep_going = job_.explain = job_.progress = false;
    job_.jobs = 1;
    job_.memory_megabytes = std::max<std::uint64_t>(1, job_.memory_megabytes / check.job.jobs);
    const std::uint64_t moves = moves_offered(grammar_);
    sample_quota_ = samples_for_each_pair * moves * moves;
    if (check.is_budget_given && timed_) sample_quota_ = UINT64_MAX;
    if (check.job.executions != 0) {
      sample_quota_ = std::min(sample_quota_, sample_allowance * allowed_executions_);
    }
    proves_ = job_.strategy != checker::Strategy::sample;
  }

  bool sample_until(const Budget& budget) {
    const double start = budget.spent();
    take_tours(budget);
    while (may_go_on(budget) && sampled_executions_ < sample_quota_) sample(budget);
    total_.search_seconds += budget.spent() - start;
    return finding_.has_value();
  }

  void run(Search& search, const Budget& budget, bool expects_proof) {
    const double start = budget.spent();
    double proving_seconds = 0;
    take_tours(budget);
    while (may_go_on(budget)) {
      const bool samples = sampled_executions_ < sample_quota_;
      const bool needs_proof = proves_ && proved_size_ < calls_;
      if (!samples && !needs_proof) break;
      // Sizes past the one that is asked for are a bonus.
      const double share = needs_proof && expects_proof ? 0.9 : 0.2;
      const double before = budget.spent();
      const bool proof_is_due =
          timed_ ? proves_ && !is_short_of_samples() && proving_seconds < share * (before - start)
                 : needs_proof && proof_executions_ < sampled_executions_;
      if (samples && !proof_is_due) {
        sample(budget);
      } else {
        prove(budget, expects_proof);
        proving_seconds += budget.spent() - before;
      }
    }
    total_.search_seconds += budget.spent() - start;
    conclude(search);
  }

 private:
  struct Finding {
    Generated program;
    std::size_t choices = 0;
    report::Result result;
  };

  [[nodiscard]] bool may_go_on(const Budget& budget) const {
    return !finding_ && !stopped_ && !support::interrupted() && (!timed_ || budget.left() > 0);
  }
  [[nodiscard]] bool is_short_of_samples() const {
    return timed_ && sampled_executions_ < std::min(least_samples, sample_quota_);
  }
  [[nodiscard]] int wave() const { return timed_ ? check_.job.jobs : untimed_wave; }

  // The first failure, in the batches' order, becomes the finding.
  std::vector<report::Result> search(
      const std::vector<Batch>& batches, const Budget& budget,
      const std::function<void(checker::Job&, const Batch&)>& adjust) {
    std::vector<report::Result> results(batches.size());
    support::in_parallel(batches.size(), check_.job.jobs, [&](std::size_t index) {
      checker::Job job = job_;
      job.budget_seconds = budget.wall_seconds_for(budget.left());
      job.shard = job.shards = 1;
      job.seed = job_.seed * job_.shards + job_.shard - 1;
      adjust(job, batches[index]);
      results[index] = contract_.executable.search(texts_of(batches[index]), job);
    });
    for (std::size_t index = 0; index < batches.size(); ++index) {
      const report::Result& result = results[index];
      total_.executions += result.executions;
      total_.states += result.states;
      if (finding_) continue;
      if (result.failure) {
        finding_ = finding_in(batches[index], result);
      } else if (!stopped_ &&
                 (result.verdict == Verdict::unsupported || result.verdict == Verdict::error)) {
        stopped_ = result;
      }
    }
    return results;
  }

  [[nodiscard]] Finding finding_in(const Batch& batch, const report::Result& failed) const {
    const std::size_t index = contract_.executable.program_of(texts_of(batch), failed.replay, job_);
    return {batch[index], batch.size(), failed};
  }

  // Each is a batch of its own, and is sampled in full unless time runs out.
  void take_tours(const Budget& budget) {
    while (!tours_.empty() && may_go_on(budget)) {
      std::vector<Batch> batches;
      std::vector<int> samples;
      for (; !tours_.empty() && std::ssize(batches) < tours_in_wave; tours_.pop_front()) {
        Batch& batch = batches.emplace_back();
        for (const std::string& program : tours_.front()->programs) batch.push_back({{}, program});
        samples.push_back(tours_.front()->samples);
      }
      search(batches, budget, [&](checker::Job& job, const Batch& batch) {
        job.strategy = checker::Strategy::sample;
        job.executions = std::max(samples_of_each, batch.size() * samples[&batch - batches.data()]);
        job.most_steps = probing_job(texts_of(batch)).most_steps;
      });
      // No proof is claimed of a tour, so one that the checker cannot follow costs none.
      if (stopped_ && stopped_->verdict == Verdict::unsupported) stopped_.reset();
    }
  }

  Batch next_of_sweep() {
    Batch batch;
    while (batch.size() < programs_in_sample && sweep_.size() <= longest_sweep) {
      const Batch more = sweep_.next(programs_in_sample - batch.size());
      if (more.empty()) sweep_.go_to_next_size();
      batch.insert(batch.end(), more.begin(), more.end());
    }
    return batch;
  }

  // Every setup of the smallest programs takes turns with longer, random ones, so that a search
  // which ends early has tried both.
  void sample(const Budget& budget) {
    std::vector<Batch> batches;
    while (std::ssize(batches) < wave()) {
      Batch batch = draws_++ % 2 == 0 ? next_of_sweep() : Batch();
      if (batch.empty()) {
        const std::uint64_t seed = (job_.seed * job_.shards + job_.shard) << 32 | draws_;
        batch = random_programs(grammar_, programs_in_sample, longest_sweep + 1, seed);
      }
      if (batch.empty()) batch = next_of_sweep();
      if (batch.empty()) break;
      batches.push_back(std::move(batch));
    }
    if (batches.empty()) return void(sample_quota_ = 0);
    const std::uint64_t share = (sample_quota_ - sampled_executions_) / batches.size() + 1;
    const auto results = search(batches, budget, [&](checker::Job& job, const Batch& batch) {
      job.strategy = checker::Strategy::sample;
      job.seed += draws_;
      job.executions = std::min(share, samples_of_each * batch.size());
    });
    for (std::size_t index = 0; index < batches.size(); ++index) {
      sampled_executions_ += results[index].executions;
      sampled_programs_ += std::min(batches[index].size(), results[index].executions);
    }
  }

  void prove(const Budget& budget, bool expects_proof) {
    std::vector<Batch> batches;
    bool ends_size = false;
    while (std::ssize(batches) < wave() && !ends_size) {
      Batch batch = small_.next(programs_in_proof);
      ends_size = batch.empty();
      std::erase_if(batch,
                    [&](const Generated&) { return dealt_++ % job_.shards != job_.shard - 1; });
      if (!batch.empty()) batches.push_back(std::move(batch));
    }
    const bool is_bonus = proved_size_ >= calls_;
    const std::uint64_t allowed =
        (expects_proof ? proof_allowance : sample_allowance) * allowed_executions_;
    const auto results = search(batches, budget, [&](checker::Job& job, const Batch& /*batch*/) {
      job.budget_seconds *= is_bonus || sampled_executions_ < sample_quota_ ? 0.5 : 1;
      if (job.executions != 0) job.executions = (allowed - proof_executions_) / untimed_wave + 1;
    });
    for (std::size_t index = 0; index < batches.size(); ++index) {
      proof_executions_ += results[index].executions;
      proved_of_size_ += batches[index].size();
      if (results[index].verdict == Verdict::verified || results[index].shard_complete) continue;
      proves_ = false;
      obstacle_ = results[index].reason;
    }
    if (proves_ && ends_size) {
      proved_size_ = small_.size();
      proved_programs_ = proved_of_size_;
      small_.go_to_next_size();
    }
    if (proved_size_ == most_calls || (job_.shards > 1 && proved_size_ >= calls_)) proves_ = false;
    if (check_.job.executions != 0 && proof_executions_ >= allowed) proves_ = false;
  }

  // Looks for the same kind of failure in simpler programs, until there is none.
  void shrink() {
    checker::Job job = untimed_job();
    job.strategy = checker::Strategy::sample;
    for (Batch batch = simpler_programs(grammar_, finding_->program);
         !batch.empty() && !support::interrupted();) {
      job.executions = std::min<std::uint64_t>(executions_to_shrink * batch.size(), 8000);
      const report::Result result = contract_.executable.search(texts_of(batch), job);
      if (!result.failure) return;
      const Finding simpler = finding_in(batch, result);
      if (result.failure->kind == finding_->result.failure->kind) {
        finding_ = simpler;
        batch = simpler_programs(grammar_, simpler.program);
      } else {
        std::erase_if(batch,
                      [&](const Generated& each) { return each.text == simpler.program.text; });
      }
    }
  }

  [[nodiscard]] checker::Job untimed_job() const {
    checker::Job job = job_;
    job.budget_seconds = 0;
    job.shard = job.shards = 1;
    return job;
  }

  // A search of the program alone also shortens the schedule.
  void explain(Search& search) {
    if (check_.job.explain && !finding_->program.sketch.moves.empty()) shrink();
    search.program = finding_->program.text;
    search.result = finding_->result;
    search.choices = finding_->choices;
    checker::Job job = untimed_job();
    job.explain = check_.job.explain && !support::interrupted();
    if (job.explain) {
      job.executions = 20'000;
      search.result = contract_.executable.search({search.program}, job);
      if (search.result.failure) {
        search.choices = 1;
      } else {
        job.replay = finding_->result.replay;
        search.result = contract_.executable.with({{"choices", std::to_string(search.choices)}})
                            .search({search.program}, job);
      }
    }
    if (!search.result.failure) search.result = finding_->result;
    search.result.failure->execution = total_.executions;
    describe_failure(search, {search.program}, contract_, job);
  }

  void conclude(Search& search) {
    report::Result& result = search.result;
    if (is_short_of_samples() && !finding_ && !stopped_) {
      search.shortfall = fmt::format(
          "the search ended after only {} of generated programs, so a bug that needs a "
          "combination of calls may well be missed",
          report::counted(sampled_executions_, "sample"));
    }
    if (total_.executions == 0 && !stopped_) return;
    const std::string name = result.name;
    std::string covered;
    if (proved_size_ > 0) {
      covered =
          fmt::format("all {} of {}{}", report::counted(proved_programs_, "program"),
                      proved_size_ > 1 ? "up to " : "", report::counted(proved_size_, "call"));
    }
    if (finding_) {
      explain(search);
    } else if (stopped_) {
      result = *stopped_;
    } else {
      result = {};
      result.shard_complete = proved_size_ >= calls_;
      result.verdict =
          result.shard_complete && job_.shards == 1 ? Verdict::verified : Verdict::no_bug_found;
      if (job_.shards == 1) result.covered = covered;
      if (result.verdict != Verdict::verified) {
        result.reason =
            fmt::format("not every program of up to {} was proved{}{}",
                        report::counted(calls_, "call"), obstacle_.empty() ? "" : ": ", obstacle_);
      }
    }
    result.name = name;
    result.shard = job_.shard;
    result.shards = job_.shards;
    result.description = fmt::format("{}{}{} sampled", covered, covered.empty() ? "" : " proved; ",
                                     report::counted(sampled_programs_, "program"));
    result.outcomes.clear();
    result.executions = total_.executions;
    result.states = total_.states;
    result.search_seconds = total_.search_seconds;
  }

  const Contract& contract_;
  const contract::Grammar grammar_;
  const PoolCheck& check_;
  const bool timed_ = check_.job.budget_seconds > 0;
  const int calls_ = check_.calls != 0 ? check_.calls : grammar_.usual_calls;
  const std::uint64_t allowed_executions_ =
      std::min<std::uint64_t>(check_.job.executions, 1ULL << 50);
  checker::Job job_ = check_.job;

  std::deque<const contract::Tour*> tours_;  // Those not yet taken.
  Enumeration sweep_{grammar_, grammar_.setups, std::vector(grammar_.moves(), 1)};
  std::uint64_t draws_ = 0;
  int dealt_ = 0;  // Programs to prove go to the shards in turn.
  std::uint64_t sample_quota_ = 0;
  std::uint64_t sampled_executions_ = 0;
  std::uint64_t sampled_programs_ = 0;

  Enumeration small_{grammar_, grammar_.small_setups, grammar_.calls};
  bool proves_ = true;
  std::string obstacle_;
  int proved_size_ = 0;
  std::uint64_t proved_programs_ = 0;
  std::uint64_t proved_of_size_ = 0;  // With those of the size that is under way.
  std::uint64_t proof_executions_ = 0;

  report::Result total_;
  std::optional<Finding> finding_;
  std::optional<report::Result> stopped_;
};

Generator::Generator(const Contract& contract, const contract::Lapses& lapses,
                     const contract::Lapses& excused, const PoolCheck& check)
    : explorer_(std::make_unique<Explorer>(contract, lapses, excused, check)) {}

Generator::~Generator() = default;

bool Generator::sample(const Budget& budget) { return explorer_->sample_until(budget); }

void Generator::finish(Search& search, const Budget& budget, bool expects_proof) {
  explorer_->run(search, budget, expects_proof);
}

}  // namespace lifeguard::gate
