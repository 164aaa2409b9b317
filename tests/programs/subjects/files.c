// Files and the C library's own state, which every execution must find as the first one did.
#define _GNU_SOURCE
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

static FILE* shared;
static atomic_int turns;

static void take_a_turn(void) { turns++; }

static void read_this_file(void) {
  FILE* file = fopen(__FILE__, "r");
  char slashes[3] = "";
  assert(fscanf(file, "%2s", slashes) == 1 && strcmp(slashes, "//") == 0);
  take_a_turn();
  char* line = NULL;
  size_t size = 0;
  assert(getline(&line, &size, file) > 0 && strncmp(line, " Files and", 10) == 0);
  take_a_turn();
  while (getline(&line, &size, file) > 0) {
  }
  assert(feof(file) && strcmp(line, "}\n") == 0 && ftell(file) > 1000);
  rewind(file);
  assert(fgetc(file) == '/');
  free(line);
  assert(fclose(file) == 0);
}

CASE(each_thread_reads_a_file, "verified") { run_both(read_this_file, read_this_file); }

static void expect_the_first_line(void) {
  char line[128];
  assert(fgets(line, sizeof line, shared) != NULL && line[0] == '/');
}

static void skip_a_line(void) {
  char line[128];
  assert(fgets(line, sizeof line, shared) != NULL);
}

CASE(threads_share_a_stream, "verified") {
  shared = fopen(__FILE__, "r");
  run_both(skip_a_line, skip_a_line);
  assert(fgetc(shared) == '#');
}

CASE(either_thread_may_read_first, "assertion") {
  shared = fopen(__FILE__, "r");
  run_both(expect_the_first_line, skip_a_line);
}

CASE(descriptor_keeps_its_place, "verified") {
  static char large[1 << 16];
  const int file = open(__FILE__, O_RDONLY);
  run_both(take_a_turn, take_a_turn);
  assert(read(file, large + 8192, 3) == 3 && read(file, large + 8195, 5) == 5);
  assert(strcmp(large + 8192, "// Files") == 0 && lseek(file, 0, SEEK_CUR) == 8);
  assert(close(file) == 0 && close(file) == -1);
}

CASE(missing_files, "verified") {
  assert(fopen("/no/such/file", "r") == NULL && errno == ENOENT);
  assert(fopen("/no/such/file", "w") == NULL && errno == ENOENT);
}

static void log_a_line(void) { assert(fprintf(shared, "%d\n", turns++) == 2); }
static void close_the_log(void) { fclose(shared); }

CASE(log_is_shared, "verified") {
  shared = fopen("lifeguard-test.log", "w");
  run_both(log_a_line, log_a_line);
  assert(fflush(shared) == 0 && fclose(shared) == 0);
  assert(access("lifeguard-test.log", F_OK) == 0);
}

CASE(log_is_closed_too_early, "@(use-after-free|data-race)") {
  shared = fopen("lifeguard-test.log", "a");
  run_both(log_a_line, close_the_log);
}

CASE(makes_a_folder, "verified") {
  assert(mkdir("lifeguard-test", 0700) == 0);
  assert(mkdir("lifeguard-test", 0700) != 0);
}

CASE(reads_back_what_it_wrote, "verified") {
  FILE* log = fopen("lifeguard-test.log", "w");
  fputs("a", log);
  fclose(log);
  assert(fgetc(fopen("./lifeguard-test.log", "r")) == 'a');
}

static int lines;

static void count_under_the_stream_lock(void) {
  flockfile(stdout);
  printf("%d\n", lines++);
  funlockfile(stdout);
}

CASE(stream_lock_excludes, "verified") {
  run_both(count_under_the_stream_lock, count_under_the_stream_lock);
}

static int open_and_lock(int operation) {
  const int file = open(__FILE__, O_RDONLY);
  assert(flock(file, operation) == 0);
  return file;
}

