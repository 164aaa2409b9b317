// Races byte by byte, through the C library, and on the heap.
#define _GNU_SOURCE
#include <assert.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "../case.h"
#include "spawn.h"

// Not static, so that the compiler keeps stores that this file never reads.
union {
  char bytes[64];
  uint64_t words[8];
  struct {
    unsigned low : 4;
    unsigned high : 4;
  } bits;
  struct __attribute__((packed)) {
    char padding[6];
    uint32_t across_words;
  } packed;
} shared;
char copy[64];

static void write_byte_0(void) { shared.bytes[0] = 'a'; }
static void write_byte_1(void) { shared.bytes[1] = 'b'; }
static void write_byte_9(void) { shared.bytes[9] = 'c'; }
static void write_zero(void) { shared.bytes[0] = 0; }
static void write_word_0(void) { shared.words[0] = 1; }
static void write_low_bits(void) { shared.bits.low = 1; }
static void write_high_bits(void) { shared.bits.high = 1; }
static void write_across_words(void) { shared.packed.across_words = 1; }
static void read_word_0(void) { assert(shared.words[0] != 1); }

CASE(neighbouring_bytes, "verified") { run_both(write_byte_0, write_byte_1); }
CASE(byte_inside_a_word, "data-race") { run_both(write_word_0, write_byte_1); }
CASE(neighbouring_bit_fields, "data-race") { run_both(write_low_bits, write_high_bits); }
CASE(unaligned_word, "data-race") { run_both(write_across_words, write_byte_9); }
CASE(writes_of_the_same_value, "data-race") { run_both(write_zero, write_zero); }
CASE(two_readers, "verified") { run_both(read_word_0, read_word_0); }

CASE(write_after_joining_one_of_two_readers, "data-race") {
  const pthread_t first = spawn(read_word_0);
  join(spawn(read_word_0));
  write_byte_1();
  join(first);
}

static void copy_out(void) { memcpy(copy, shared.bytes, sizeof copy); }
static void clear_nine_bytes(void) { memset(shared.bytes, 0, 9); }
static void shift_bytes(void) { memmove(shared.bytes + 1, shared.bytes, 16); }
static void compare_bytes(void) { assert(memcmp(shared.bytes, "zzzz", 4) != 0); }
static void copy_text(void) { strcpy(shared.bytes, "text"); }
static void measure_text(void) { assert(strlen(shared.bytes) < 8); }
static void format_text(void) { snprintf(shared.bytes, sizeof shared.bytes, "%d", 12345); }

CASE(memcpy_reads, "data-race") { run_both(copy_out, write_byte_9); }
CASE(memset_writes, "data-race") { run_both(clear_nine_bytes, write_byte_1); }
CASE(memset_stops_at_its_end, "verified") { run_both(clear_nine_bytes, write_byte_9); }
CASE(memmove_writes, "data-race") { run_both(shift_bytes, read_word_0); }
CASE(memcmp_reads, "data-race") { run_both(compare_bytes, write_byte_0); }
CASE(strcpy_writes, "data-race") { run_both(copy_text, read_word_0); }
CASE(strlen_reads, "data-race") { run_both(measure_text, write_byte_0); }
CASE(snprintf_writes, "data-race") { run_both(format_text, format_text); }

// The C library writes the only thing that tells the two orders apart.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void parse_locked(const char* text) {
  pthread_mutex_lock(&mutex);
  sscanf(text, "%7s", shared.bytes);
  pthread_mutex_unlock(&mutex);
}

static void parse_left(void) { parse_locked("left"); }
static void parse_right(void) { parse_locked("right"); }

static void expect_text(const char* text) {
  run_both(parse_left, parse_right);
  assert(strcmp(shared.bytes, text) == 0);
}

CASE(library_write_from_the_right, "assertion") { expect_text("left"); }
CASE(library_write_from_the_left, "assertion") { expect_text("right"); }

int* block;

static void write_block(void) { *block = 1; }
static void free_block(void) { free(block); }

static void use_own_block(void) {
  int* volatile own = malloc(sizeof *own);
  *own = 1;
  free(own);
  own = NULL;
}

CASE(blocks_are_reused_without_a_race, "verified") { run_both(use_own_block, use_own_block); }

CASE(frees_on_another_thread, "verified") {
  block = malloc(sizeof *block);
  join(spawn(free_block));
  use_own_block();
}

CASE(free_against_a_write, "@(use-after-free|data-race)") {
  block = malloc(sizeof *block);
  run_both(write_block, free_block);
}

CASE(write_after_free, "use-after-free") {
  block = malloc(sizeof *block);
  join(spawn(free_block));
  write_block();
}

CASE(write_after_free_and_malloc, "use-after-free") {
  block = malloc(sizeof *block);
  free_block();
  int* volatile next = malloc(sizeof *next);
  join(spawn(write_block));
  free(next);
}

CASE(write_after_realloc, "use-after-free") {
  block = malloc(sizeof *block);
  int* grown = realloc(block, 4096);
  join(spawn(write_block));
  free(grown);
}

CASE(frees_twice, "double-free") {
  block = malloc(sizeof *block);
  join(spawn(free_block));
  free_block();
}

CASE(frees_a_global, "@(misuse|crash|abort|double-free)") {
  block = (int*)shared.bytes;
  join(spawn(free_block));
}

