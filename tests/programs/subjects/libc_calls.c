// The less common parts of libc and POSIX.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <assert.h>
#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <pwd.h>
#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>
#include <wchar.h>

#include "../case.h"
#include "spawn.h"

static FILE* stream;
static char* text;
static size_t size;

static void print_a(void) { fputs("a", stream); }
static void print_b(void) { fputs("b", stream); }

static void print_both_to_memory(void) {
  stream = open_memstream(&text, &size);
  run_both(print_a, print_b);
  fclose(stream);
}

CASE(memory_stream_has_both_writes, "verified") {
  print_both_to_memory();
  assert(size == 2 && (strcmp(text, "ab") == 0 || strcmp(text, "ba") == 0));
  free(text);
}

CASE(memory_stream_has_either_order, "assertion") {
  print_both_to_memory();
  assert(strcmp(text, "ab") == 0);
}

CASE(stream_over_a_buffer, "verified") {
  char buffer[8] = "12 34";
  int numbers[2];
  stream = fmemopen(buffer, strlen(buffer), "r");
  assert(fscanf(stream, "%d %d", &numbers[0], &numbers[1]) == 2 && fgetc(stream) == EOF);
  fclose(stream);
  stream = fmemopen(buffer, sizeof buffer, "w");
  fprintf(stream, "%d", numbers[0] + numbers[1]);
  assert(fflush(stream) == 0 && strcmp(buffer, "46") == 0);
  fputs("far too long", stream);
  assert(fflush(stream) == EOF && strcmp(buffer, "46far t") == 0);
}

CASE(stream_outlives_its_buffer, "use-after-free") {
  text = malloc(8);
  stream = fmemopen(text, 8, "w");
  free(text);
  print_a();
  fflush(stream);
}

CASE(captures_standard_output, "verified") {
  int ends[2];
  assert(pipe(ends) == 0);
  const int saved = dup(STDOUT_FILENO);
  dup2(ends[1], STDOUT_FILENO);
  stream = stdout;
  run_both(print_a, print_a);
  puts("!");
  fflush(stdout);
  dup2(saved, STDOUT_FILENO);
  puts("not captured");
  char captured[32] = "";
  assert(read(ends[0], captured, sizeof captured) == 4 && strcmp(captured, "aa!\n") == 0);
}

CASE(reads_redirected_input, "verified") {
  assert(freopen("numbers", "w", stdout) == stdout);
  printf("4 2");
  fflush(stdout);
  int number = 0;
  assert(freopen("numbers", "r", stdin) == stdin && scanf("%d ", &number) == 1);
  assert(number == 4 && getchar() == '2');
}

CASE(real_time_signals_queue, "verified") {
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGRTMIN);
  sigprocmask(SIG_BLOCK, &wanted, NULL);
  for (int value = 1; value <= 2; ++value) sigqueue(getpid(), SIGRTMIN, (union sigval){value});
  for (int value = 1; value <= 2; ++value) {
    siginfo_t info;
    sigwaitinfo(&wanted, &info);
    assert(info.si_code == SI_QUEUE && info.si_value.sival_int == value);
  }
  assert(sigtimedwait(&wanted, NULL, &(struct timespec){0, 0}) < 0);
}

static void* root;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static int compare_texts(const void* left, const void* right) { return strcmp(left, right); }
static void insert_key(void) { tsearch("b", &root, compare_texts); }
static void keep_key(void* key) { (void)key; }

static void insert_keys_under_lock(void) {
  pthread_mutex_lock(&mutex);
  insert_key();
  tsearch("a", &root, compare_texts);
  pthread_mutex_unlock(&mutex);
}

CASE(tree_under_a_lock, "verified") {
  run_both(insert_keys_under_lock, insert_keys_under_lock);
  tdelete("a", &root, compare_texts);
  assert(tfind("a", &root, compare_texts) == NULL);
  assert(**(char**)tfind("b", &root, compare_texts) == 'b');
  tdestroy(root, keep_key);
}

CASE(tree_without_a_lock, "data-race") { run_both(insert_key, insert_key); }

static int sockets[2];

