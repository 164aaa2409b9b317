#include "checker/hooks/libc/streams.hpp"

#include <fcntl.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>

#include "checker/hooks/libc/allocation.hpp"
#include "checker/hooks/os/descriptors.hpp"
#include "checker/hooks/os/files.hpp"
#include "checker/hooks/os/unsafe_calls.hpp"
#include "checker/hooks/threads/interruptions.hpp"

// Takes a stream off glibc's list of all streams, which outlives the execution.
extern "C" void _IO_un_link(FILE* stream);

namespace lifeguard::checker {
namespace {

// What setvbuf() was given. It is never used, but must stay alive until it has been flushed.
struct GivenBuffer {
  const char* bytes = nullptr;
  bool is_held_back = false;  // Output waits there past the end of a line.
  bool holds_output = false;
};

// libc's buffer is only for input. Output waits here, so that it need not where nobody can tell.
struct Stream {
  Stream* next = nullptr;
  FILE* file = nullptr;
  int descriptor = -1;
  int buffering = _IOFBF;
  GivenBuffer given_buffer{};
  std::string unwritten{};

  // Keeps the last few bytes back.
  bool flush(std::size_t kept = 0) {
    std::string bytes = std::exchange(unwritten, unwritten.substr(unwritten.size() - kept));
    bytes.resize(bytes.size() - kept);
    return bytes.empty() ||
           write_descriptor(descriptor, bytes.data(), bytes.size(), -1, 0) == std::ssize(bytes);
  }
};

LIFEGUARD_STATE Stream* open_streams = nullptr;
LIFEGUARD_STATE std::array<char, 3> standard_streams{};  // Each stands for one in a race.
const NamedState standard_input(standard_streams[0], "stdin");
const NamedState standard_output(standard_streams[1], "stdout");
const NamedState standard_error(standard_streams[2], "stderr");
LIFEGUARD_STATE std::array<bool, 3> closed_streams{};
const NamedState closed_input(closed_streams[0], "stdin's closed flag");
const NamedState closed_output(closed_streams[1], "stdout's closed flag");
const NamedState closed_error(closed_streams[2], "stderr's closed flag");
const NamedState output_lock(*stdout, "stdout's lock");
const NamedState error_lock(*stderr, "stderr's lock");
LIFEGUARD_STATE std::array<FILE*, 3> stand_ins{};
LIFEGUARD_STATE std::array<GivenBuffer, 3> standard_buffers{};
LIFEGUARD_STATE std::array standard_buffering{_IOFBF, _IOFBF, _IONBF};

// glibc lets a program assign a stream of its own to stdout.
int standard_descriptor_of(const FILE* file) {
  if (layout::in_heap(address_of(file))) return -1;
  return file == stdin ? 0 : file == stdout ? 1 : file == stderr ? 2 : -1;
}

Stream** link_to(const FILE* file) {
  Stream** link = &open_streams;
  while (*link != nullptr && (*link)->file != file) link = &(*link)->next;
  return link;
}

Stream* stream_of(const FILE* file) {
  return layout::in_heap(address_of(file)) ? *link_to(file) : nullptr;
}

GivenBuffer* buffer_of(const FILE* file) {
  if (const int descriptor = standard_descriptor_of(file); descriptor >= 0)
    return &standard_buffers[descriptor];
  Stream* stream = stream_of(file);
  return stream != nullptr ? &stream->given_buffer : nullptr;
}

void for_each_buffer(const auto& visit) {
  std::ranges::for_each(standard_buffers, visit);
  for (const Stream* stream = open_streams; stream != nullptr; stream = stream->next)
    visit(stream->given_buffer);
}

constexpr cookie_io_functions_t stream_functions{
    .read = [](void* cookie, char* bytes, std::size_t size) -> ssize_t {
      auto& stream = *static_cast<Stream*>(cookie);
      return stream.flush() ? read_descriptor(stream.descriptor, bytes, size, -1, 0) : -1;
    },
    .write = [](void* cookie, const char* bytes, std::size_t size) -> ssize_t {
      auto& stream = *static_cast<Stream*>(cookie);
      constexpr std::size_t buffer_bytes = 4096;
      const bool ends_line =
          stream.buffering == _IOLBF && std::memchr(bytes, '\n', size) != nullptr;
      stream.unwritten.append(bytes, size);
      const bool waits =
          stream.buffering != _IONBF && !ends_line && order_of_writes_matters(stream.descriptor);
      if (waits && stream.unwritten.size() < buffer_bytes) return static_cast<ssize_t>(size);
      return stream.flush(waits ? stream.unwritten.size() % buffer_bytes : 0)
                 ? static_cast<ssize_t>(size)
                 : 0;
    },
    .seek =
        [](void* cookie, off64_t* offset, int origin) {
          auto& stream = *static_cast<Stream*>(cookie);
          *offset = stream.flush() ? seek_descriptor(stream.descriptor, *offset, origin, 0) : -1;
          return *offset < 0 ? -1 : 0;
        },
    .close = nullptr};

int step_on_stream(const Handler& lock_or_unlock, FILE* file, std::uintptr_t site,
                   std::uint32_t flags = 0) {
  return static_cast<int>(ask(lock_or_unlock, {.flags = flags | flag::recursive,
                                               .site = site,
                                               .address = address_of(file) | phantom_bits}));
}

// No stream may be closed while fflush(NULL) goes through them all.
void step_on_list(const Handler& lock_or_unlock, std::uintptr_t site) {
  if (has_feature(feature::stream_list))
    step_on_phantom(lock_or_unlock, address_of(&open_streams), site);
}

bool is_closed_standard_stream(const FILE* file) {
  const int standard = standard_descriptor_of(file);
  return standard >= 0 && closed_streams[standard];
}

void expect_open(const FILE* file, std::uintptr_t site) {
  if (is_closed_standard_stream(file))
    fail_thread(FailureKind::misuse, "a standard stream is used after fclose", site);
  const int standard = standard_descriptor_of(file);
  if (standard >= 0 && has_feature(feature::stream_list)) log_read(&closed_streams[standard], 1);
}

void give_buffer(FILE* file) {
  constexpr std::size_t input_buffer_bytes = 256;
  const bool only_reads = __fwritable(file) == 0;
  setvbuf(file, only_reads ? static_cast<char*>(std::malloc(input_buffer_bytes)) : nullptr,
          only_reads ? _IOFBF : _IONBF, input_buffer_bytes);
}

// libc's own freopen cannot reuse a stream of ours. The flags are those of glibc's libio.h.
void start_afresh(FILE* file, const char* mode) {
  constexpr int no_reads = 0x4;
  constexpr int no_writes = 0x8;
  constexpr int appends = 0x1000;
  char* const old_buffer = __fwritable(file) == 0 ? file->_IO_buf_base : nullptr;
  __fpurge(file);
  clearerr(file);
  file->_flags &= ~(no_reads | no_writes | appends);
  if (std::strchr(mode, '+') == nullptr) file->_flags |= mode[0] == 'r' ? no_writes : no_reads;
  if (mode[0] == 'a') file->_flags |= appends;
  give_buffer(file);
  std::free(old_buffer);
}

}  // namespace

FILE* stream_on(int descriptor, const char* mode) {
  if (descriptor < 0) return nullptr;
  auto* stream = open_streams = new Stream{.next = open_streams, .descriptor = descriptor};
  {
    const AdoptedAllocations adopted;
    stream->file = fopencookie(stream, mode, stream_functions);
  }
  FILE* file = stream->file;
  _IO_un_link(file);
  file->_chain = nullptr;
  file->_fileno = descriptor;
  __fsetlocking(file, FSETLOCKING_BYCALLER);
  give_buffer(file);
  if (has_feature(feature::stream_list)) release(&open_streams);
  return file;
}

FILE* stream_behind(FILE* stream) {
  const int descriptor = standard_descriptor_of(stream);
  if (descriptor < 0) return stream;
  FILE*& stand_in = stand_ins[descriptor];
  if (stand_in == nullptr && is_redirected(descriptor)) {
    stand_in = stream_on(descriptor, stream == stdin ? "r" : "w");
    stream_of(stand_in)->buffering = standard_buffering[descriptor];
  }
  return stand_in != nullptr ? stand_in : stream;
}

void open_standard_input() {
  if (image().imports("stdin")) stand_ins[STDIN_FILENO] = stream_on(STDIN_FILENO, "r");
}

void log_change_to(FILE* stream) {
  if (layout::in_heap(address_of(stream))) return log_write(&stream->_offset, 1);
  log_write(&standard_streams[std::max(standard_descriptor_of(stream), 0)], 1);
}

void enter_stream(const FILE* stream, std::uintptr_t site) {
  enter_unsafe_call(stream, "uses a stream", site);
}

void use_buffers_at_exit() {
  for_each_buffer([](const GivenBuffer& buffer) {
    if (buffer.holds_output) log_read(buffer.bytes, 1);
  });
}

StreamUse::StreamUse(FILE* given, Purpose purpose, std::uintptr_t site)
    : stream_(stream_behind(given)), site_(site) {
  FILE* const stream = stream_;
  optional_cancellation_point(site);
  enter_stream(given, site);
  expect_open(given, site);
  const Stream* ours = stream_of(stream);
  const bool lock_shows = image().locks_streams_itself;
  locks_ = lock_shows || (!port.alone && ours != nullptr &&
                          (purpose == anything || order_of_writes_matters(ours->descriptor)));
  if (locks_) step_on_stream(step::lock, stream, site);
  if (lock_shows) log_change_to(stream);
  if (GivenBuffer* buffer = buffer_of(given); buffer != nullptr && buffer->bytes != nullptr) {
    log_read(buffer->bytes, 1);
    buffer->holds_output |= purpose == output && buffer->is_held_back;
  }
  // Closing a stream frees it, and the machine must say so before libc follows its pointers.
  if (!layout::in_heap(address_of(stream))) return;
  log_read(stream, 1);
  if (stream_of(stream) == nullptr) ask(service::flush);
}

StreamUse::~StreamUse() {
  if (locks_) step_on_stream(step::unlock, stream_, site_);
}

static int open_for(const char* path, const char* mode, std::uintptr_t site) {
  int flags = std::strchr(mode, '+') != nullptr ? O_RDWR : mode[0] == 'r' ? O_RDONLY : O_WRONLY;
  if (mode[0] != 'r') flags |= O_CREAT | (mode[0] == 'a' ? O_APPEND : O_TRUNC);
  if (std::strchr(mode, 'x') != nullptr) flags |= O_EXCL;
  const int descriptor = open_path(AT_FDCWD, path, flags, DEFFILEMODE, site);
  if (descriptor >= 0 && (flags & (O_APPEND | O_RDWR)) == O_APPEND)
    file_at(descriptor)->go_to_end();
  return descriptor;
}

LIFEGUARD_MODEL(FILE*, fopen, (const char* path, const char* mode)) {
  return stream_on(open_for(path, mode, LIFEGUARD_SITE), mode);
}
LIFEGUARD_ALIAS(fopen64, fopen);

LIFEGUARD_MODEL(FILE*, fdopen, (int descriptor, const char* mode)) {
  return stream_on(descriptor, mode);
}
LIFEGUARD_MODEL(FILE*, tmpfile, ()) { return stream_on(open_unnamed_file(LIFEGUARD_SITE), "w+"); }
LIFEGUARD_ALIAS(tmpfile64, tmpfile);

// As in glibc, open_memstream() hears only of a flush that names its stream.
static int flush_stream(FILE* file, bool is_named, std::uintptr_t site) {
  const StreamUse use(file, StreamUse::output, site);
  if (GivenBuffer* buffer = buffer_of(file)) buffer->holds_output = false;
  Stream* stream = stream_of(use);
  if (stream == nullptr) return 0;
  const bool has_flushed = stream->flush();
  if (OpenFile* below = is_named ? file_at(stream->descriptor) : nullptr) below->note_flush();
  return has_flushed ? 0 : EOF;
}

LIFEGUARD_MODEL(int, fflush, (FILE * file)) {
  // std::cout flushes itself at exit, whatever has become of stdout.
  if (is_closed_standard_stream(file) && is_for_cpp_stream(LIFEGUARD_SITE)) return 0;
  // For input, it moves the descriptor back over what libc has read ahead.
  if (stream_of(file) != nullptr && __fwritable(file) == 0)
    return fflush(StreamUse(file, StreamUse::anything, LIFEGUARD_SITE));
  if (file != nullptr) return flush_stream(file, true, LIFEGUARD_SITE);
  for (GivenBuffer& buffer : standard_buffers) buffer.holds_output = false;
  if (open_streams != nullptr && !port.alone) require(feature::stream_list);
  step_on_list(step::lock, LIFEGUARD_SITE);
  acquire(&open_streams);
  for (Stream* stream = open_streams; stream != nullptr; stream = stream->next)
    flush_stream(stream->file, false, LIFEGUARD_SITE);
  step_on_list(step::unlock, LIFEGUARD_SITE);
  return 0;
}
LIFEGUARD_UNLOCKED(fflush_unlocked, fflush);

LIFEGUARD_MODEL(FILE*, freopen, (const char* path, const char* mode, FILE* file)) {
  const bool is_standard = !layout::in_heap(address_of(file));
  // glibc lets a closed standard stream be opened again.
  if (is_closed_standard_stream(file))
    write_value(&closed_streams[standard_descriptor_of(file)], false);
  const StreamUse use(file, StreamUse::anything, LIFEGUARD_SITE);
  if (path == nullptr || (!is_standard && stream_of(file) == nullptr))
    refuse("the program calls freopen with no file, or on memory, which is not modelled");
  flush_stream(file, true, LIFEGUARD_SITE);
  const int opened = open_for(path, mode, LIFEGUARD_SITE);
  if (opened < 0) return nullptr;
  if (!is_standard) start_afresh(file, mode);
  if (opened == fileno(file)) return file;
  replace_descriptor(opened, fileno(file), LIFEGUARD_SITE);
  close_descriptor(opened, LIFEGUARD_SITE);
  return file;
}
LIFEGUARD_ALIAS(freopen64, freopen);

LIFEGUARD_MODEL(int, fclose, (FILE * file)) {
  probed(file);
  const int flushed = flush_stream(file, true, LIFEGUARD_SITE);
  if (const int standard = standard_descriptor_of(file); standard >= 0) {
    if (!port.alone) require(feature::stream_list);
    write_value(&closed_streams[standard], true);
    return is_redirected(standard) ? close_descriptor(standard, LIFEGUARD_SITE) : 0;
  }
  if (!layout::in_heap(address_of(file))) return 0;
  step_on_list(step::lock, LIFEGUARD_SITE);
  Stream** link = link_to(file);
  const int descriptor = (*link)->descriptor;
  delete std::exchange(*link, (*link)->next);
  step_on_list(step::unlock, LIFEGUARD_SITE);
  if (__fwritable(file) == 0) std::free(file->_IO_buf_base);
  std::free(file);
  return close_descriptor(descriptor, LIFEGUARD_SITE) != 0 ? EOF : flushed;
}

// A buffer of the program's would stay in libc after its execution ends.
LIFEGUARD_MODEL(int, setvbuf, (FILE * file, char* buffer, int buffering)) {
  if (Stream* stream = stream_of(stream_behind(file))) stream->buffering = buffering;
  if (const int descriptor = standard_descriptor_of(file); descriptor >= 0)
    standard_buffering[descriptor] = buffering;
  // Without a new buffer, glibc keeps the old one, unless the stream is to have none.
  if (GivenBuffer* given = buffer_of(file); given != nullptr && buffering == _IONBF) {
    *given = {};
  } else if (given != nullptr && buffer != nullptr) {
    for_each_buffer([&, site = LIFEGUARD_SITE](const GivenBuffer& other) {
      if (&other != given && other.bytes == buffer)
        fail_thread(FailureKind::misuse, "two open streams are given the same buffer", site);
    });
    log_write(buffer, 1);
    *given = {.bytes = buffer, .is_held_back = buffering == _IOFBF};
  }
  return 0;
}
LIFEGUARD_MODEL(void, setbuf, (FILE * file, char* buffer)) {
  model_setvbuf(file, buffer, buffer == nullptr ? _IONBF : _IOFBF);
}
LIFEGUARD_MODEL(void, setlinebuf, (FILE * file)) { model_setvbuf(file, nullptr, _IOLBF); }

LIFEGUARD_MODEL(void, flockfile, (FILE * file)) {
  step_on_stream(step::lock, file, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, ftrylockfile, (FILE * file)) {
  return step_on_stream(step::lock, file, LIFEGUARD_SITE, flag::attempt);
}
LIFEGUARD_MODEL(void, funlockfile, (FILE * file)) {
  step_on_stream(step::unlock, file, LIFEGUARD_SITE);
}

}  // namespace lifeguard::checker