CASE(every_allocator, "verified") {
  char* zeros = calloc(100, 1);
  assert(zeros[0] == 0 && zeros[99] == 0);
  zeros[99] = 'x';
  zeros = realloc(zeros, 100000);
  assert(zeros[99] == 'x');
  void* aligned = aligned_alloc(4096, 4096);
  void* also_aligned = NULL;
  assert(posix_memalign(&also_aligned, 256, 10) == 0);
  assert((uintptr_t)aligned % 4096 == 0 && (uintptr_t)also_aligned % 256 == 0);
  char* duplicate = strdup("text");
  char* formatted = NULL;
  assert(asprintf(&formatted, "%s!", duplicate) == 5);
  run_both(write_byte_0, write_byte_1);
  assert(strcmp(formatted, "text!") == 0);
  void* blocks[] = {zeros, aligned, also_aligned, duplicate, formatted, NULL};
  for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
}

CASE(race_on_a_duplicated_string, "data-race") {
  block = (int*)strdup("enough text");
  run_both(write_block, write_block);
}

static void increment_block_locked(void) {
  pthread_mutex_lock(&mutex);
  ++*block;
  pthread_mutex_unlock(&mutex);
}

static void count_in(int* memory) {
  block = memory;
  run_both(increment_block_locked, increment_block_locked);
  assert(*block == 2);
}

static int* map_a_page(void) {
  return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

CASE(counter_in_mapped_memory, "verified") { count_in(map_a_page()); }

CASE(race_in_mapped_memory, "data-race") {
  block = map_a_page();
  run_both(write_block, write_block);
}

CASE(counter_in_a_large_block, "verified") {
  const size_t count = 1 << 20;
  int* large = calloc(count, sizeof *large);
  count_in(large + count - 1);
  free(large);
}

enum { table_words = 10 << 17 };
static uint64_t* table;

static void sum_table(void) {
  uint64_t sum = 0;
  for (size_t word = 0; word < table_words; ++word) sum += table[word];
  assert(sum == table_words);
}

CASE(ten_megabytes_that_are_only_read, "verified") {
  table = malloc(table_words * sizeof *table);
  for (size_t word = 0; word < table_words; ++word) table[word] = 1;
  run_both(sum_table, sum_table);
  free(table);
}

static void read_first_word(void) { assert(table[0] == 1); }

// The two last reads of the local share a log with a long loop, whose repeated reads are skipped.
CASE(local_ends_just_before_a_long_loop, "use-after-free") {
  const pthread_t company = spawn(write_byte_0);
  {
    uint64_t local = 1;
    table = &local;
    join(spawn(read_first_word));
    read_first_word();
  }
  read_first_word();
  for (int round = 0; round < 10000; ++round) write_byte_9();
  join(company);
}

static atomic_int turn;

static void allocate_until_told(void) {
  while (turn == 0) use_own_block();
}

static void tell(void) { turn = 1; }

CASE(loop_that_allocates_and_frees, "verified") { run_both(allocate_until_told, tell); }

CASE(relies_on_malloc_giving_zeros, "uninitialised") {
  const volatile int* stop = malloc(sizeof *stop);
  assert(!*stop);
}

static pthread_t borrower;

__attribute__((noinline)) static void lend_a_local(void) {
  int locals[256] = {0};
  block = locals;
  borrower = spawn(write_block);
}

CASE(local_outlived_by_a_thread, "use-after-free") {
  lend_a_local();
  join(borrower);
}

static void count_to_a_million(void) {
  for (int i = 0; i < 1000000; i++) {
    shared.words[0]++;
    atomic_signal_fence(memory_order_seq_cst);  // Keeps the loop from becoming one addition.
  }
}

CASE(a_million_unguarded_increments, "data-race") {
  run_both(count_to_a_million, count_to_a_million);
}

// Lands on the second array, whichever way that lies.
__attribute__((noinline)) static void index_from_one_into(int* first, const int* second) {
  const long distance = (long)((uintptr_t)second - (uintptr_t)first) / (long)sizeof(int);
  first[distance] = 1;
}

CASE(index_jumps_into_another_block, "out-of-bounds") {
  int* first = calloc(4, sizeof(int));
  index_from_one_into(first, calloc(4, sizeof(int)));
}

CASE(index_jumps_into_another_local, "out-of-bounds") {
  int first[4] = {0};
  int second[4] = {0};
  index_from_one_into(first, second);
}

CASE(index_jumps_into_another_global, "out-of-bounds") {
  static int first[4];
  static int second[4];
  index_from_one_into(first, second);
}

CASE(index_goes_far_within_one_object, "verified") {
  static int global[100];
  int local[100] = {0};
  int* heap = calloc(100, sizeof(int));
  int* arrays[] = {global, local, heap};
  for (int each = 0; each < 3; each++) {
    index_from_one_into(arrays[each], arrays[each] + 99);
    index_from_one_into(arrays[each] + 100, arrays[each]);
    assert(arrays[each][0] == 1 && arrays[each][99] == 1);
  }
  free(heap);
}

static int divisor;

CASE(unused_quotient_of_zero, "crash") {
  const int mean = 10 / divisor;  // NOLINT(clang-analyzer-core.DivideZero)
  (void)mean;
}

static void** no_table;

CASE(unused_read_through_null, "crash") {
  const void* first = no_table[0];
  (void)first;
}

static _Alignas(8) char packet[16];

CASE(atomic_is_misaligned, "misuse") {
  __atomic_fetch_add((int*)(packet + 6), 1, __ATOMIC_SEQ_CST);
}

CASE(volatile_is_misaligned, "verified") {
  struct __attribute__((packed)) Header {
    char kind;
    volatile int length;
  }* header = (struct Header*)packet;
  header->length = 3;
  assert(header->length == 3);
}
