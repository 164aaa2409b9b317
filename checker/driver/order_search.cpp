// A search is dear and a replay is cheap. So a cure is chosen by replaying the failures known so
// far, and only then searched; a failure that this finds joins the others.
#include "checker/driver/order_search.hpp"

#include <algorithm>
#include <bit>

#include "checker/driver/child.hpp"
#include "checker/driver/order_edits.hpp"
#include "checker/search/playback.hpp"
#include "checker/search/sampler.hpp"

namespace lifeguard::checker {
namespace {

using report::Verdict;

constexpr int most_searches = 8;
constexpr std::uint64_t steps_for_replays = 400'000;
// Past this there is no advice: waiting for it must not cost the finding itself.
constexpr std::uint64_t most_steps_for_a_cure = 10 * steps_for_replays;
constexpr std::uint64_t steps_for_a_search = 1'000'000;

report::Result holding(OrderChanges changes) {
  report::Result result = with_verdict(Verdict::no_bug_found);
  result.weaker_orders = {std::move(changes)};
  return result;
}

// The job's own search is over, and what it left in the shared status must stay.
class StatusKeeper {
 public:
  StatusKeeper() { status_.stop = status_.interrupted.load(); }
  StatusKeeper(const StatusKeeper&) = delete;
  StatusKeeper& operator=(const StatusKeeper&) = delete;
  ~StatusKeeper() {
    status_.stop = stop_;
    status_.failing_address = failing_address_;
  }

 private:
  SharedStatus& status_ = shared_status();
  bool stop_ = status_.stop;
  std::uintptr_t failing_address_ = status_.failing_address;
};

Session edited(Session session, OrderEdits& edits) {
  session.amend = [&edits](Request& request) { edits.apply(request); };
  session.start = std::chrono::steady_clock::now();
  session.known_failures.clear();
  Job& job = session.job;
  job.replay.clear();
  job.strategy = Strategy::automatic;
  job.shard = job.shards = 1;
  job.explain = job.progress = job.keep_going = job.all_findings = job.coverage = false;
  return session;
}

report::Result search_with(const Session& session, OrderEdits& edits, const OrderChanges& changes) {
  const StatusKeeper keeper;
  edits.set(changes);
  Session again = edited(session, edits);
  report::Result result = search(again);
  return result.failure ? result : check_evidence(again, std::move(result));
}

class CureChooser {
 public:
  CureChooser(const Session& session, OrderEdits& edits, const std::vector<Token>& failures)
      : machine_(start_machine(edited(session, edits), session.job.spurious, failures[0].features)),
        campaign_(machine_, {}),
        edits_(edits),
        failures_(failures) {}

  // Empty if not even seq_cst everywhere helps, or if the failures are too long to tell.
  OrderChanges choose() {
    edits_.set({});
    machine_.boot();
    if (!port.booted) return {};
    for (const Token& failure : failures_) passes(failure);
    OrderChanges all;
    for (const report::OrderChange& site : edits_.sites()) {
      if (const OrderChanges stronger = stronger_orders(site); !stronger.empty())
        all.push_back(stronger.back());
    }
    if (!cures(all)) return {};
    OrderChanges cure = fewest_of(all);
    for (report::OrderChange& change : cure) {
      for (const report::OrderChange& weaker : stronger_orders(change)) {
        const report::OrderChange kept = std::exchange(change, weaker);
        if (cures(cure)) break;
        change = kept;
      }
    }
    return has_given_up() ? OrderChanges() : cure;
  }

 private:
  // A read that the new orders forbid takes the newest store instead.
  bool passes(const Token& failure) {
    machine_.execution().model.pin(failure.features);
    machine_.restart(Fidelity::complete);
    Playback playback(campaign_);
    for (const Move move : failure.schedule) {
      const Move taken = playback.allows(move) ? move : Move{move.thread};
      if (playback.allows(taken)) playback.take(taken);
    }
    playback.go_on(1000 + static_cast<int>(failure.schedule.size()));
    if (playback.is_running() && playback.is_stuck()) machine_.conclude();
    return playback.is_running();
  }