static void send_two_messages(void) {
  assert(send(sockets[0], "one", 3, 0) == 3 && send(sockets[0], "three", 5, 0) == 5);
}

CASE(datagrams_keep_their_bounds, "verified") {
  assert(socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets) == 0);
  const pthread_t sender = spawn(send_two_messages);
  char bytes[8];
  assert(recv(sockets[1], bytes, 2, 0) == 2);
  assert(recvfrom(sockets[1], bytes, sizeof bytes, 0, NULL, NULL) == 5 && bytes[0] == 't');
  join(sender);
}

CASE(datagrams_have_no_end, "deadlock") {
  assert(socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets) == 0);
  close(sockets[0]);
  recv(sockets[1], &size, 1, 0);
}

static void convert_text_and_addresses(void) {
  wchar_t wide[4];
  char narrow[4];
  assert(mbstowcs(wide, "abc", 4) == 3 && wcstombs(narrow, wide, 4) == 3 && narrow[2] == 'c');
  assert(strcmp(inet_ntoa((struct in_addr){inet_addr("10.0.0.1")}), "10.0.0.1") == 0);
}

CASE(conversions_share_nothing, "verified") {
  run_both(convert_text_and_addresses, convert_text_and_addresses);
}

CASE(wide_text_overruns, "out-of-bounds") { mbstowcs(malloc(4), "abc", 4); }

static struct random_data generator;

static void draw(void) {
  int32_t number = 0;
  random_r(&generator, &number);
}

CASE(shares_a_generator, "data-race") {
  static char state[32];
  initstate_r(1, state, sizeof state, &generator);
  run_both(draw, draw);
}

CASE(priority_ceiling, "verified") {
  int ceiling = 0;
  assert(pthread_mutex_getprioceiling(&mutex, &ceiling) == EINVAL);
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_PROTECT);
  pthread_mutexattr_setprioceiling(&attributes, 5);
  pthread_mutex_init(&mutex, &attributes);
  assert(pthread_mutex_setprioceiling(&mutex, 7, &ceiling) == 0 && ceiling == 5);
  assert(pthread_mutex_getprioceiling(&mutex, &ceiling) == 0 && ceiling == 7);
}

static void look_up_root(void) { assert(getpwnam("root")->pw_uid == 0); }

CASE(facts_about_the_machine, "verified") {
  look_up_root();
  assert(getpwuid(getuid()) != NULL && getpwent() != NULL && pathconf("/", _PC_NAME_MAX) == 255);
}

CASE(shares_the_user_entry, "data-race") { run_both(look_up_root, look_up_root); }

// The name of the time zone is in a block of libc's own.
CASE(logs_the_time_of_day, "verified") {
  join(spawn(look_up_root));
  const time_t now = time(NULL);
  printf("%d %s\n", localtime(&now)->tm_sec, localtime(&now)->tm_zone);
}

