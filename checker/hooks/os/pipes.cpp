// Pipes, and pairs of sockets, which are two pipes.
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <bit>
#include <list>
#include <string>
#include <utility>

#include "checker/hooks/os/descriptors.hpp"

namespace lifeguard::checker {
namespace {

// Linux's default limits. A pipe counts pages, and a socket the memory that its packets take.
constexpr std::size_t page_bytes = 4096;
constexpr std::size_t pipe_pages = 16;
constexpr std::size_t socket_bytes = 212'992;
constexpr std::size_t largest_stream_packet = 36'544;

std::size_t memory_of_packet(std::size_t size) {
  constexpr std::size_t trailer = 320;
  constexpr std::size_t header = 256;
  const std::size_t rest = size % page_bytes;
  return size - rest + std::bit_ceil(rest + trailer) + header;
}

// Each end keeps what has been sent to it.
class PipeEnd final : public OpenFile {
 public:
  // The type is a socket's, or 0.
  PipeEnd(int type, int with_flags)
      : OpenFile(type != 0 ? "socket" : "pipe", with_flags), type_(type), is_socket_(type != 0) {}

  ~PipeEnd() override {
    if (peer == nullptr) return;
    peer->peer = nullptr;
    peer->is_reset_ = is_socket_ && type_ != SOCK_DGRAM && !packets_.empty();
    announce_change(*peer);
  }

  short events() const override {
    const int access = flags & O_ACCMODE;
    int ready = 0;
    if (access != O_WRONLY && (!packets_.empty() || (is_socket_ && is_at_end()))) ready |= POLLIN;
    if (access != O_RDONLY && (peer == nullptr || !sends_ || !peer->is_full())) ready |= POLLOUT;
    if (is_socket_ && is_at_end()) ready |= POLLRDHUP;
    if (peer == nullptr && type_ != SOCK_DGRAM) ready |= access == O_WRONLY ? POLLERR : POLLHUP;
    return static_cast<short>(ready);
  }

  ssize_t read(char* bytes, std::size_t size, off_t offset) override {
    if (offset >= 0) return -ESPIPE;
    acquire(this);
    if (packets_.empty() && std::exchange(is_reset_, false)) return -ECONNRESET;
    const bool was_full = peer != nullptr && is_full();
    // What does not fit of a message is lost.
    const std::size_t removed =
        keeps_messages() ? bytes_waiting() : std::min(size, received_.size());
    remove_from_packets(removed);
    const std::size_t taken = received_.copy(bytes, std::min(size, removed));
    // A new string, so that no trace of the old bytes is left in the state.
    std::string(received_, removed).swap(received_);
    if (was_full) announce_change(*peer);
    return static_cast<ssize_t>(taken);
  }

  ssize_t write(const char* bytes, std::size_t size, off_t offset) override {
    if (offset >= 0) return -ESPIPE;
    if (peer == nullptr || !sends_) {
      acquire(this);
      return sends_ && type_ == SOCK_DGRAM ? -ECONNREFUSED : -EPIPE;
    }
    if (keeps_messages() && size > socket_bytes) return -EMSGSIZE;
    const std::size_t sent = peer->add_packets(size);
    peer->received_.append(bytes, sent);
    announce_change(*peer);
    return static_cast<ssize_t>(sent);
  }

  void describe(struct stat& status) override {
    status.st_mode = (is_socket_ ? S_IFSOCK : S_IFIFO) | 0600;
  }
  std::size_t bytes_waiting() const override {
    return keeps_messages() && !packets_.empty() ? packets_.front() : received_.size();
  }
  bool has_room_for(std::size_t size) const override {
    return peer != nullptr && peer->fits_last_page(size);
  }

  void stop_sending() {
    sends_ = false;
    if (peer != nullptr) announce_change(*peer);
  }

  void stop_receiving() {
    receives_ = false;
    announce_change(*this);
    if (peer != nullptr) peer->stop_sending();
  }

  PipeEnd* peer = nullptr;

 private:
  bool keeps_messages() const { return type_ == SOCK_DGRAM || type_ == SOCK_SEQPACKET; }
  bool is_full() const {
    return is_socket_ ? memory_ >= socket_bytes : packets_.size() == pipe_pages;
  }
  bool fits_last_page(std::size_t size) const {
    return !is_socket_ && !packets_.empty() && packets_.back() + size <= page_bytes;
  }

  // Returns how many of the bytes there is room for.
  std::size_t add_packets(std::size_t size) {
    const std::size_t largest = keeps_messages() ? size
                                : is_socket_     ? largest_stream_packet
                                                 : page_bytes;
    std::size_t added = 0;
    if (fits_last_page(size % page_bytes)) packets_.back() += added = size % page_bytes;
    if (size == 0 && !keeps_messages()) return 0;
    while (!is_full() && (added < size || size == 0)) {
      added += packets_.emplace_back(std::min(size - added, largest));
      memory_ += is_socket_ ? memory_of_packet(packets_.back()) : 0;
      if (keeps_messages()) break;
    }
    return added;
  }

  void remove_from_packets(std::size_t size) {
    while (!packets_.empty()) {
      std::size_t& first = packets_.front();
      memory_ -= is_socket_ ? memory_of_packet(first) : 0;
      if (first > size) {
        first -= size;
        memory_ += is_socket_ ? memory_of_packet(first) : 0;
        return;
      }
      size -= first;
      packets_.pop_front();
      if (size == 0) return;
    }
  }

  bool is_at_end() const {
    return !receives_ || (type_ != SOCK_DGRAM && (peer == nullptr || !peer->sends_));
  }

  std::string received_;
  std::list<std::size_t> packets_;  // The bytes left in each, or in each of a pipe's pages.
  std::size_t memory_ = 0;
  int type_;
  bool is_socket_;
  bool sends_ = true;
  bool receives_ = true;
  bool is_reset_ = false;  // The peer was closed with bytes unread.
};

int connect_ends(int* descriptors, int type, int flags, std::uintptr_t site) {
  const bool is_socket = type != 0;
  enter_kernel(site);
  auto* first = new PipeEnd(type, (flags & O_NONBLOCK) | (is_socket ? O_RDWR : O_RDONLY));
  auto* second = new PipeEnd(type, (flags & O_NONBLOCK) | (is_socket ? O_RDWR : O_WRONLY));
  first->peer = second;
  second->peer = first;
  write_value(&descriptors[0], add_descriptor(first, (flags & O_CLOEXEC) != 0));
  write_value(&descriptors[1], add_descriptor(second, (flags & O_CLOEXEC) != 0));
  return descriptors[1] < 0 ? -1 : 0;
}

}  // namespace

LIFEGUARD_MODEL(int, pipe, (int* descriptors)) {
  return connect_ends(descriptors, 0, 0, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, pipe2, (int* descriptors, int flags)) {
  return connect_ends(descriptors, 0, flags, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(int, socketpair, (int /*domain*/, int type, int /*protocol*/, int* descriptors)) {
  const int kind = type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (kind != SOCK_STREAM && kind != SOCK_DGRAM && kind != SOCK_SEQPACKET)
    return fail_with(ESOCKTNOSUPPORT);
  return connect_ends(descriptors, kind, type, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(int, shutdown, (int descriptor, int how)) {
  enter_kernel(LIFEGUARD_SITE);
  auto* end = dynamic_cast<PipeEnd*>(use_descriptor(descriptor));
  if (end == nullptr) return fail_with(ENOTSOCK);
  if (how != SHUT_RD) end->stop_sending();
  if (how != SHUT_WR) end->stop_receiving();
  return 0;
}

}  // namespace lifeguard::checker