  bool cures(const OrderChanges& changes) {
    if (has_given_up()) return false;
    edits_.set(changes);
    return std::ranges::all_of(failures_, [&](const Token& failure) { return passes(failure); });
  }

  bool has_steps_left() const { return campaign_.steps < steps_for_replays; }
  bool has_given_up() const { return campaign_.steps >= most_steps_for_a_cure; }

  // Leaves out ever shorter runs of changes, as delta debugging does.
  OrderChanges with_none_to_spare(OrderChanges cure) {
    for (std::size_t run = std::bit_floor(cure.size()); run > 0; run /= 2) {
      for (std::size_t end = cure.size(); end > 0;) {
        const std::size_t begin = end - std::min(run, end);
        OrderChanges fewer = cure;
        fewer.erase(fewer.begin() + begin, fewer.begin() + end);
        if (cures(fewer)) cure = std::move(fewer);
        end = begin;
      }
    }
    return cure;
  }

  // A smaller set may lie outside one that has none to spare.
  OrderChanges fewest_of(const OrderChanges& all) {
    OrderChanges cure = with_none_to_spare(all);
    for (std::size_t count = 1; count < cure.size(); ++count) {
      std::vector<char> is_chosen(all.size());
      std::fill_n(is_chosen.begin(), count, 1);
      do {
        OrderChanges chosen;
        for (std::size_t index = 0; index < all.size(); ++index) {
          if (is_chosen[index] != 0) chosen.push_back(all[index]);
        }
        if (cures(chosen)) return chosen;
      } while (has_steps_left() && std::ranges::prev_permutation(is_chosen).found);
    }
    return cure;
  }

  Machine& machine_;
  Campaign campaign_;
  OrderEdits& edits_;
  const std::vector<Token>& failures_;
};

report::Result sampled_sites(const Session& session, OrderEdits& edits) {
  Machine& machine = start_machine(edited(session, edits), session.job.spurious);
  machine.boot();
  Campaign campaign(machine, {});
  Sampler sampler(campaign);
  for (std::uint64_t seed = 0; port.booted && campaign.steps < steps_for_replays; ++seed)
    sampler.sample(seed);
  return holding(edits.sites());
}

}  // namespace

std::optional<report::OrderAdvice> find_cure(const Session& session, const Token& failing) {
  if ((failing.features & feature::history) == 0) return {};
  Session bounded = session;
  bounded.job.budget_seconds = 0;
  bounded.job.executions = steps_for_a_search;
  bounded.most_steps = steps_for_a_search;
  OrderEdits edits;
  std::vector<Token> failures{failing};
  for (int round = 0; round < most_searches; ++round) {
    const auto chosen =
        Child([&] { return holding(CureChooser(session, edits, failures).choose()); })
            .wait()
            .weaker_orders;
    if (!chosen || chosen->changes.empty()) break;
    const report::Result result = search_with(bounded, edits, chosen->changes);
    if (result.verdict == Verdict::verified || result.verdict == Verdict::no_bug_found)
      return {{chosen->changes, result.verdict == Verdict::verified, result.executions}};
    const std::optional<Token> next = parse_token(result.replay);
    if (!result.failure || !next) break;
    failures.push_back(*next);
  }
  return {};
}

report::OrderAdvice find_weaker_orders(const Session& session) {
  OrderEdits edits;
  report::OrderAdvice advice{.changes = {}, .verified = true};
  OrderChanges sites = Child([&] { return sampled_sites(session, edits); })
                           .wait()
                           .weaker_orders.value_or(advice)
                           .changes;
  std::ranges::sort(sites, {}, [](const report::OrderChange& site) {
    return std::tie(site.source.file, site.source.line);
  });
  for (const report::OrderChange& site : sites) {
    for (const report::OrderChange& weaker : weaker_orders(site)) {
      if (shared_status().interrupted) return advice;
      advice.changes.push_back(weaker);
      const report::Result result = search_with(session, edits, advice.changes);
      advice.executions += result.executions;
      if (result.verdict == Verdict::verified) break;
      advice.changes.pop_back();
    }
  }
  return advice;
}

}  // namespace lifeguard::checker