static void count_under_an_exclusive_lock(void) {
  const int file = open_and_lock(LOCK_EX);
  lines++;
  assert(flock(file, LOCK_UN) == 0);
}

static void count_under_a_shared_lock(void) {
  const int file = open_and_lock(LOCK_SH);
  lines++;
  close(file);
}

CASE(file_lock_excludes, "verified") {
  run_both(count_under_an_exclusive_lock, count_under_an_exclusive_lock);
  run_both(count_under_an_exclusive_lock, count_under_a_shared_lock);
  assert(lines == 4);
}

CASE(shared_file_locks_do_not_exclude, "data-race") {
  run_both(count_under_a_shared_lock, count_under_a_shared_lock);
}

CASE(file_lock_belongs_to_the_open_file, "verified") {
  const int first = open_and_lock(LOCK_EX);
  const int copy = dup(first);
  const int second = open(__FILE__, O_RDONLY);
  assert(flock(copy, LOCK_EX | LOCK_NB) == 0 && close(first) == 0);
  assert(flock(second, LOCK_SH | LOCK_NB) == -1 && errno == EWOULDBLOCK);
  assert(close(copy) == 0 && flock(second, LOCK_EX | LOCK_NB) == 0);
  assert(flock(copy, LOCK_UN) == -1 && errno == EBADF);
  assert(flock(second, LOCK_SH | LOCK_EX) == -1 && errno == EINVAL);
}

CASE(failed_conversion_loses_the_file_lock, "verified") {
  const int first = open_and_lock(LOCK_SH);
  const int second = open_and_lock(LOCK_SH);
  assert(flock(first, LOCK_EX | LOCK_NB) == -1 && errno == EWOULDBLOCK);
  assert(flock(second, LOCK_EX | LOCK_NB) == 0);
}

CASE(file_lock_is_never_released, "deadlock") {
  open_and_lock(LOCK_SH);
  join(spawn(count_under_an_exclusive_lock));
}

static char* message;

static void print_message(void) { printf("%d %g %s\n", 1, 2.5, message); }
static void change_message(void) { message[1] = '!'; }

CASE(printf_reads_its_strings, "data-race") {
  message = strdup("text");
  run_both(print_message, change_message);
}

CASE(prints_a_freed_string, "use-after-free") {
  assert(asprintf(&message, "task %d", 7) > 0);
  free(message);
  join(spawn(print_message));
}

static void split_own_text(void) {
  char text[] = "a b";
  strtok(text, " ");
}

static void stamp_the_time(void) { puts(ctime(&(time_t){0})); }

static void stamp_the_time_safely(void) {
  char text[32];
  puts(ctime_r(&(time_t){0}, text));
}

CASE(strtok_is_not_thread_safe, "data-race") { run_both(split_own_text, split_own_text); }
CASE(ctime_is_not_thread_safe, "data-race") { run_both(stamp_the_time, stamp_the_time); }
CASE(ctime_r_is, "verified") { run_both(stamp_the_time_safely, stamp_the_time_safely); }

CASE(strtok_keeps_its_place, "verified") {
  char text[] = "a b c";
  assert(*strtok(text, " ") == 'a');
  run_both(take_a_turn, take_a_turn);
  assert(*strtok(NULL, " ") == 'b');
}

static struct stat facts_of(int file) {
  struct stat facts;
  assert(fstat(file, &facts) == 0);
  return facts;
}

CASE(keeps_permissions, "verified") {
  char name[] = "uniqueXXXXXX";
  assert(facts_of(mkstemp(name)).st_mode == (S_IFREG | 0600));
  assert(umask(027) == 022);
  const int file = open("made", O_CREAT | O_WRONLY, 0666);
  assert(facts_of(file).st_mode == (S_IFREG | 0640));
  assert(fchmod(file, 0444) == 0 && facts_of(file).st_mode == (S_IFREG | 0444));
  assert(chmod("made", 0700) == 0 && facts_of(file).st_mode == (S_IFREG | 0700));
}

