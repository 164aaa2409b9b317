// What C's streams hold back, and where they begin.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

#include "../case.h"
#include "spawn.h"

static void do_nothing(void) {}

static long size_of_log(void) {
  struct stat status;
  stat("log", &status);
  return status.st_size;
}

static void write_log(void) {
  FILE* file = fopen("log", "w");
  fputs("head", file);
  fclose(file);
}

CASE(output_is_not_flushed_after_a_join, "assertion") {
  join(spawn(do_nothing));
  fputs("head", fopen("log", "w"));
  assert(size_of_log() == 4);
}

CASE(full_buffer_goes_out_in_blocks, "verified") {
  static const char record[5000];
  fwrite(record, sizeof record, 1, fopen("log", "w"));
  assert(size_of_log() == 4096);
}

CASE(appending_starts_at_the_end, "verified") {
  write_log();
  assert(ftell(fopen("log", "a")) == 4);
  char name[] = "logXXXXXX";
  assert((fcntl(mkostemp(name, O_APPEND), F_GETFL) & O_APPEND) != 0);
}

CASE(part_of_an_item_overruns_its_block, "out-of-bounds") {
  write_log();
  fread(malloc(2), 8, 1, fopen("log", "r"));
}

static void flush_all(void) { fflush(NULL); }

CASE(all_are_flushed_while_one_is_closed, "verified") {
  run_both(write_log, flush_all);
  assert(size_of_log() == 4);
}

CASE(closing_tells_of_a_full_disk, "verified") {
  join(spawn(do_nothing));
  FILE* file = fopen("/dev/full", "w");
  fputs("head", file);
  assert(fclose(file) == EOF && errno == ENOSPC);
}

static void print_line(void) { puts("a"); }

CASE(line_and_its_end_stay_together, "verified") {
  freopen("log", "w", stdout);
  setvbuf(stdout, NULL, _IONBF, 0);
  run_both(print_line, print_line);
  char text[5] = "";
  fread(text, 1, 4, fopen("log", "r"));
  assert(strcmp(text, "a\na\n") == 0);
}

static void keep_output(void) { flockfile(stdout); }

CASE(ended_thread_has_left_a_stream_locked, "deadlock") {
  join(spawn(keep_output));
  print_line();
}

CASE(freed_wide_text_is_formatted, "use-after-free") {
  wchar_t* text = calloc(2, sizeof *text);
  free(text);
  printf("%ls", text);  // NOLINT(clang-analyzer-unix.Malloc)
}

CASE(program_finds_its_own_file, "verified") {
  char path[4096];
  assert(readlink("/proc/self/exe", path, sizeof path) > 0 && path[0] == '/');
  assert(readlink("/", path, sizeof path) == -1 && errno == EINVAL);
}
