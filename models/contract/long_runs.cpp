#include "models/contract/long_runs.hpp"

namespace lifeguard::contract {
namespace {

using enum Op;

// Past what a byte can count, and past the sizes at which pools grow, batch or cache.
constexpr int byte_range = 256;
constexpr int long_backlog = 300;

// The pool is used again afterwards, when it has shrunk or recycled what it needed.
std::string bounded_backlog(const Offer& offer) {
  Writer program(offer, offer.workers, offer.knows_size ? rule::bound : 0);
  for (int number = 0; number < long_backlog; ++number) program.task(number, {{block}});
  for (const Op op : {submit, release, await}) program.each(op, 0, long_backlog);
  for (const Op op : {submit, await}) program.each(op, long_backlog, long_backlog + 2);
  return program.end();
}

std::string wait_behind_a_backlog(const Offer& offer) {
  Writer program(offer, 1);
  Program releases;
  for (int number = 0; number < byte_range; ++number) {
    program.task(number, {{block}});
    releases.push_back({release, byte_range - 1 - number});  // So none ends until the last step.
  }
  return program.each(submit, 0, byte_range).fork(1, releases).add(wait).end();
}

// Two tasks at the head of a backlog must run side by side, although one worker could take both.
std::string pair_in_a_backlog(const Offer& offer) {
  Writer program(offer, 2);
  for (int number = 0; number < 4; ++number) program.task(number, {{block}});
  program.each(submit, 0, 2).each(await_start, 0, 2).each(submit, 2, long_backlog);
  program.each(release, 0, 2).each(await_start, 2, 4).each(release, 2, 4);
  return program.each(await, 0, long_backlog).end();
}

}  // namespace

std::vector<std::string> long_runs(const Offer& offer) {
  std::vector<std::string> programs{bounded_backlog(offer)};
  if (offer.wait) programs.push_back(wait_behind_a_backlog(offer));
  if (offer.knows_size && (offer.chooses_size || offer.workers == 2))
    programs.push_back(pair_in_a_backlog(offer));
  return programs;
}

}  // namespace lifeguard::contract