CASE(counts_links, "verified") {
  const int file = creat("first", 0644);
  assert(link("first", "second") == 0 && facts_of(file).st_nlink == 2);
  assert(rename("first", "third") == 0 && facts_of(file).st_nlink == 2);
  assert(unlink("second") == 0 && unlink("third") == 0 && facts_of(file).st_nlink == 0);
}

static int watched;

static void write_later(void) {
  sleep(2);
  assert(write(watched, "b", 1) == 1);
}

CASE(write_moves_the_time_of_a_file, "verified") {
  watched = creat("watched", 0644);
  const struct stat before = facts_of(watched);
  join(spawn(write_later));
  assert(facts_of(watched).st_mtime >= before.st_mtime + 2);
}

CASE(counts_on_a_sorted_folder, "assertion") {
  mkdir("spool", 0700);
  close(creat("spool/1", 0600));
  close(creat("spool/2", 0600));
  DIR* folder = opendir("spool");
  const struct dirent* entry = readdir(folder);
  while (entry->d_name[0] == '.') entry = readdir(folder);
  assert(entry->d_name[0] == '1');
}

CASE(sends_a_file, "verified") {
  const int from = open("from", O_CREAT | O_RDWR, 0600);
  const int to = open("to", O_CREAT | O_RDWR, 0600);
  off_t offset = 1;
  assert(pwrite(from, "abc", 3, 0) == 3 && sendfile(to, from, &offset, 9) == 2 && offset == 3);
  assert(sendfile(to, from, NULL, 1) == 1 && lseek(from, 0, SEEK_CUR) == 1);
  char sent[4] = "";
  assert(pread(to, sent, 3, 0) == 3 && strcmp(sent, "bca") == 0);
}

CASE(reopens_a_stream, "verified") {
  FILE* file = fopen("first.log", "w");
  fputs("one\n", file);
  assert(freopen("second.log", "a+", file) == file && fputs("two\n", file) >= 0);
  char line[8];
  assert(freopen("first.log", "r", file) && fgetc(file) == 'o' && fputc('x', file) == EOF);
  assert(freopen("second.log", "r", file) && strcmp(fgets(line, sizeof line, file), "two\n") == 0);
  assert(freopen("first.log", "a", file) && fputc('!', file) == '!' && ftell(file) == 5);
  fclose(file);
}

static const char* map_a_log(int* descriptor) {
  *descriptor = open("mapped.log", O_RDWR | O_CREAT, 0600);
  assert(write(*descriptor, "a", 1) == 1);
  return mmap(NULL, 1, PROT_READ, MAP_SHARED, *descriptor, 0);
}

CASE(mapped_file_is_truncated, "unsupported: *has mapped*") {
  int descriptor = 0;
  map_a_log(&descriptor);
  assert(ftruncate(descriptor, 0) == 0);
}

CASE(mapped_file_grows_and_changes_later, "verified") {
  int descriptor = 0;
  const char* mapping = map_a_log(&descriptor);
  assert(write(descriptor, "b", 1) == 1 && mapping[0] == 'a');
  munmap((void*)mapping, 1);
  assert(ftruncate(descriptor, 0) == 0 && lockf(descriptor, F_LOCK, 0) == 0);
}

CASE(wrong_record_locks_fail, "verified") {
  const int writer = open("records", O_CREAT | O_WRONLY, 0600);
  const int reader = open("records", O_RDONLY);
  assert(lockf(writer, 12345, 0) == -1 && errno == EINVAL);
  assert(lockf(reader, F_LOCK, 0) == -1 && errno == EBADF);
  assert(lockf(reader, F_TEST, 0) == 0 && lockf(writer, F_TLOCK, 0) == 0);
  struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
  assert(fcntl(writer, F_SETLK, &lock) == -1 && errno == EBADF);
  assert(fcntl(reader, F_SETLK, &lock) == 0);
}

