#include "checker/search/shrink.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "checker/search/bounded.hpp"

namespace lifeguard::checker {
namespace {

class Shrinker {
 public:
  Shrinker(Campaign& campaign, bool is_livelock)
      : campaign_(campaign),
        system_(campaign.system),
        failure_(system_.failure()),
        best_(system_.schedule()),
        patience_(is_livelock ? 0 : 1000 + static_cast<int>(best_.size())),
        is_livelock_(is_livelock) {}

  Schedule run() {
    attempt(Schedule(best_));
    edit();
    if (!is_livelock_ && search_without_stale_reads()) edit();
    if (!is_livelock_ && search_below_bound()) edit();
    return best_;
  }

 private:
  bool fails_alike() const {
    return system_.status() == Status::failed && system_.failure() == failure_;
  }

  // Takes the moves that are still possible. Keeps the result if it is simpler.
  bool attempt(const Schedule& moves) {
    system_.restart(Fidelity::complete);
    Playback playback(campaign_);
    for (const Move move : moves) {
      if (playback.allows(move)) {
        playback.take(move);
      } else if (playback.allows({move.thread})) {
        playback.take({move.thread});
      }
    }
    playback.finish(patience_);
    if (!fails_alike() || playback.complexity() >= simplest_) return false;
    simplest_ = playback.complexity();
    best_ = system_.schedule();
    return true;
  }

  // Changes one run of a thread's steps at a time, for as long as that helps.
  void edit() {
    const std::uint64_t last_step =
        campaign_.steps + 150'000 + std::min<std::size_t>(200 * best_.size(), 2'000'000);
    const auto may_go_on = [&] { return campaign_.steps < last_step && !campaign_.is_over(); };
    for (std::size_t kept = 0; kept < best_.size() && may_go_on(); kept = 2 * kept + 1) {
      attempt({best_.begin(), best_.begin() + kept});
    }
    untangle(0, best_.size(), may_go_on);
    for (bool improved = true; improved;) {
      improved = false;
      for (std::size_t at = 0; at < best_.size() && may_go_on(); ++at) {
        while (at < best_.size() && may_go_on() && edit_at(at)) improved = true;
      }
    }
  }

  // A sample may switch threads thousands of times. So whole stretches are first run thread by
  // thread, and halved where that loses the failure.
  void untangle(std::size_t from, std::size_t until, const auto& may_go_on) {
    constexpr int few_switches = 16;
    until = std::min(until, best_.size());
    std::map<int, std::size_t> first_move;
    int switches = 0;
    for (std::size_t at = from; at < until; ++at) {
      const bool is_new = first_move.try_emplace(best_[at].thread, at).second;
      switches += !is_new && best_[at].thread != best_[at - 1].thread ? 1 : 0;
    }
    if (switches <= few_switches || !may_go_on()) return;
    Schedule moves = best_;
    std::ranges::stable_sort(std::span(moves).subspan(from, until - from), {},
                             [&](Move move) { return first_move[move.thread]; });
    if (attempt(moves)) return;
    // The later half goes first, since an edit can shift what follows it.
    untangle(std::midpoint(from, until), until, may_go_on);
    untangle(from, std::midpoint(from, until), may_go_on);
  }

  bool edit_at(std::size_t at) {
    if (best_[at].option != 0) {
      Schedule plain = best_;
      plain[at].option = 0;
      if (attempt(plain)) return true;
    }
    if (at == 0 || best_[at].thread == best_[at - 1].thread) return false;
    const auto end_of_run = [](Schedule::iterator from, Schedule::iterator end) {
      return std::find_if(from, end, [&](Move move) { return move.thread != from->thread; });
    };
    const auto next_of = [](int thread, Schedule::iterator from, Schedule::iterator end) {
      return std::find_if(from, end, [&](Move move) { return move.thread == thread; });
    };

    // Stop here; or let the thread before go on with its next run; or put this run off; or drop it.
    if (attempt({best_.begin(), best_.begin() + at})) return true;
    Schedule moves = best_;
    const auto here = [&] { return moves.begin() + at; };
    if (const auto next = next_of(best_[at - 1].thread, here(), moves.end()); next != moves.end()) {
      std::rotate(here(), next, end_of_run(next, moves.end()));
      if (attempt(moves)) return true;
      moves = best_;
    }
    const auto after = end_of_run(here(), moves.end());
    std::rotate(here(), after, next_of(best_[at].thread, after, moves.end()));
    if (moves != best_ && attempt(moves)) return true;
    moves = best_;
    moves.erase(here(), end_of_run(here(), moves.end()));
    return attempt(moves);
  }

  // A stale read in a schedule tells its reader that the memory orders are to blame.
  bool search_without_stale_reads() {
    if (std::ranges::none_of(best_, [](Move move) { return (move.option & stale_option) != 0; }))
      return false;
    const std::uint64_t last_step = campaign_.steps + 100'000;
    BoundedSearch search(campaign_, [&] { return fails_alike(); });
    for (int more = 0; more <= 2; ++more) {
      system_.restart(Fidelity::complete);
      if (search.run({simplest_.preemptions + more, 0}, last_step) != BoundedSearch::Result::found)
        continue;
      simplest_.preemptions = INT32_MAX;
      return attempt(Schedule(system_.schedule()));
    }
    return false;
  }

  bool search_below_bound() {
    const std::uint64_t last_step = campaign_.steps + 150'000;
    BoundedSearch search(campaign_, [&] { return fails_alike(); });
    for (int preemptions = 0; preemptions < simplest_.preemptions; ++preemptions) {
      system_.restart(Fidelity::complete);
      const auto result = search.run({preemptions, simplest_.deviations}, last_step);
      if (result == BoundedSearch::Result::found) return attempt(Schedule(system_.schedule()));
      if (result == BoundedSearch::Result::out_of_steps) break;
    }
    return false;
  }

  Campaign& campaign_;
  System& system_;
  Failure failure_;
  Schedule best_;
  Complexity simplest_{.preemptions = INT32_MAX};
  int patience_;
  bool is_livelock_;
};

}  // namespace

Schedule shrink(Campaign& campaign, bool is_livelock) {
  return Shrinker(campaign, is_livelock).run();
}

}  // namespace lifeguard::checker
