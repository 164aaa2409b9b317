#include "tsan/conductor.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <thread>
#include <utility>

namespace lifeguard::tsan {
namespace {

enum SeatState : int { vacant, parked, released };

struct Seat {
  std::atomic<int> state = vacant;
  std::uint_fast32_t priority = 0;  // The conductor's own. 0 until it has seen the thread park.
};

std::array<Seat, 64> seats;

// A thread that is ready to run but short of CPU is not asleep, so load cannot fake a deadlock.
bool others_asleep() {
  const std::string own_id = std::to_string(gettid());
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    if (thread.path().filename() == own_id) continue;
    std::string status;  // "id (name) state ...", or empty if the thread has just ended.
    std::getline(std::ifstream(thread.path() / "stat"), status);
    if (status.empty() || !std::string_view(status).substr(status.rfind(')')).starts_with(") S")) {
      return false;
    }
  }
  return true;
}

// Each parked operation keeps a random priority until it runs. Unlike a fresh draw at every step,
// that often holds one thread back for many steps of another, which is what most races need.
bool release_one(std::minstd_rand& random) {
  for (Seat& seat : seats) {
    if (seat.state == parked && seat.priority == 0) seat.priority = random();
  }
  Seat& chosen = *std::ranges::max_element(seats, {}, &Seat::priority);
  if (chosen.priority == 0) return false;
  chosen.priority = 0;
  chosen.state = released;
  syscall(SYS_futex, &chosen.state, FUTEX_WAKE_PRIVATE, 1);
  return true;
}

}  // namespace

void await_turn() {
  // The conductor gets here too, through inline library code that it shares with the scenario.
  if (gettid() == getpid()) return;
  for (Seat& seat : seats) {
    int expected = vacant;
    if (!seat.state.compare_exchange_strong(expected, parked)) continue;
    while (seat.state == parked) {
      syscall(SYS_futex, &seat.state, FUTEX_WAIT_PRIVATE, parked, nullptr);
    }
    seat.state = vacant;
    return;
  }
}

Ending conduct(const std::atomic<int>& rounds_done, int rounds) {
  using namespace std::chrono_literals;
  // One look is not enough: it sees the threads one by one, and some may be in a timed wait.
  constexpr int looks_for_deadlock = 20;
  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run makes the same draws.
  int idle_looks = 0;
  for (int round = 0; round < rounds;) {
    const bool idle = others_asleep() && !release_one(random);
    const int previous_round = std::exchange(round, rounds_done.load());
    idle_looks = idle && round == previous_round ? idle_looks + 1 : 0;
    if (idle_looks == looks_for_deadlock) return Ending::deadlock;
    std::this_thread::sleep_for(10us + idle_looks * 500us);
  }
  return Ending::finished;
}

}  // namespace lifeguard::tsan
