// Reading, writing and seeking, on any descriptor.
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <span>
#include <string>

#include "checker/hooks/judged_output.hpp"
#include "checker/hooks/os/descriptors.hpp"
#include "checker/hooks/os/signals.hpp"
#include "checker/hooks/threads/interruptions.hpp"

namespace lifeguard::checker {
namespace {

template <class T>
T as_system_call(T result) {
  return result < 0 ? fail_with(static_cast<int>(-result)) : result;
}

// A thread may be so late that a periodic timer has expired twice.
void offer_to_miss_a_tick(const OpenFile& file, std::uintptr_t site) {
  const std::uint64_t period = file.period();
  const bool is_short = static_cast<double>(period) < port.rules.horizon_seconds * one_second;
  if (period == 0 || !is_short || port.rules.fair_clock || !happens_spuriously(site)) return;
  describe(Action::note, "is held up for two periods of a timer");
  ask(step::sleep,
      {.flags = flag::timed | flag::relative | flag::hidden, .site = site, .deadline = 2 * period});
}

// A write that has moved some bytes ends at a signal, even with SA_RESTART.
enum class Patience : std::uint8_t { none, until_a_signal, restarts };

// Waits until the transfer can move some bytes, and makes it.
ssize_t transfer(int descriptor, short wanted, std::size_t size, Patience patience,
                 std::uintptr_t site, auto move_bytes) {
  const char* call = wanted == POLLIN ? "read()" : "write()";
  cancellation_point(site);
  const FileInUse used(descriptor, site);
  OpenFile* file = used.get();
  if (file == nullptr || (file->flags & O_ACCMODE) == (wanted == POLLIN ? O_WRONLY : O_RDONLY))
    return fail_with(EBADF);
  if (file->is_on_disk()) return as_system_call(move_bytes(*file));
  const std::uint32_t restarts = patience == Patience::restarts ? flag::restartable : 0;
  const bool blocks = patience != Patience::none && (file->flags & O_NONBLOCK) == 0;
  if (blocks && patience == Patience::restarts) allow_early_signal(site);
  if (wanted == POLLIN) offer_to_miss_a_tick(*file, site);
  const int error = wait_in_kernel(
      {call, kernel(), site,
       blocks ? flag::cancellable | flag::interruptible | restarts : flag::attempt},
      [&] {
        return used.is_closed() || (file->events() & (wanted | POLLERR | POLLHUP)) != 0 ||
               (wanted == POLLOUT && file->has_room_for(size));
      },
      [&] { return used.is_closed() ? never : file->next_expiry(); });
  if (error == 0 && !used.is_still_open()) return fail_with(EBADF);
  const ssize_t moved = error != 0 ? -error : move_bytes(*file);
  if (port.tracing && !used.is_closed()) {
    describe(Action::note,
             moved < 0 ? formatted("%s on %s %d: %s", call, file->kind, descriptor,
                                   strerrorname_np(static_cast<int>(-moved)))
                       : formatted("%s on %s %d: %zd bytes", call, file->kind, descriptor, moved));
  }
  return as_system_call(moved);
}

ssize_t receive(int descriptor, void* bytes, std::size_t size, off_t offset, bool may_block,
                std::uintptr_t site) {
  if (is_plain_standard_stream(descriptor)) return 0;
  return transfer(
      descriptor, POLLIN, size, may_block ? Patience::restarts : Patience::none, site,
      [&](OpenFile& file) { return file.read(static_cast<char*>(bytes), size, offset); });
}

// A blocking write goes on until all is written.
ssize_t transmit(int descriptor, const void* bytes, std::size_t size, off_t offset,
                 int socket_flags, std::uintptr_t site) {
  if (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO) note_output(bytes, size);
  if (is_plain_standard_stream(descriptor)) {
    cancellation_point(site);
    return ::write(descriptor, bytes, size);
  }
  std::size_t done = 0;
  do {
    const Patience patience = (socket_flags & MSG_DONTWAIT) != 0 ? Patience::none
                              : done == 0                        ? Patience::restarts
                                                                 : Patience::until_a_signal;
    const ssize_t part =
        transfer(descriptor, POLLOUT, size - done, patience, site, [&](OpenFile& file) {
          return file.write(static_cast<const char*>(bytes) + done, size - done, offset);
        });
    if (part < 0 && errno == EPIPE && (socket_flags & MSG_NOSIGNAL) == 0) {
      signal_thread(port.thread, SIGPIPE, site);
      errno = EPIPE;
    }
    if (part <= 0) return done == 0 ? part : static_cast<ssize_t>(done);
    done += part;
  } while (done < size && std::string_view(file_at(descriptor)->kind) != "eventfd");
  return static_cast<ssize_t>(done);
}

bool waits_to_receive(int socket_flags) {
  if ((socket_flags & ~(MSG_DONTWAIT | MSG_NOSIGNAL | MSG_CMSG_CLOEXEC)) != 0)
    refuse("the program calls recv with a flag that is not modelled");
  return (socket_flags & MSG_DONTWAIT) == 0;
}

ssize_t logged_as_read_into(void* bytes, ssize_t length) {
  if (length > 0) log_write(bytes, length);
  return length;
}

ssize_t transmit_parts(int descriptor, std::span<const iovec> parts, int socket_flags,
                       std::uintptr_t site) {
  log_read(parts.data(), parts.size_bytes());
  std::string whole;
  for (const iovec& part : parts) {
    log_read(part.iov_base, part.iov_len);
    whole.append(static_cast<const char*>(part.iov_base), part.iov_len);
  }
  return transmit(descriptor, whole.data(), whole.size(), -1, socket_flags, site);
}

ssize_t receive_parts(int descriptor, std::span<const iovec> parts, bool may_block,
                      std::uintptr_t site) {
  log_read(parts.data(), parts.size_bytes());
  std::string whole;
  for (const iovec& part : parts) whole.append(part.iov_len, '\0');
  const ssize_t length = receive(descriptor, whole.data(), whole.size(), -1, may_block, site);
  std::string_view rest(whole.data(), std::max<ssize_t>(length, 0));
  for (const iovec& part : parts) {
    const std::size_t copied = rest.copy(static_cast<char*>(part.iov_base), part.iov_len);
    log_write(part.iov_base, copied);
    rest.remove_prefix(copied);
  }
  return length;
}

std::span<const iovec> parts_of(const msghdr* message) {
  return {read_value(&message->msg_iov), read_value(&message->msg_iovlen)};
}

}  // namespace

ssize_t read_descriptor(int descriptor, void* bytes, std::size_t size, off_t offset,
                        std::uintptr_t site) {
  return receive(descriptor, bytes, size, offset, true, site);
}

ssize_t write_descriptor(int descriptor, const void* bytes, std::size_t size, off_t offset,
                         std::uintptr_t site) {
  return transmit(descriptor, bytes, size, offset, 0, site);
}

off_t seek_descriptor(int descriptor, off_t offset, int origin, std::uintptr_t /*site*/) {
  OpenFile* file = use_or_fail(descriptor);
  return file == nullptr ? -1 : as_system_call(file->seek(offset, origin));
}

LIFEGUARD_MODEL(ssize_t, pread, (int descriptor, void* bytes, std::size_t size, off_t offset)) {
  return logged_as_read_into(bytes,
                             read_descriptor(descriptor, bytes, size, offset, LIFEGUARD_SITE));
}
LIFEGUARD_ALIAS(pread64, pread);
LIFEGUARD_MODEL(ssize_t, read, (int descriptor, void* bytes, std::size_t size)) {
  return logged_as_read_into(bytes, read_descriptor(descriptor, bytes, size, -1, LIFEGUARD_SITE));
}
LIFEGUARD_MODEL(ssize_t, recv, (int descriptor, void* bytes, std::size_t size, int flags)) {
  return logged_as_read_into(
      bytes, receive(descriptor, bytes, size, -1, waits_to_receive(flags), LIFEGUARD_SITE));
}

LIFEGUARD_MODEL(ssize_t, pwrite,
                (int descriptor, const void* bytes, std::size_t size, off_t offset)) {
  log_read(bytes, size);
  return write_descriptor(descriptor, bytes, size, offset, LIFEGUARD_SITE);
}
LIFEGUARD_ALIAS(pwrite64, pwrite);
LIFEGUARD_MODEL(ssize_t, write, (int descriptor, const void* bytes, std::size_t size)) {
  log_read(bytes, size);
  if (is_plain_standard_stream(descriptor)) use_data(bytes, size, 1);
  return write_descriptor(descriptor, bytes, size, -1, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(ssize_t, send, (int descriptor, const void* bytes, std::size_t size, int flags)) {
  log_read(bytes, size);
  return transmit(descriptor, bytes, size, -1, flags, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(ssize_t, writev, (int descriptor, const iovec* parts, int count)) {
  return transmit_parts(descriptor, {parts, static_cast<std::size_t>(count)}, 0, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(ssize_t, readv, (int descriptor, const iovec* parts, int count)) {
  return receive_parts(descriptor, {parts, static_cast<std::size_t>(count)}, true, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(ssize_t, sendfile, (int to, int from, off_t* offset, std::size_t size)) {
  const off_t position = seek_descriptor(from, 0, SEEK_CUR, LIFEGUARD_SITE);
  if (position < 0) return fail_with(errno == ESPIPE ? EINVAL : errno);
  const off_t start = offset != nullptr ? read_value(offset) : position;
  struct stat status {};
  file_at(from)->describe(status);
  std::string bytes(std::min<std::size_t>(size, status.st_size), '\0');
  const ssize_t length = read_descriptor(from, bytes.data(), bytes.size(), start, LIFEGUARD_SITE);
  const ssize_t sent =
      length <= 0 ? length : transmit(to, bytes.data(), length, -1, 0, LIFEGUARD_SITE);
  if (sent > 0 && offset == nullptr) seek_descriptor(from, sent, SEEK_CUR, LIFEGUARD_SITE);
  if (sent > 0) write_value(offset, start + sent);
  return sent;
}
LIFEGUARD_ALIAS(sendfile64, sendfile);

LIFEGUARD_MODEL(ssize_t, sendmsg, (int descriptor, const msghdr* message, int flags)) {
  if (read_value(&message->msg_controllen) != 0)
    refuse("the program calls sendmsg with control data, which is not modelled");
  return transmit_parts(descriptor, parts_of(message), flags, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(ssize_t, recvmsg, (int descriptor, msghdr* message, int flags)) {
  const ssize_t length =
      receive_parts(descriptor, parts_of(message), waits_to_receive(flags), LIFEGUARD_SITE);
  if (length < 0) return length;
  write_value(&message->msg_namelen, 0);
  write_value(&message->msg_controllen, 0);
  write_value(&message->msg_flags, 0);
  return length;
}

// The ends of a socket pair have no addresses.
LIFEGUARD_ALIAS(sendto, send);
LIFEGUARD_MODEL(ssize_t, recvfrom,
                (int descriptor, void* bytes, std::size_t size, int flags, void* sender,
                 socklen_t* sender_size)) {
  const ssize_t length = model_recv(descriptor, bytes, size, flags);
  if (length >= 0 && sender != nullptr) write_value(sender_size, 0);
  return length;
}

LIFEGUARD_MODEL(off_t, lseek, (int descriptor, off_t offset, int origin)) {
  return seek_descriptor(descriptor, offset, origin, LIFEGUARD_SITE);
}
LIFEGUARD_ALIAS(lseek64, lseek);

}  // namespace lifeguard::checker
