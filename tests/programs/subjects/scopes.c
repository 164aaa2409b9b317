// Lifetimes that clang does not mark, bits that were never written, and copies that overlap.
#include <assert.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../case.h"
#include "spawn.h"

static int* kept;
static int seen;
static jmp_buf back;

CASE(jump_skips_an_initialiser, "uninitialised") {
  for (int round = 0; round < 2; ++round) {
    switch (round) {
      case 0:;
        int value = 1;
        break;
      default:
        seen = value + 1;
    }
  }
}

CASE(scope_entered_by_a_jump_ends, "use-after-free") {
  goto inside;
  {
    int value;
  inside:
    value = 1;
    kept = &value;
  }
  seen = *kept;
}

static void read_kept(const int* unused) { seen = *kept + *unused; }

CASE(jumps_within_a_scope_keep_it, "verified") {
  for (int round = 0; round < 2; ++round) {
    if (round == 1) goto inside;
    {
      int value;
    inside:
      value = 0;
      kept = &value;
    again:;
      __attribute__((cleanup(read_kept))) const int guard = 1;
      if (++*kept < 3) goto again;
    }
    assert(seen == 4);
  }
}

static void keep_and_jump(void) {
  int value = 1;
  kept = &value;
  longjmp(back, 1);
}

CASE(frame_left_by_longjmp, "use-after-free") {
  if (setjmp(back) == 0) keep_and_jump();
  seen = *kept;
}

CASE(scope_left_by_longjmp, "use-after-free") {
  if (setjmp(back) == 0) {
    int value = 1;
    kept = &value;
    longjmp(back, 1);
  }
  seen = *kept;
}

CASE(longjmp_within_a_scope_keeps_it, "verified") {
  for (int round = 0; round < 2; ++round) {
    int value = 5;
    int* volatile pointer = &value;
    if (setjmp(back) == 0) keep_and_jump();
    assert(*pointer == 5);
  }
}

static char text[32] = "abcdef";

CASE(sprintf_overlaps, "misuse") { sprintf(text, "%s!", text); }
CASE(strcpy_overlaps, "misuse") { strcpy(text, text + 1); }
CASE(strncpy_overlaps, "misuse") { strncpy(text + 1, text, 4); }
CASE(strcat_overlaps, "misuse") { strcat(text, text + 3); }

CASE(one_buffer_without_overlap, "verified") {
  strcpy(text + 7, text);
  snprintf(text, 7, "%.2s", text + 8);
  strncat(text, text + 7, 2);
  sprintf(text + 4, "%.2s", text);
  assert(strcmp(text, "bcabbc") == 0);
}

CASE(numbered_format, "verified") {
  int first = 0;
  char second[4];
  snprintf(text, sizeof text, "%3$.*2$s %1$.0f", 2.0, 3, (char[]){'a', 'b', 'c'});
  assert(sscanf(text, "%2$3s %1$d", &first, second) == 2 && first == 2);
}

CASE(numbered_format_reads_freed_text, "use-after-free") {
  char* freed = strdup("gone");
  free(freed);
  printf("%2$s %1$f", 1.0, freed);
}

struct Padded {
  char kind;
  int number;
};

static struct Padded* padded(int number) {
  struct Padded* made = malloc(sizeof *made);
  made->kind = 'a';
  made->number = number;
  return made;
}

CASE(swaps_padding_by_xor, "verified") {
  struct Padded* left = padded(1);
  struct Padded* right = padded(2);
  unsigned char* a = (unsigned char*)left;
  unsigned char* b = (unsigned char*)right;
  for (size_t i = 0; i < sizeof *left; ++i) {
    a[i] ^= b[i];
    b[i] ^= a[i];
    a[i] ^= b[i];
  }
  assert(left->number == 2 && right->number == 1);
}

CASE(checksum_of_padding, "uninitialised") {
  const unsigned char* bytes = (unsigned char*)padded(1);
  for (size_t i = 0; i < sizeof(struct Padded); ++i) seen ^= bytes[i];
}

CASE(compares_padding, "uninitialised") {
  seen = memcmp(padded(1), padded(1), sizeof(struct Padded));
}

struct Task {
  unsigned urgent : 1;
  unsigned cancelled : 1;
  int level : 5;
  unsigned char flags;
  double sum;
  long double wide;
};

static struct Task* new_task(void) { return malloc(sizeof(struct Task)); }

CASE(unset_bit_field, "uninitialised") {
  struct Task* task = new_task();
  task->urgent = 0;
  if (task->cancelled) seen = 1;
}

CASE(unset_signed_bit_field, "uninitialised") {
  struct Task* task = new_task();
  task->cancelled = 1;
  if (task->level < 0) seen = 1;
}

CASE(unset_flag, "uninitialised") {
  struct Task* task = new_task();
  task->flags |= 4;
  if ((task->flags & 2) != 0) seen = 1;
}

CASE(uses_only_bits_that_were_set, "verified") {
  struct Task* task = new_task();
  task->urgent = 1;
  task->level = -3;
  task->flags |= 4;
  task->flags &= ~2;
  assert(task->urgent && task->level == -3 && (task->flags & 6) == 4);
}

CASE(unset_sum_of_products, "uninitialised") { new_task()->sum += seen * 0.5; }
CASE(unset_long_double, "uninitialised") { new_task()->wide += 1; }

