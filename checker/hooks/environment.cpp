// What a program learns of the machine that it runs on. The answers are the same everywhere.
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "checker/base/digest.hpp"
#include "checker/hooks/environment.hpp"
#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

// libc's generators, with their state where it is rolled back.
struct Generators {
  random_data rand{};
  std::array<char, 128> rand_state{};
  drand48_data rand48{};
};

Generators& generators(std::uintptr_t site) {
  if (!port.alone) touch(&process.random, Order::relaxed, site);
  if (process.random == nullptr) {
    auto* made = new Generators;
    initstate_r(1, made->rand_state.data(), made->rand_state.size(), &made->rand);
    process.random = made;
  }
  return *static_cast<Generators*>(process.random);
}

thread_local std::uint64_t entropy_drawn = 0;

// One fixed sequence stands in for true randomness, so the search is no proof.
std::uint64_t entropy() {
  if (port.simulating) {
    ask({.op = Op::incomplete,
         .address = address_of("the program is not deterministic: it draws true random numbers, as "
                               "from std::random_device, and only one sequence was tried")});
  }
  return hash_of(port.thread, ++entropy_drawn);
}

}  // namespace

ssize_t fill_with_entropy(void* bytes, std::size_t size) {
  std::generate_n(static_cast<unsigned char*>(bytes), size, entropy);
  return static_cast<ssize_t>(size);
}

LIFEGUARD_HOOK void lifeguard_set_processors(int count) { process.processors = std::max(count, 1); }
LIFEGUARD_HOOK int get_nprocs() noexcept { return process.processors; }
LIFEGUARD_HOOK long __wrap_sysconf(int name) {
  return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? process.processors
                                                                      : sysconf(name);
}
LIFEGUARD_HOOK int __wrap_getpid() { return pretended_process_id; }
LIFEGUARD_HOOK int __wrap_gettid() { return pretended_thread_id(); }
LIFEGUARD_HOOK int __wrap_sched_getcpu() { return port.thread % process.processors; }

LIFEGUARD_HOOK long __wrap_random() {
  std::int32_t value = 0;
  random_r(&generators(LIFEGUARD_SITE).rand, &value);
  return value;
}
LIFEGUARD_HOOK [[gnu::alias("__wrap_random")]] decltype(__wrap_random) __wrap_rand;

LIFEGUARD_HOOK void __wrap_srandom(unsigned seed) {
  srandom_r(seed, &generators(LIFEGUARD_SITE).rand);
}
LIFEGUARD_HOOK [[gnu::alias("__wrap_srandom")]] decltype(__wrap_srandom) __wrap_srand;

LIFEGUARD_HOOK void __wrap_srand48(long seed) {
  srand48_r(seed, &generators(LIFEGUARD_SITE).rand48);
}
LIFEGUARD_HOOK double __wrap_drand48() {
  double value = 0;
  drand48_r(&generators(LIFEGUARD_SITE).rand48, &value);
  return value;
}
LIFEGUARD_HOOK long __wrap_lrand48() {
  long value = 0;
  lrand48_r(&generators(LIFEGUARD_SITE).rand48, &value);
  return value;
}

// std::random_device::_M_getval().
LIFEGUARD_HOOK unsigned __wrap__ZNSt13random_device9_M_getvalEv() { return entropy(); }
LIFEGUARD_HOOK unsigned __wrap_arc4random() { return entropy(); }

LIFEGUARD_HOOK ssize_t __wrap_getrandom(void* bytes, std::size_t size) {
  return fill_with_entropy(bytes, size);
}
LIFEGUARD_HOOK int __wrap_getentropy(void* bytes, std::size_t size) {
  fill_with_entropy(bytes, size);
  return 0;
}

}  // namespace lifeguard::checker
