// Random numbers: libc's generators, with their state where it is rolled back, and true randomness.
#include "checker/hooks/os/entropy.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "checker/base/digest.hpp"
#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

struct Generators {
  Generators() { initstate_r(1, rand_state.data(), rand_state.size(), &rand); }

  random_data rand{};
  std::array<char, 128> rand_state{};
  drand48_data rand48{};
};
LIFEGUARD_STATE char rand48_uses = 0;
const NamedState rand48_name(rand48_uses, "drand48's state");
LIFEGUARD_STATE Generators* libc_generators = nullptr;

Generators& generators(std::uintptr_t site) {
  if (!port.alone) touch(&libc_generators, Order::relaxed, site);
  return made_on_demand(libc_generators);
}

// Unlike rand(), these take no lock.
drand48_data* rand48_state() {
  log_write(&rand48_uses, sizeof rand48_uses);
  return &made_on_demand(libc_generators).rand48;
}

// A seed that changes with the clock makes the search no proof.
template <class Seed>
Seed noted(Seed seed) {
  ask(service::seed, {.operand = static_cast<Value>(seed)});
  return seed;
}

thread_local std::uint64_t entropy_drawn = 0;

std::uint64_t entropy() {
  spoil_proof(
      "the program is not deterministic: it draws true random numbers, as from std::random_device, "
      "and only one sequence was tried");
  return hash_of(identified(port.thread), ++entropy_drawn);
}

}  // namespace

ssize_t fill_with_entropy(void* bytes, std::size_t size) {
  std::generate_n(static_cast<unsigned char*>(bytes), size, entropy);
  return static_cast<ssize_t>(size);
}

LIFEGUARD_MODEL(long, random, ()) {
  std::int32_t value = 0;
  random_r(&generators(LIFEGUARD_SITE).rand, &value);
  return value;
}
LIFEGUARD_ALIAS(rand, random);

LIFEGUARD_MODEL(void, srandom, (unsigned seed)) {
  srandom_r(noted(seed), &generators(LIFEGUARD_SITE).rand);
}
LIFEGUARD_ALIAS(srand, srandom);

LIFEGUARD_LOGGED(int, rand_r, (unsigned* seed)) {
  noted(read_value(seed));
  const int value = rand_r(seed);
  log_write(seed, sizeof *seed);
  return value;
}

LIFEGUARD_MODEL(void, srand48, (long seed)) { srand48_r(noted(seed), rand48_state()); }
LIFEGUARD_MODEL(double, drand48, ()) {
  double value = 0;
  drand48_r(rand48_state(), &value);
  return value;
}
LIFEGUARD_MODEL(long, lrand48, ()) {
  long value = 0;
  lrand48_r(rand48_state(), &value);
  return value;
}

LIFEGUARD_MODEL(long, mrand48, ()) {
  long value = 0;
  mrand48_r(rand48_state(), &value);
  return value;
}

template <auto Draw>
static auto draw_from(unsigned short* state) {
  drand48_data constants{};
  std::conditional_t<std::is_invocable_v<decltype(Draw), unsigned short*, drand48_data*, long*>,
                     long, double>
      value{};
  noted(hash_of(state[0], state[1], state[2]));
  Draw(state, &constants, &value);
  log_write(state, 3 * sizeof *state);
  return value;
}
static const Model own_state_generators[]{{"erand48", draw_from<erand48_r>, Callers::program},
                                          {"nrand48", draw_from<nrand48_r>, Callers::program},
                                          {"jrand48", draw_from<jrand48_r>, Callers::program}};

LIFEGUARD_LOGGED(int, initstate_r,
                 (unsigned seed, char* state, std::size_t size, random_data* generator)) {
  read_value(&generator->state);  // glibc follows it, unless it is null.
  const int result = initstate_r(noted(seed), state, size, generator);
  log_write(state, size);
  log_write(generator, sizeof *generator);
  return result;
}
LIFEGUARD_LOGGED(int, srandom_r, (unsigned seed, random_data* generator)) {
  log_write(generator, sizeof *generator);
  return srandom_r(noted(seed), generator);
}

// std::random_device::_M_getval().
LIFEGUARD_MODEL(unsigned, _ZNSt13random_device9_M_getvalEv, ()) { return entropy(); }
LIFEGUARD_LOGGED(unsigned, arc4random, ()) { return entropy(); }

LIFEGUARD_LOGGED(ssize_t, getrandom, (void* bytes, std::size_t size)) {
  log_write(bytes, fill_with_entropy(bytes, size));
  return static_cast<ssize_t>(size);
}
LIFEGUARD_LOGGED(int, getentropy, (void* bytes, std::size_t size)) {
  model_getrandom(bytes, size);
  return 0;
}

}  // namespace lifeguard::checker
