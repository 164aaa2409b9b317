#include "checker/hooks/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "checker/base/digest.hpp"
#include "checker/hooks/environment.hpp"
#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {

struct File {
  File* next;
  std::uint64_t name;  // A hash of the path.
  int descriptor;      // -1 marks a path that the program has changed.
  bool random;
  off_t position;
};

namespace {

constexpr int changed_path = -1;
// Above the checker's own, whose numbers differ from process to process.
constexpr int first_descriptor = 256;

File** find_link(auto matches) {
  File** link = &process.files;
  while (*link != nullptr && !matches(**link)) link = &(*link)->next;
  return link;
}

File** link_to(int descriptor) {
  return find_link([&](const File& file) { return file.descriptor == descriptor; });
}

// The program's own descriptor, or null for one that it did not open, such as standard input.
File* file_with(int descriptor) { return descriptor < 0 ? nullptr : *link_to(descriptor); }

bool is_changed(std::uint64_t name) {
  return *find_link([&](const File& file) {
    return file.descriptor == changed_path && file.name == name;
  }) != nullptr;
}

struct PathFacts {
  std::uint64_t name = 0;
  bool exists = false;
  bool creatable = false;
  bool random = false;
  bool repeatable = false;
};

PathFacts look_up(const char* given) {
  read_text(given);
  const Unchecked unchecked;
  static std::map<std::string, PathFacts, std::less<>> known;
  if (const auto found = known.find(given); found != known.end()) return found->second;
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path path = fs::weakly_canonical(fs::absolute(given, ignored), ignored);
  const fs::file_status status = fs::status(path, ignored);
  return known[given] = {
             .name = XXH3_64bits(path.c_str(), path.native().size()),
             .exists = fs::exists(status),
             .creatable = fs::is_directory(path.parent_path(), ignored),
             .random = path == "/dev/urandom" || path == "/dev/random",
             .repeatable = !fs::is_other(status) || path == "/dev/null" || path == "/dev/zero"};
}

// Returns a real descriptor on the path that no open File has.
int spare_descriptor(const char* path) {
  const Unchecked unchecked;
  static std::multimap<std::string, int> opened;
  for (auto [entry, end] = opened.equal_range(path); entry != end; ++entry) {
    if (file_with(entry->second) == nullptr) return entry->second;
  }
  const int access = std::strcmp(path, "/dev/null") == 0 ? O_RDWR : O_RDONLY;
  const int anywhere = open(path, access);
  if (anywhere < 0) return -1;
  const int descriptor = fcntl(anywhere, F_DUPFD, first_descriptor);
  close(anywhere);
  if (descriptor >= 0) opened.emplace(path, descriptor);
  return descriptor;
}

void mark_changed(const PathFacts& path) {
  if (!is_changed(path.name)) {
    process.files = new File{process.files, path.name, changed_path, false, 0};
  }
}

int fail_with(int error) {
  errno = error;
  return -1;
}

}  // namespace

int open_file(const char* path, int flags, std::uintptr_t site) {
  const PathFacts facts = look_up(path);
  if (!port.alone) touch(&process.files, Order::relaxed, site);
  const bool writes = (flags & O_ACCMODE) != O_RDONLY;
  if ((flags & O_ACCMODE) == O_RDWR || (flags & O_EXCL) != 0 ||
      (!writes && is_changed(facts.name))) {
    refuse("the program may read a file that it changes, which is not modelled");
  }
  if (!writes && !facts.repeatable && !facts.random) {
    refuse("the program reads from a pipe or a device, which is not modelled");
  }
  const bool creates = (flags & O_CREAT) != 0 && facts.creatable;
  if (writes && !facts.exists && !creates && !is_changed(facts.name)) return fail_with(ENOENT);

  const int descriptor = spare_descriptor(writes ? "/dev/null" : path);
  if (descriptor < 0) return -1;
  if (writes) mark_changed(facts);
  process.files = new File{process.files, facts.name, descriptor, facts.random, 0};
  return descriptor;
}

