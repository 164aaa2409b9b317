#include "checker/driver/look_alikes.hpp"

#include "checker/driver/child.hpp"
#include "checker/search/playback.hpp"

namespace lifeguard::checker {
namespace {

bool may_be_junk(const report::Failure& failure) {
  return failure.kind == Failure{FailureKind::uninitialised}.name() ||
         failure.kind == Failure{FailureKind::use_after_free}.name();
}

Session with_other_junk(Session session, std::vector<JunkUse> only) {
  session.junk = {.byte = static_cast<std::uint8_t>(~session.junk.byte), .only = std::move(only)};
  return session;
}

// The use of junk with which the schedule fails, if it does.
JunkUse junk_use_in(const Session& session, const std::string& text) {
  const Token token = parse_token(text).value_or(Token());
  shared_status().junk_use = {};
  Child([&] {
    Machine& machine = start_machine(session, token.spurious_events(), token.features);
    machine.boot();
    Campaign campaign(machine, {});
    Playback(campaign).take_all(token.schedule);
    shared_status().junk_use = machine.execution().junk.failing_use();
    return report::Result();
  }).wait();
  return shared_status().junk_use;
}

bool stands_with_other_junk(const Session& session, const std::string& token, const JunkUse& use) {
  return junk_use_in(with_other_junk(session, {use}), token) == use;
}

// A shorter schedule may meet a look-alike at the same place in the code.
void shrink_junk_use(const Session& session, report::Result& result) {
  const std::string shorter =
      Child([&] { return shrink_again(session, result.replay); }).wait().replay;
  if (shorter.empty() || shorter == result.replay) return;
  const JunkUse use = junk_use_in(session, shorter);
  if (use.site != 0 && stands_with_other_junk(session, shorter, use)) result.replay = shorter;
}

// Runs the schedule and a good way past it. Unless the budget ends first, the result's one outcome
// is a hash of where the run went.
report::Result run_past(const Session& session, const Token& token) {
  constexpr int least_steps = 500'000;
  constexpr int stride = 1000;
  Machine& machine = start_machine(session, token.spurious_events(), token.features);
  enforce_budget(&session);
  machine.boot([] { return !is_out_of_budget(); });
  if (port.booted) machine.restart(Fidelity::sampling);
  Campaign campaign(machine, {.deadline = session.deadline()});
  Playback playback(campaign);
  if (playback.take_all(token.schedule)) {
    const std::size_t steps = least_steps + 4 * token.schedule.size();
    for (std::size_t taken = 0; taken < steps && !is_out_of_budget(); taken += stride)
      playback.go_on(stride);
  }
  const Junk& junk = machine.execution().junk;
  shared_status().junk_use = junk.failing_use();
  auto& shared = shared_status().first_junk_uses;
  std::copy_n(junk.first_uses.begin(), std::min(junk.first_uses.size(), shared.size()),
              shared.begin());
  report::Result result;
  if (!is_out_of_budget())
    result.outcomes["path"] = hash_of(playback.shape(), junk.step, junk.entries);
  return result;
}

// A program with random data has dozens of look-alikes, and each would cost three runs. So one run
// lists them, and those before the first that another run confirms are dismissed together.
void dismiss_later_look_alikes(Session& session, const Token& token) {
  Session listing = session;
  listing.junk.only_lists = true;
  auto& shared = shared_status().first_junk_uses;
  shared.fill({});
  const auto path = Child([&] { return run_past(listing, token); }).wait().outcomes;
  std::vector uses(shared.begin(), std::ranges::find(shared, JunkUse()));
  if (path.empty() || uses.empty()) return;
  shared_status().junk_use = {};
  const auto other_path =
      Child([&] { return run_past(with_other_junk(session, uses), token); }).wait().outcomes;
  const auto confirmed = std::ranges::find(uses, shared_status().junk_use);
  if (confirmed == uses.end() && other_path != path) return;
  for (const JunkUse& use : std::span(uses.begin(), confirmed))
    session.junk.innocent_sites.push_back(use.site);
}

}  // namespace

bool dismiss_look_alike(Session& session, report::Result& failed, bool shrinks) {
  if (!failed.failure || !may_be_junk(*failed.failure)) return false;
  const JunkUse use = junk_use_in(session, failed.replay);
  if (use.site == 0) return false;
  if (stands_with_other_junk(session, failed.replay, use)) {
    if (shrinks) shrink_junk_use(session, failed);
    return false;
  }
  session.junk.innocent_sites.push_back(use.site);
  shared_status().stop = shared_status().interrupted.load();
  if (session.junk.innocent_sites.size() > 1)
    dismiss_later_look_alikes(session, parse_token(failed.replay).value());
  return true;
}

}  // namespace lifeguard::checker
