// C's FILE streams, on top of files.hpp. libc does the formatting, but keeps each stream and its
// buffer in the checked heap.
#include <fcntl.h>
#include <stdio_ext.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "checker/hooks/files.hpp"
#include "checker/hooks/hook.hpp"

// Takes a stream off glibc's list of all streams, which outlives the execution.
extern "C" void _IO_un_link(FILE* stream);

namespace lifeguard::checker {
namespace {

constexpr std::size_t input_buffer_bytes = 256;

int descriptor_in(void* cookie) { return static_cast<int>(address_of(cookie)); }

constexpr cookie_io_functions_t stream_functions{
    .read = [](void* cookie, char* bytes,
               std::size_t size) { return read_file(descriptor_in(cookie), bytes, size); },
    .write = [](void* /*cookie*/, const char* /*bytes*/,
                std::size_t size) { return static_cast<ssize_t>(size); },
    .seek =
        [](void* cookie, off64_t* offset, int origin) {
          *offset = seek_file(descriptor_in(cookie), *offset, origin);
          return *offset < 0 ? -1 : 0;
        },
    .close = nullptr};

FILE* stream_on(int descriptor, const char* mode) {
  if (descriptor < 0) return nullptr;
  process.adopts_allocations = true;
  FILE* stream = fopencookie(pointer_to<void>(descriptor), mode, stream_functions);
  process.adopts_allocations = false;
  _IO_un_link(stream);
  stream->_chain = nullptr;
  stream->_fileno = descriptor;
  __fsetlocking(stream, FSETLOCKING_BYCALLER);
  if (mode[0] == 'r') {
    setvbuf(stream, static_cast<char*>(std::malloc(input_buffer_bytes)), _IOFBF,
            input_buffer_bytes);
  } else {
    setvbuf(stream, nullptr, _IONBF, 0);  // So what has been written is no part of any state.
  }
  return stream;
}

bool is_ours(const FILE* stream) { return layout::in_heap(address_of(stream)); }

// A stream has its own lock, so threads may share it; but which reads first matters.
FILE* for_input(FILE* stream, std::uintptr_t site) {
  if (!is_ours(stream)) return stream;
  if (!port.alone) touch(stream, Order::relaxed, site);
  log_read(stream, 1);
  return stream;
}

}  // namespace

// libstdc++'s file streams call fopen64() and fclose() too.
LIFEGUARD_HOOK FILE* fopen(const char* path, const char* mode) {
  if (!is_checked(LIFEGUARD_SITE)) return LIFEGUARD_LIBC(fopen)(path, mode);
  int flags = mode[0] == 'r' ? O_RDONLY : O_WRONLY | O_CREAT;
  if (std::strchr(mode, '+') != nullptr) flags = O_RDWR;
  if (std::strchr(mode, 'x') != nullptr) flags |= O_EXCL;
  return stream_on(open_file(path, flags, LIFEGUARD_SITE), mode);
}
LIFEGUARD_HOOK [[gnu::alias("fopen")]] FILE* fopen64(const char*, const char*);

LIFEGUARD_HOOK FILE* __wrap_fdopen(int descriptor, const char* mode) {
  return stream_on(descriptor, mode);
}

LIFEGUARD_HOOK int fclose(FILE* stream) {
  if (!is_checked(LIFEGUARD_SITE)) return LIFEGUARD_LIBC(fclose)(stream);
  probed(stream);
  if (!is_ours(stream)) return 0;
  const int descriptor = stream->_fileno;
  if (__freadable(stream) != 0) std::free(stream->_IO_buf_base);
  std::free(stream);
  return close_file(descriptor, LIFEGUARD_SITE);
}

// A buffer of the program's would stay in libc after its execution ends.
LIFEGUARD_HOOK int __wrap_setvbuf() { return 0; }
LIFEGUARD_HOOK [[gnu::alias("__wrap_setvbuf")]] decltype(__wrap_setvbuf) __wrap_setbuf,
    __wrap_setlinebuf;

LIFEGUARD_HOOK void __wrap_flockfile(FILE* stream) {
  ask({.op = Op::lock,
       .flags = flag::recursive,
       .site = LIFEGUARD_SITE,
       .address = address_of(stream) | phantom_lock | phantom_queue});
}

LIFEGUARD_HOOK void __wrap_funlockfile(FILE* stream) {
  ask({.op = Op::unlock,
       .site = LIFEGUARD_SITE,
       .address = address_of(stream) | phantom_lock | phantom_queue});
}

LIFEGUARD_HOOK int __wrap_fgetc(FILE* stream) { return fgetc(for_input(stream, LIFEGUARD_SITE)); }
LIFEGUARD_HOOK [[gnu::alias("__wrap_fgetc")]] decltype(__wrap_fgetc) __wrap_getc;

LIFEGUARD_HOOK int __wrap_feof(FILE* stream) { return feof(for_input(stream, LIFEGUARD_SITE)); }

LIFEGUARD_HOOK int __wrap_fseek(FILE* stream, long offset, int origin) {
  return fseek(for_input(stream, LIFEGUARD_SITE), offset, origin);
}

LIFEGUARD_HOOK char* __wrap_fgets(char* text, int size, FILE* stream) {
  char* line = fgets(text, size, for_input(stream, LIFEGUARD_SITE));
  if (line != nullptr) log_write(line, std::strlen(line) + 1);
  return line;
}

LIFEGUARD_HOOK std::size_t __wrap_fread(void* items, std::size_t size, std::size_t count,
                                        FILE* stream) {
  const std::size_t items_read = fread(items, size, count, for_input(stream, LIFEGUARD_SITE));
  log_write(items, items_read * size);
  return items_read;
}

LIFEGUARD_HOOK int __wrap___isoc99_fscanf(FILE* stream, const char* format, ...) {
  va_list targets;
  va_start(targets, format);
  const int count = std::vfscanf(for_input(stream, LIFEGUARD_SITE), format, targets);
  va_end(targets);
  return count;
}

LIFEGUARD_HOOK ssize_t __wrap_getdelim(char** line, std::size_t* size, int end, FILE* stream) {
  for_input(stream, LIFEGUARD_SITE);
  // libc grows a block of the checked heap within that heap, but must be given the first.
  if (*line == nullptr || *size == 0) *line = static_cast<char*>(std::malloc(*size = 1));
  const ssize_t length = getdelim(line, size, end, stream);
  if (length >= 0) log_write(*line, length + 1);
  return length;
}
LIFEGUARD_HOOK [[gnu::alias("__wrap_getdelim")]] decltype(__wrap_getdelim) __wrap___getdelim;

LIFEGUARD_HOOK ssize_t __wrap_getline(char** line, std::size_t* size, FILE* stream) {
  return __wrap_getdelim(line, size, '\n', stream);
}

}  // namespace lifeguard::checker