CASE(message_in_parts, "verified") {
  int sockets[2];
  assert(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
  char sent[] = "abcd";
  char taken[5] = "";
  struct iovec halves[] = {{sent + 2, 2}, {sent, 2}};
  struct msghdr message = {.msg_iov = halves, .msg_iovlen = 2};
  assert(sendmsg(sockets[0], &message, 0) == 4);
  halves[0] = (struct iovec){taken, 1};
  halves[1] = (struct iovec){taken + 1, 3};
  assert(recvmsg(sockets[1], &message, 0) == 4 && strcmp(taken, "cdab") == 0);
  assert(recvmsg(sockets[1], &message, MSG_DONTWAIT) == -1);
}

CASE(environment_keeps_a_freed_string, "use-after-free") {
  char* assignment = strdup("WORKERS=2");
  putenv(assignment);
  free(assignment);
  assert(getenv("WORKERS") != NULL);
}

static void ask_for_conventions(void) { assert(localeconv() != NULL); }

CASE(shares_the_conventions, "data-race") { run_both(ask_for_conventions, ask_for_conventions); }

CASE(adds_to_unset_poll_events, "uninitialised") {
  struct pollfd wanted;
  wanted.fd = eventfd(1, 0);
  wanted.events |= POLLIN;
  poll(&wanted, 1, 0);
}

CASE(adds_to_unset_epoll_events, "uninitialised") {
  struct epoll_event wanted;
  wanted.events |= EPOLLIN;
  epoll_ctl(epoll_create1(0), EPOLL_CTL_ADD, eventfd(1, 0), &wanted);
}

CASE(posts_an_unset_count, "uninitialised") {
  uint64_t count;
  write(eventfd(0, 0), &count, sizeof count);
}

static void scan_into_a_new_block(void) {
  assert(sscanf("hi", "%ms", &text) == 1 && strcmp(text, "hi") == 0);
}

CASE(scans_into_a_new_block, "verified") {
  join(spawn(scan_into_a_new_block));
  free(text);
}

CASE(uses_a_scanned_block_after_free, "use-after-free") {
  scan_into_a_new_block();
  free(text);
  puts(text);
}

static void print_through_a_local_buffer(int flushes) {
  char buffer[BUFSIZ];
  setbuf(stdout, buffer);
  puts("hello");
  if (flushes) fflush(stdout);
}

CASE(buffer_ends_before_exit_flushes_it, "use-after-free") { print_through_a_local_buffer(0); }
CASE(buffer_is_flushed_in_time, "verified") { print_through_a_local_buffer(1); }

static void restore_locale(int copies) {
  setlocale(LC_NUMERIC, "C.UTF-8");
  char* name = setlocale(LC_NUMERIC, NULL);
  if (copies) name = strdup(name);
  setlocale(LC_NUMERIC, "C");
  assert(strcmp(name, "C.UTF-8") == 0);
  setlocale(LC_NUMERIC, name);
}

CASE(locale_name_is_kept, "use-after-free") { restore_locale(0); }
CASE(locale_name_is_copied, "verified") { restore_locale(1); }

static int error_code;
static const char* error_text;

static void word_the_error(void) { error_text = strerror(error_code); }

static void print_the_error_of_a_thread(int code) {
  error_code = code;
  join(spawn(word_the_error));
  puts(error_text);
}

CASE(unknown_error_outlives_its_thread, "use-after-free") { print_the_error_of_a_thread(-5); }
CASE(known_error_outlives_its_thread, "verified") { print_the_error_of_a_thread(1); }

#if defined(__x86_64__)
enum { least_stack = 1 << 14 };
#else
enum { least_stack = 1 << 17 };
#endif

static void* log_from_a_large_frame(void* stream) {
  char line[least_stack - 8192] = "sensor";
  fprintf(stream, "%s\n", line);
  return NULL;
}

static void log_on_a_stack_of(size_t bytes) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread;
  pthread_create(&thread, &attributes, log_from_a_large_frame, stderr);
  join(thread);
}

CASE(formatting_overflows_a_small_stack, "stack-overflow") { log_on_a_stack_of(least_stack); }
CASE(formatting_fits_its_stack, "verified") { log_on_a_stack_of(1 << 18); }

static int header_bytes = 4;

CASE(copies_a_negative_length, "out-of-bounds") {
  char from[8] = "ab";
  char to[8];
  memcpy(to, from + header_bytes, strlen(from) - header_bytes);
}

CASE(clears_a_length_that_wrapped, "out-of-bounds") {
  char line[8];
  memset(line, 0, 2U - header_bytes);
}

static void measure_a_memory_stream(int flushes) {
  char* printed;
  size_t length;
  FILE* memory = open_memstream(&printed, &length);
  if (flushes) fflush(memory);
  fputs("ab", memory);
  assert(length == 0);
  fclose(memory);
  free(printed);
}

CASE(memory_stream_is_measured_unflushed, "uninitialised") { measure_a_memory_stream(0); }
CASE(memory_stream_is_measured_at_its_flush, "verified") { measure_a_memory_stream(1); }

static void leave_a_memory_stream_open(void) {
  char* printed;
  size_t length;
  fflush(open_memstream(&printed, &length));
}

CASE(flushing_all_passes_a_memory_stream_by, "verified") {
  leave_a_memory_stream_open();
  fflush(NULL);
}