ssize_t read_file(int descriptor, void* bytes, std::size_t size) {
  File* file = file_with(descriptor);
  if (file == nullptr) return descriptor == STDIN_FILENO ? 0 : fail_with(EBADF);
  if (file->random) return fill_with_entropy(bytes, size);
  // The kernel cannot write to a quiet page; the program can, by way of a fault.
  static std::array<char, 1 << 16> landing;
  std::size_t done = 0;
  while (done < size) {
    const ssize_t part =
        pread(descriptor, landing.data(), std::min(size - done, landing.size()), file->position);
    if (part < 0) return -1;
    if (part == 0) break;
    std::memcpy(static_cast<char*>(bytes) + done, landing.data(), part);
    done += part;
    file->position += part;
  }
  return static_cast<ssize_t>(done);
}

off_t seek_file(int descriptor, off_t offset, int origin) {
  File* file = file_with(descriptor);
  struct stat status {};
  if (file == nullptr || fstat(descriptor, &status) != 0) return fail_with(ESPIPE);
  if (origin == SEEK_CUR) offset += file->position;
  if (origin == SEEK_END) offset += status.st_size;
  return offset < 0 ? fail_with(EINVAL) : file->position = offset;
}

int close_file(int descriptor, std::uintptr_t site) {
  if (!port.alone) touch(&process.files, Order::relaxed, site);
  if (file_with(descriptor) == nullptr) {
    return descriptor >= 0 && descriptor <= STDERR_FILENO ? 0 : fail_with(EBADF);
  }
  File** link = link_to(descriptor);
  delete std::exchange(*link, (*link)->next);
  return 0;
}

LIFEGUARD_HOOK int __wrap_open(const char* path, int flags) {
  return open_file(path, flags, LIFEGUARD_SITE);
}
LIFEGUARD_HOOK [[gnu::alias("__wrap_open")]] decltype(__wrap_open) __wrap_open64;

LIFEGUARD_HOOK int __wrap_creat(const char* path) {
  return open_file(path, O_WRONLY | O_CREAT, LIFEGUARD_SITE);
}

LIFEGUARD_HOOK int __wrap_close(int descriptor) { return close_file(descriptor, LIFEGUARD_SITE); }
LIFEGUARD_HOOK int __wrap_fsync() { return 0; }
LIFEGUARD_HOOK int __wrap_fdatasync() { return 0; }

LIFEGUARD_HOOK int __wrap_unlink(const char* path) {
  const PathFacts facts = look_up(path);
  if (!port.alone) touch(&process.files, Order::relaxed, LIFEGUARD_SITE);
  if (!facts.exists && !is_changed(facts.name)) return fail_with(ENOENT);
  mark_changed(facts);
  return 0;
}

LIFEGUARD_HOOK int remove(const char* path) noexcept {
  return is_checked(LIFEGUARD_SITE) ? __wrap_unlink(path) : LIFEGUARD_LIBC(remove)(path);
}

// libstdc++'s file streams call these two as well.
LIFEGUARD_HOOK ssize_t read(int descriptor, void* bytes, std::size_t size) {
  if (!is_checked(LIFEGUARD_SITE)) return LIFEGUARD_LIBC(read)(descriptor, bytes, size);
  if (!port.alone) touch(&process.files, Order::relaxed, LIFEGUARD_SITE);
  const ssize_t length = read_file(descriptor, bytes, size);
  if (length > 0) log_write(bytes, length);
  return length;
}

LIFEGUARD_HOOK off_t lseek(int descriptor, off_t offset, int origin) noexcept {
  if (!is_checked(LIFEGUARD_SITE)) return LIFEGUARD_LIBC(lseek)(descriptor, offset, origin);
  if (!port.alone) touch(&process.files, Order::relaxed, LIFEGUARD_SITE);
  return seek_file(descriptor, offset, origin);
}
LIFEGUARD_HOOK [[gnu::alias("lseek")]] off_t lseek64(int, off_t, int) noexcept;

}  // namespace lifeguard::checker