CASE(record_lock_is_half_filled_in, "uninitialised*") {
  struct flock lock;
  lock.l_type = F_WRLCK;
  lock.l_whence = SEEK_SET;
  fcntl(open("records", O_CREAT | O_WRONLY, 0600), F_SETLK, &lock);
}

static int rotated_log;

static void write_to_rotated_log(void) { assert(write(rotated_log, "log", 3) == 3); }

// Answers the size of the new file.
static off_t rotate_beside_a_writer(void) {
  rotated_log = open("old.log", O_CREAT | O_WRONLY | O_TRUNC, 0600);
  const int fresh = open("new.log", O_CREAT | O_WRONLY | O_TRUNC, 0600);
  const pthread_t writer = spawn(write_to_rotated_log);
  dup2(fresh, rotated_log);
  join(writer);
  return lseek(fresh, 0, SEEK_END);
}

CASE(log_is_rotated_beside_a_writer, "verified") { rotate_beside_a_writer(); }
CASE(writer_may_get_the_old_log, "assertion") { assert(rotate_beside_a_writer() == 3); }
CASE(writer_may_get_the_new_log, "assertion") { assert(rotate_beside_a_writer() == 0); }

CASE(putenv_keeps_a_freed_string, "use-after-free") {
  char* assignment = strdup("WORKERS=1");
  putenv(assignment);
  free(assignment);
  assert(getenv("WORKERS_AT_MOST") == NULL);
}

static char one_buffer[BUFSIZ];

static FILE* buffered_file(void) {
  FILE* file = tmpfile();
  setvbuf(file, one_buffer, _IOFBF, sizeof one_buffer);
  return file;
}

CASE(two_streams_share_a_buffer, "misuse") {
  FILE* first = buffered_file();
  fclose(buffered_file());
  fclose(first);
}

CASE(buffer_serves_streams_in_turn, "verified") {
  fclose(buffered_file());
  fclose(buffered_file());
}

static int lines_tried;

static void try_to_log(void) {
  if (ftrylockfile(stdout) != 0) return;
  ++lines_tried;
  funlockfile(stdout);
}

CASE(stream_lock_is_tried, "verified") {
  run_both(try_to_log, try_to_log);
  assert(lines_tried >= 1);
}

CASE(stream_lock_is_tried_in_vain, "assertion") {
  run_both(try_to_log, try_to_log);
  assert(lines_tried == 2);
}

CASE(path_leads_through_a_file, "verified") {
  struct stat status;
  close(creat("plain", S_IRWXU));
  assert(open("plain/inner", O_RDONLY) == -1 && errno == ENOTDIR);
  assert(stat("plain/inner/most", &status) == -1 && errno == ENOTDIR);
  assert(mkdir("plain/inner/most", S_IRWXU) == -1 && errno == ENOTDIR);
  assert(rename("plain", "plain/inner") == -1 && errno == ENOTDIR);
  assert(stat("absent/inner", &status) == -1 && errno == ENOENT);
}

CASE(flushing_input_gives_back_what_was_read_ahead, "verified") {
  const int descriptor = creat("letters", S_IRWXU);
  assert(write(descriptor, "abc", 3) == 3);
  FILE* file = fopen("letters", "r");
  assert(fgetc(file) == 'a' && fflush(file) == 0);
  assert(lseek(fileno(file), 0, SEEK_CUR) == 1);
  assert(fgetc(file) == 'b');
  fclose(file);
}

static void say_goodbye(void) { puts("goodbye"); }
static void close_output(void) { fclose(stdout); }

CASE(output_is_used_after_it_is_closed, "misuse") {
  close_output();
  say_goodbye();
}

static void close_output_later(void) {
  take_a_turn();
  close_output();
}

static void print_unless_late(void) {
  if (turns == 0) say_goodbye();
}

CASE(output_is_closed_beside_its_user, "data-race") {
  run_both(print_unless_late, close_output_later);
}

CASE(output_is_closed_last, "verified") {
  run_both(say_goodbye, say_goodbye);
  close_output();
}
