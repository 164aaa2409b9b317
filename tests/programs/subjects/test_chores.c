// What test suites ask of the system around their threads.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <regex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

static int exists(const char* path) { return access(path, F_OK) == 0; }

static void do_nothing(void) {}

// Every execution makes the folders anew, which it could not if they reached the disk.
CASE(shell_makes_and_removes_folders, "verified") {
  run_both(do_nothing, do_nothing);
  assert(system("mkdir chores") == 0 && system("mkdir chores") != 0);
  assert(system("mkdir -p chores/a/b") == 0 && exists("chores/a/b"));
  assert(system("rm chores") != 0 && system("rm -rf  chores absent") == 0);
  assert(mkdir("chores", 0777) == 0 && !exists("chores/a"));
}

static void remove_two(void) { assert(system("rm -r chore1 chore2") == 0); }
static void expect_both_or_neither(void) { assert(exists("chore1") || !exists("chore2")); }

CASE(shell_command_is_seen_half_done, "assertion") {
  assert(system("mkdir chore1 chore2") == 0);
  run_both(remove_two, expect_both_or_neither);
}

CASE(shell_command_with_a_pattern, "unsupported: *system*") { assert(system("rm -f chore*") == 0); }
CASE(other_shell_command, "unsupported: *system*") { assert(system("true") == 0); }

CASE(links_and_room_on_the_disk, "verified") {
  const int file = open("chore", O_CREAT | O_WRONLY, 0666);
  struct stat status;
  struct statvfs disk;
  assert(link("chore", "chore2") == 0 && link("chore", "chore2") == -1 && errno == EEXIST);
  assert(posix_fallocate(file, 4, 6) == 0 && unlink("chore") == 0);
  assert(stat("chore2", &status) == 0 && status.st_size == 10);
  assert(statvfs(".", &disk) == 0 && disk.f_bavail > 0);
}

CASE(symbolic_link, "unsupported: *symlink*") { assert(symlink("a", "chore") == 0); }

CASE(kernel_folders_take_no_files, "verified") {
  assert(mkdir("/proc/chores", 0777) == -1 && errno == ENOENT);
}

static void look_up_this_machine(void) {
  struct addrinfo* found;
  assert(getaddrinfo("localhost", "80", &(struct addrinfo){.ai_family = AF_INET}, &found) == 0);
  assert(((struct sockaddr_in*)found->ai_addr)->sin_addr.s_addr == htonl(INADDR_LOOPBACK));
  freeaddrinfo(found);
}

CASE(looks_up_localhost, "verified") { run_both(look_up_this_machine, look_up_this_machine); }

CASE(looks_up_a_service_by_name, "unsupported: *getaddrinfo*") {
  struct addrinfo* found;
  getaddrinfo("localhost", "http", NULL, &found);
}

static int ends[2];
static int message;

static void send_by_number(void) {
  message = 1;
  assert(syscall(SYS_write, ends[1], "x", 1) == 1);
}

static void receive_by_number(void) {
  char byte;
  assert(syscall(SYS_read, ends[0], &byte, 1) == 1 && message == 1);
}

CASE(system_calls_by_number, "verified") {
  struct timespec time;
  assert(syscall(SYS_pipe2, ends, 0) == 0 && syscall(SYS_dup3, ends[0], 20, 0) == 20);
  assert(syscall(SYS_epoll_ctl, syscall(SYS_epoll_create1, 0), EPOLL_CTL_ADD,
                 syscall(SYS_eventfd2, 0, 0), &(struct epoll_event){EPOLLIN}) == 0);
  assert(syscall(SYS_openat, AT_FDCWD, "absent", O_RDONLY) == -1 && errno == ENOENT);
  const long page =
      syscall(SYS_mmap, NULL, 4096L, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
  assert(*(char*)page == 0 && syscall(SYS_munmap, page, 4096L) == 0);
  assert(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &time) == 0);
  assert(syscall(SYS_nanosleep, &(struct timespec){1, 0}, NULL) == 0);
  assert(syscall(SYS_sched_yield) == 0 && syscall(SYS_getpid) == syscall(SYS_gettid));
  run_both(send_by_number, receive_by_number);
}

static void walk_the_stack(void) {
  void* callers[4];
  assert(backtrace(callers, 4) == 0);
  for (void** frame = __builtin_frame_address(0); frame != NULL;) frame = *frame;
}

CASE(debugging_aids, "verified") {
  assert(prctl(PR_SET_DUMPABLE, 0) == 0);
  run_both(walk_the_stack, walk_the_stack);
}

static void be_nicer(void) {
  assert(getpriority(PRIO_PROCESS, 0) == 4 && setpriority(PRIO_PROCESS, gettid(), 40) == 0);
  assert(getpriority(PRIO_PROCESS, 0) == 19);
}

CASE(each_thread_has_a_nice_value, "verified") {
  assert(setpriority(PRIO_PROCESS, 0, 4) == 0);
  run_both(be_nicer, be_nicer);
}

static _Atomic int opened;

static void open_several(void) {
  for (int count = 0; count < 3; count++) assert(eventfd(0, 0) >= 0);
  atomic_store_explicit(&opened, 1, memory_order_relaxed);
}

// With weak memory, an allocation is an access. The table of descriptors grows in either thread.
CASE(kernel_tables_do_not_race, "verified") { run_both(open_several, open_several); }

static regex_t regex;

static void match_a_word(void) {
  regmatch_t parts[2];
  assert(regexec(&regex, "the POOL", 2, parts, 0) == 0 && parts[1].rm_so == 5);
  assert(regexec(&regex, "queue", 0, NULL, 0) == REG_NOMATCH);
}
static void free_the_regex(void) { regfree(&regex); }

CASE(threads_share_a_regex, "verified") {
  char complaint[80];
  regerror(regcomp(&regex, "(", REG_EXTENDED), &regex, complaint, sizeof complaint);
  assert(complaint[0] == 'U');
  assert(regcomp(&regex, "p(o+)l", REG_EXTENDED | REG_ICASE) == 0 && regex.re_nsub == 1);
  run_both(match_a_word, match_a_word);
  regfree(&regex);
}

CASE(regex_is_freed_while_it_matches, "data-race") {
  assert(regcomp(&regex, "p(o+)l", REG_EXTENDED | REG_ICASE) == 0);
  run_both(match_a_word, free_the_regex);
}
