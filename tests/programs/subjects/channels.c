// How much pipes and sockets hold, and what closing one does. The figures are Linux's.
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../case.h"
#include "spawn.h"

enum { as_pipe = 0 };

static char bytes[100000];
static int ends[2];

static void connect_ends(int type) {
  assert((type == as_pipe ? pipe(ends) : socketpair(AF_UNIX, type, 0, ends)) == 0);
}

static long bytes_until_full(int type, size_t each_write) {
  connect_ends(type);
  fcntl(ends[1], F_SETFL, O_NONBLOCK);
  long total = 0;
  for (long written = 0; written >= 0; written = write(ends[1], bytes, each_write))
    total += written;
  assert(errno == EAGAIN);
  return total;
}

CASE(pipe_holds_sixteen_pages, "verified") {
  assert(bytes_until_full(as_pipe, 64) == 65536);
  assert(bytes_until_full(as_pipe, 3000) == 48000);
  assert(bytes_until_full(as_pipe, 5000) == 54096);
  assert(bytes_until_full(as_pipe, 100000) == 65536);
}

CASE(socket_pays_for_each_packet, "verified") {
  assert(bytes_until_full(SOCK_STREAM, 1) == 278);
  assert(bytes_until_full(SOCK_STREAM, 5000) == 170000);
  assert(bytes_until_full(SOCK_STREAM, 100000) == 236544);
  assert(bytes_until_full(SOCK_DGRAM, 1000) == 93000);
}

static void send_many_wake_ups(void) {
  for (int count = 0; count < 300; count++) assert(write(ends[1], "x", 1) == 1);
}

CASE(wake_ups_that_nobody_reads_fill_a_socket, "deadlock") {
  connect_ends(SOCK_STREAM);
  join(spawn(send_many_wake_ups));
}

CASE(closing_with_bytes_unread_resets_the_peer, "verified") {
  connect_ends(SOCK_STREAM);
  assert(write(ends[0], "request", 7) == 7 && write(ends[1], "ok", 2) == 2);
  close(ends[1]);
  assert(read(ends[0], bytes, 8) == 2);
  assert(read(ends[0], bytes, 8) == -1 && errno == ECONNRESET);
  assert(read(ends[0], bytes, 8) == 0);
}

static void ignore(int number) { (void)number; }
static void write_more_than_fits(void) {
  assert(write(ends[1], bytes, sizeof bytes) == sizeof bytes);
  close(ends[1]);
}

CASE(signal_cuts_a_restartable_write_short, "assertion") {
  static char received[sizeof bytes];
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_RESTART}, NULL);
  connect_ends(as_pipe);
  const pthread_t writer = spawn(write_more_than_fits);
  pthread_kill(writer, SIGUSR1);
  while (read(ends[0], received, sizeof received) > 0) continue;
  join(writer);
}

static void write_one_byte(void) { assert(write(ends[1], "x", 1) == 1); }

// Answers what the old pipe got. It is at its end once the writer has let go of it.
static long replace_pipe_beside_a_writer(void) {
  int fresh[2];
  connect_ends(as_pipe);
  assert(pipe(fresh) == 0);
  const pthread_t writer = spawn(write_one_byte);
  dup2(fresh[1], ends[1]);
  const long old_bytes = read(ends[0], bytes, 1);
  assert(read(old_bytes == 1 ? ends[0] : fresh[0], bytes, 1) == 1 - old_bytes);
  join(writer);
  return old_bytes;
}

CASE(pipe_is_replaced_beside_a_writer, "verified") { replace_pipe_beside_a_writer(); }
CASE(writer_may_get_the_old_pipe, "assertion") { assert(replace_pipe_beside_a_writer() == 0); }
CASE(writer_may_get_the_new_pipe, "assertion") { assert(replace_pipe_beside_a_writer() == 1); }

static void read_one_byte(void) { assert(read(ends[0], bytes, 1) == 1); }

CASE(blocked_reader_stays_with_a_replaced_pipe, "deadlock") {
  int fresh[2];
  connect_ends(as_pipe);
  assert(pipe(fresh) == 0);
  const pthread_t reader = spawn(read_one_byte);
  dup2(fresh[0], ends[0]);
  assert(write(fresh[1], "x", 1) == 1);
  join(reader);
}
