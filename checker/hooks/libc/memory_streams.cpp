// fmemopen() and open_memstream(). Like every stream, each has a descriptor under it.
#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "checker/hooks/libc/streams.hpp"
#include "checker/hooks/os/descriptors.hpp"

namespace lifeguard::checker {
namespace {

class MemoryFile : public OpenFile {
 public:
  short events() const override { return POLLIN | POLLOUT; }
  void describe(struct stat& status) override { status.st_mode = S_IFREG | 0600; }

  ssize_t read(char* bytes, std::size_t size, off_t /*offset*/) override {
    size = std::min(size, length_ - std::min(length_, position_));
    log_read(buffer_ + position_, size);
    std::memcpy(bytes, buffer_ + position_, size);
    position_ += size;
    return static_cast<ssize_t>(size);
  }

  ssize_t write(const char* bytes, std::size_t size, off_t /*offset*/) override {
    if ((flags & O_APPEND) != 0) position_ = length_;
    make_room(position_ + size + 1);
    size = std::min(size, room_ - position_);
    if (size == 0) return -ENOSPC;
    log_write(std::memcpy(buffer_ + position_, bytes, size), size);
    position_ += size;
    if (position_ > length_) end_text_at(position_);
    return static_cast<ssize_t>(size);
  }

  off_t seek(off_t offset, int origin) override {
    offset += static_cast<off_t>(origin == SEEK_CUR ? position_ : origin == SEEK_END ? length_ : 0);
    if (offset >= 0) make_room(offset + 1);
    if (static_cast<std::size_t>(offset) > room_) return -EINVAL;
    position_ = offset;
    return offset;
  }

 protected:
  MemoryFile(char* buffer, std::size_t room, int with_flags)
      : OpenFile("memory stream", with_flags), buffer_(buffer), room_(room) {}

  virtual void make_room(std::size_t /*size*/) {}

  // As in glibc, a buffer that is only written gives up its last byte for the terminator.
  void end_text_at(std::size_t length) {
    length_ = length;
    if (length < room_ || (room_ != 0 && (flags & O_ACCMODE) == O_WRONLY))
      write_value(buffer_ + std::min(length, room_ - 1), '\0');
  }

  char* buffer_;
  std::size_t room_;
  std::size_t length_ = 0;
  std::size_t position_ = 0;
};

class FixedBuffer final : public MemoryFile {
 public:
  FixedBuffer(char* given, std::size_t size, const char* mode)
      : MemoryFile(given != nullptr ? given : static_cast<char*>(std::calloc(1, size)), size,
                   (std::strchr(mode, '+') != nullptr ? O_RDWR : O_WRONLY) |
                       (mode[0] == 'a' ? O_APPEND : 0)),
        owns_buffer_(given == nullptr) {
    if (mode[0] == 'r') {
      flags = O_RDWR;
      length_ = size;
    } else if (mode[0] == 'a') {
      position_ = length_ = read_text(buffer_, size);
    } else if (flags == O_RDWR) {
      end_text_at(0);
    }
  }

  ~FixedBuffer() override {
    if (owns_buffer_) std::free(buffer_);
  }

 private:
  bool owns_buffer_;
};

class GrowingBuffer final : public MemoryFile {
 public:
  GrowingBuffer(char** text, std::size_t* size)
      : MemoryFile(static_cast<char*>(std::calloc(1, 1)), 1, O_WRONLY), text_(text), size_(size) {}

 private:
  void make_room(std::size_t size) override {
    if (size <= room_) return;
    buffer_ = static_cast<char*>(std::realloc(buffer_, 2 * size));
    std::memset(buffer_ + room_, 0, 2 * size - room_);
    room_ = 2 * size;
  }

  // Until then the caller's two variables are as they were.
  void note_flush() override {
    write_value(text_, buffer_);
    write_value(size_, position_);
  }

  char** text_;
  std::size_t* size_;
};

FILE* stream_over(MemoryFile* file, const char* mode, std::uintptr_t site) {
  enter_kernel(site);
  FILE* stream = stream_on(add_descriptor(file, true), mode);
  if (stream != nullptr) stream->_fileno = -2;  // glibc's mark of a stream with no descriptor.
  return stream;
}

}  // namespace

LIFEGUARD_LOGGED(FILE*, fmemopen, (char* buffer, std::size_t size, const char* mode)) {
  return stream_over(new FixedBuffer(buffer, size, mode), mode, LIFEGUARD_SITE);
}

LIFEGUARD_LOGGED(FILE*, open_memstream, (char** text, std::size_t* size)) {
  return stream_over(new GrowingBuffer(text, size), "w", LIFEGUARD_SITE);
}

}  // namespace lifeguard::checker
