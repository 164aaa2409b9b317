// Reading from a FILE stream, moving in it, and asking for its state.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "checker/hooks/libc/streams.hpp"

namespace lifeguard::checker {

#define LIFEGUARD_ON_STREAM(Result, name, parameters, arguments)    \
  LIFEGUARD_LOGGED(Result, name, parameters) {                      \
    const StreamUse use(file, StreamUse::anything, LIFEGUARD_SITE); \
    file = use;                                                     \
    return name arguments;                                          \
  }
// clang-format off
LIFEGUARD_ON_STREAM(int, fgetc, (FILE* file), (file))
LIFEGUARD_ON_STREAM(int, feof, (FILE* file), (file))
LIFEGUARD_ON_STREAM(void, clearerr, (FILE* file), (file))
LIFEGUARD_ON_STREAM(int, fseek, (FILE* file, long offset, int origin), (file, offset, origin))
LIFEGUARD_ON_STREAM(long, ftell, (FILE* file), (file))
LIFEGUARD_ON_STREAM(void, rewind, (FILE* file), (file))
// clang-format on
LIFEGUARD_MODEL(int, getc, (FILE * file)) {
  return is_for_cpp_stream(LIFEGUARD_SITE) ? getc(stream_behind(file)) : model_fgetc(file);
}
LIFEGUARD_MODEL(int, ungetc, (int letter, FILE* file)) {
  if (is_for_cpp_stream(LIFEGUARD_SITE)) return ungetc(letter, stream_behind(file));
  return ungetc(letter, StreamUse(file, StreamUse::anything, LIFEGUARD_SITE));
}
LIFEGUARD_UNLOCKED(getc_unlocked, fgetc);
LIFEGUARD_ALIAS(fseeko, fseek);
LIFEGUARD_ALIAS(fseeko64, fseek);
LIFEGUARD_ALIAS(ftello, ftell);
LIFEGUARD_ALIAS(ftello64, ftell);

LIFEGUARD_LOGGED(int, fgetpos, (FILE * file, fpos_t* position)) {
  write_value(position, {.__pos = model_ftell(file)});
  return position->__pos < 0 ? -1 : 0;
}
LIFEGUARD_ALIAS(fgetpos64, fgetpos);
LIFEGUARD_LOGGED(int, fsetpos, (FILE * file, const fpos_t* position)) {
  return model_fseek(file, read_value(&position->__pos), SEEK_SET);
}
LIFEGUARD_ALIAS(fsetpos64, fsetpos);

LIFEGUARD_LOGGED(int, ferror, (FILE * file)) {
  return ferror(StreamUse(file, StreamUse::status, LIFEGUARD_SITE));
}
LIFEGUARD_LOGGED(int, fileno, (FILE * file)) {
  return fileno(StreamUse(file, StreamUse::status, LIFEGUARD_SITE));
}
LIFEGUARD_LOGGED(int, getchar, ()) {
  return stream_behind(stdin) != stdin ? model_fgetc(stdin) : EOF;
}

LIFEGUARD_LOGGED(char*, fgets, (char* text, int size, FILE* file)) {
  char* line = fgets(text, size, StreamUse(file, StreamUse::anything, LIFEGUARD_SITE));
  if (line != nullptr) log_write(line, std::strlen(line) + 1);
  return line;
}

LIFEGUARD_MODEL(std::size_t, fread,
                (void* items, std::size_t size, std::size_t count, FILE* file)) {
  if (is_for_cpp_stream(LIFEGUARD_SITE)) return fread(items, size, count, stream_behind(file));
  // The last item may be read only in part.
  const std::size_t bytes =
      fread(items, 1, size * count, StreamUse(file, StreamUse::anything, LIFEGUARD_SITE));
  log_write(items, bytes);
  return size == 0 ? 0 : bytes / size;
}
LIFEGUARD_UNLOCKED(fread_unlocked, fread);

LIFEGUARD_LOGGED(ssize_t, getdelim, (char** line, std::size_t* size, int end, FILE* file)) {
  // libc grows a block of the checked heap within that heap, but must be given the first.
  if (read_value(line) == nullptr || *size == 0) *line = static_cast<char*>(std::malloc(*size = 1));
  const ssize_t length =
      getdelim(line, size, end, StreamUse(file, StreamUse::anything, LIFEGUARD_SITE));
  log_write(line, sizeof *line);
  log_write(size, sizeof *size);
  if (length >= 0) log_write(*line, length + 1);
  return length;
}
LIFEGUARD_ALIAS(__getdelim, getdelim);
LIFEGUARD_LOGGED(ssize_t, getline, (char** line, std::size_t* size, FILE* file)) {
  return model_getdelim(line, size, '\n', file);
}

}  // namespace lifeguard::checker