static struct {
  int slots[4];
  int after;
} ring;

static void fill_slot(int index) {
  int* slot = &ring.slots[index];
  *slot = 1;
}

CASE(element_by_address_in_the_next_member, "out-of-bounds") { fill_slot(4 + seen); }

CASE(end_of_a_member_array, "verified") {
  const int* end = &ring.slots[4 + seen];
  fill_slot(3);
  assert(end[-1] == 1 && end - ring.slots == 4);
}

static void* junk(void) { return malloc(8); }

CASE(masks_an_unset_word, "uninitialised") { seen = *(int*)junk() & 7; }
CASE(searches_unset_bytes, "uninitialised") { seen = memchr(junk(), 'x', 8) != NULL; }
CASE(swaps_an_unset_atomic, "uninitialised") { __sync_bool_compare_and_swap((int*)junk(), 0, 1); }

// Each line compares every byte, so each meets one that looks like junk.
#define COUNT_ABOVE(least) \
  for (int at = 0; at < 256; at++) seen += bytes[at] > (least)

static void meet_look_alikes(const unsigned char* last) {
  static unsigned char bytes[256];
  for (int at = 0; at < 256; at++) bytes[at] = at;
  COUNT_ABOVE(1);
  COUNT_ABOVE(2);
  COUNT_ABOVE(3);
  COUNT_ABOVE(4);
  seen += *last > 5;
  COUNT_ABOVE(6);
}

CASE(data_looks_like_junk, "verified") { meet_look_alikes(calloc(1, 1)); }
CASE(junk_among_look_alikes, "uninitialised") { meet_look_alikes(junk()); }

CASE(parses_a_number_with_no_end, "uninitialised") {
  char* digits = junk();
  digits[0] = '1';
  seen = atoi(digits);
}

CASE(copies_unset_bit_fields, "verified") {
  struct Task* copy = new_task();
  copy->urgent = new_task()->urgent;
}

static struct {
  char name[4];
  int after;
} record;

CASE(strncpy_overruns_a_member, "out-of-bounds") { strncpy(record.name, "a", 5 + seen); }
CASE(snprintf_overruns_a_member, "out-of-bounds") { snprintf(record.name, 8 + seen, "%d", 1234); }

CASE(sscanf_overruns_a_member, "out-of-bounds") {
  char word[8];
  sscanf("abcde f", "%s %s", record.name, word);
}

struct Counts {
  int each[4];
  int total;
};

CASE(memset_overruns_a_member, "out-of-bounds") {
  struct Counts counts;
  memset(counts.each, 0, sizeof counts + seen);
}

CASE(memcpy_overruns_a_member, "out-of-bounds") {
  const int more[5] = {0};
  struct Counts counts;
  memcpy(counts.each, more, sizeof more + seen);
}

CASE(struct_is_filled_from_its_first_member, "verified") {
  const int more[5] = {0};
  struct Counts counts;
  memset(&counts.each, 1, sizeof counts);
  memcpy(&counts, more, sizeof counts + seen);
  memcpy(counts.each, more, sizeof counts.each + seen);
  assert(counts.total == 0);
}

static void format_twice(int is_copied, const char* format, ...) {
  char text[16];
  va_list values;
  va_list copy;
  va_start(values, format);
  va_copy(copy, values);
  vsnprintf(text, sizeof text, format, values);
  vsnprintf(text, sizeof text, format, is_copied ? copy : values);
  va_end(copy);
  va_end(values);
}

CASE(arguments_are_copied_for_a_second_use, "verified") { format_twice(1, "%d", 7); }
CASE(arguments_are_used_twice, "use-after-free") { format_twice(0, "%d", 7); }

CASE(text_fills_a_member, "verified") {
  strncpy(record.name, text, sizeof record.name);
  snprintf(record.name, sizeof record.name, "%s", text);
  assert(fgets(record.name, sizeof record.name, stdin) == NULL);
}

CASE(reads_past_a_literal, "out-of-bounds") {
  const char* letters = "abc";
  seen = letters[4 + seen];
}

static _Thread_local int own_numbers[2];

static void set_own(int index) {
  int* numbers = own_numbers;
  numbers[index] = 1;
}

CASE(writes_past_a_thread_local, "out-of-bounds") { set_own(2 + seen); }
CASE(writes_within_a_thread_local, "verified") { set_own(1 + seen); }

CASE(array_of_variable_length_ends, "use-after-free") {
  int length = 2;
  if (length > 0) {
    int numbers[length];
    numbers[0] = 1;
    kept = numbers;
  }
  seen = *kept;
}

CASE(arrays_of_variable_length_nest, "verified") {
  for (int length = 1; length <= 2; ++length) {
    int outer[length + seen];
    kept = outer;
    {
      int inner[length];
      *kept = inner[length - 1] = length;
      kept = inner;
    }
    assert(outer[0] == length);
  }
}

static void do_nothing(void) {}

CASE(joins_into_an_int, "out-of-bounds") {
  struct {
    int status;
    int id;
  } worker = {0, 1};
  pthread_join(spawn(do_nothing), (void**)&worker.status);
}

CASE(prints_unset_bytes, "uninitialised") { fwrite(junk(), 1, 8, stdout); }
