// Constants, members and bits, in the spellings that the compiler treats apart.
#include <alloca.h>
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "../case.h"

static int seen;
size_t twelve = 12;

CASE(string_literal_is_written, "crash") {
  char* name = "worker";
  name[0] = 'W';
}

struct User {
  int id;
  char name[8];
  int age[4];
  int height;
};
static struct User users[2];

CASE(member_of_a_global_is_overrun, "out-of-bounds") {
  memcpy(users[1].name, "Christopher", twelve);
}

CASE(member_is_overrun_from_its_middle, "out-of-bounds") {
  struct User user;
  memmove(&user.name[2], "Christopher", twelve - 5);
}

CASE(members_are_filled_to_their_ends, "verified") {
  memcpy(users[1].name, "Christopher", twelve - 4);
  memset(&users[0].age[1], 1, twelve);
  memset(&users[1], 0, sizeof users[1]);
}

struct Message {
  _Alignas(16) int length;
  char text[1];
};

CASE(array_of_one_runs_on_into_padding, "verified") {
  struct Message* message = malloc(sizeof *message + twelve);
  memcpy(message->text, "Christopher", twelve);
  free(message);
}

CASE(alloca_outlives_its_condition, "verified") {
  char* bytes;
  if ((bytes = alloca(16)) == NULL) return;  // NOLINT(bugprone-assignment-in-if-condition)
  memcpy(bytes, "Christopher", twelve);
}

CASE(pointer_is_unset_although_its_address_is_kept, "uninitialised") {
  int* head;
  int** tail = &head;
  if (*tail == NULL) seen = 1;
}

CASE(unset_flags_are_added_to, "uninitialised") {
  int flags;
  if (twelve == 0) flags = 1;
  seen = flags | 4;
}

CASE(unset_bit_is_tested_with_a_computed_mask, "uninitialised") {
  unsigned* marks = malloc(sizeof *marks);
  *marks |= 1U << 3;
  if ((*marks & 1U << twelve) != 0) seen = 1;
}

struct Options {
  unsigned verbose : 1;
  unsigned quiet : 1;
  unsigned forced : 1;
};

static struct Options quiet_options(void) {
  struct Options options;
  options.quiet = 1;
  return options;
}

CASE(unset_bit_is_copied_and_tested, "uninitialised") {
  const struct Options options = quiet_options();
  if (options.forced) seen = 1;
}

CASE(set_bit_is_copied_and_tested, "verified") {
  const struct Options options = quiet_options();
  assert(options.quiet);
}

CASE(bit_was_set_only_in_the_last_round, "uninitialised") {
  for (int round = 0; round < 2; ++round) {
    struct Options options;
    options.quiet = 1;
    if (round == 0) options.forced = 1;
    if (options.forced) seen = 1;
  }
}

CASE(last_of_many_bits_is_set_and_tested, "verified") {
  struct {
    uint64_t address : 48, length : 16, tag : 63, is_valid : 1;
  } entry;
  entry.is_valid = 0;
  assert(!entry.is_valid);
}

CASE(pointer_lags_a_round_behind_its_index, "verified") {
  int numbers[3] = {1, 2, 3};
  const int* previous;
  for (int at = 0; at <= 3; ++at) {
    const int* present = &numbers[at];
    if (at > 0) seen += *previous;
    previous = present;
  }
  assert(seen == 6);
}
