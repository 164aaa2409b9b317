#include "checker/hooks/os/descriptors.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "checker/hooks/threads/interruptions.hpp"

namespace lifeguard::checker {
namespace {

constexpr int most_descriptors = 1024;

// Input is empty, and output is really written, for the report to show.
class StandardStream final : public OpenFile {
 public:
  explicit StandardStream(int number) : OpenFile("standard stream", O_RDWR), number_(number) {}

  short events() const override { return POLLIN | POLLOUT; }
  ssize_t read(char* /*bytes*/, std::size_t /*size*/, off_t /*offset*/) override { return 0; }
  ssize_t write(const char* bytes, std::size_t size, off_t /*offset*/) override {
    return ::write(number_, bytes, size);
  }
  void describe(struct stat& status) override { status.st_mode = S_IFCHR | 0666; }
  bool is_on_disk() const override { return true; }

 private:
  int number_;
};

struct Descriptor {
  OpenFile* file = nullptr;
  bool closes_on_exec = false;
};

struct DescriptorTable {
  DescriptorTable() : uses(most_descriptors) {
    describe(Action::label, "descriptors");
    for (int number = 0; number <= STDERR_FILENO; ++number) {
      entries.push_back({new StandardStream(number)});
      entries.back().file->references = 1;
    }
  }

  std::vector<Descriptor> entries;
  std::vector<OpenFile*> replaced;  // Kept for the calls that may still be using them.
  std::vector<char> uses;           // Never changed: closing "writes" one, and using "reads" it.
  std::array<bool, STDERR_FILENO + 1> is_redirected{};
};
LIFEGUARD_STATE DescriptorTable* descriptor_table = nullptr;
LIFEGUARD_STATE bool timers_run = false;

void for_each_open_file(auto visit) {
  for (std::size_t at = 0; descriptor_table != nullptr && at < descriptor_table->entries.size();
       ++at) {
    if (OpenFile* file = descriptor_table->entries[at].file) visit(*file);
  }
}

int install(OpenFile* file, bool closes_on_exec, int lowest) {
  DescriptorTable& table = made_on_demand(descriptor_table);
  int number = lowest;
  while (file_at(number) != nullptr) ++number;
  if (number >= most_descriptors) return fail_with(EMFILE);
  table.entries.resize(std::max<std::size_t>(table.entries.size(), number + 1));
  table.entries[number] = {file, closes_on_exec};
  ++file->references;
  acquire(&table.uses[number]);
  return number;
}

void set_flags(OpenFile& file, int flags) {
  if (flags != file.flags && !port.alone) require(feature::replaced_files);
  file.flags = flags;
}

// Whoever sees the end of a pipe comes after every close of its other end.
void drop_reference(OpenFile* file) {
  if (--file->references != 0) return release(&file->references);
  acquire(&file->references);
  for_each_open_file([&](OpenFile& other) { other.notice(*file, true); });
  delete file;
}

void remove_descriptor(int descriptor) {
  OpenFile* file = std::exchange(descriptor_table->entries[descriptor].file, nullptr);
  if (descriptor > STDERR_FILENO) {
    log_write(&descriptor_table->uses[descriptor], 1);
  } else {
    descriptor_table->is_redirected[descriptor] = true;
    if (!port.alone)
      spoil_proof(
          "a standard stream is closed or redirected while other threads run, and printing is no "
          "step");
  }
  release(&descriptor_table->uses[descriptor]);
  drop_reference(file);
}

int duplicate(int descriptor, int lowest, bool closes_on_exec, bool replaces, std::uintptr_t site) {
  enter_kernel(site);
  OpenFile* file = use_or_fail(descriptor);
  if (file == nullptr || lowest < 0 || lowest >= most_descriptors) return fail_with(EBADF);
  if (replaces && lowest == descriptor) return descriptor;
  OpenFile* old = replaces ? file_at(lowest) : nullptr;
  if (old != nullptr && lowest > STDERR_FILENO && !port.alone) {
    // It is atomic, which is how logs are rotated. A call that has begun goes on with the old file.
    require(feature::replaced_files);
    descriptor_table->entries[lowest].file = nullptr;
    if (old->is_on_disk()) {
      descriptor_table->replaced.push_back(old);
      if (--old->references == 0) old->unlock();
    } else {
      drop_reference(old);
    }
  } else if (old != nullptr) {
    remove_descriptor(lowest);
  }
  return install(file, closes_on_exec, lowest);
}

}  // namespace

const void* kernel() { return &descriptor_table; }

void enter_kernel(std::uintptr_t site) {
  if (!port.alone) touch(kernel(), Order::relaxed, site);
}

bool is_plain_standard_stream(int descriptor) {
  return descriptor_table == nullptr && descriptor >= 0 && descriptor <= STDERR_FILENO;
}

OpenFile* use_or_fail(int descriptor) {
  made_on_demand(descriptor_table);
  OpenFile* file = use_descriptor(descriptor);
  if (file == nullptr) errno = EBADF;
  return file;
}

int add_descriptor(OpenFile* file, bool closes_on_exec) { return install(file, closes_on_exec, 0); }

OpenFile* file_at(int descriptor) {
  const bool is_listed = descriptor_table != nullptr && descriptor >= 0 &&
                         descriptor < std::ssize(descriptor_table->entries);
  return is_listed ? descriptor_table->entries[descriptor].file : nullptr;
}

OpenFile* use_descriptor(int descriptor) {
  if (has_feature(feature::replaced_files) && file_at(descriptor) != nullptr &&
      file_at(descriptor)->is_on_disk())
    enter_kernel(0);
  if (descriptor >= 0 && descriptor < most_descriptors)
    log_read(&made_on_demand(descriptor_table).uses[descriptor], 1);
  return file_at(descriptor);
}

FileInUse::FileInUse(int descriptor, std::uintptr_t site) : descriptor_(descriptor) {
  const bool may_be_replaced = has_feature(feature::replaced_files);
  if (may_be_replaced) enter_kernel(site);
  file_ = use_or_fail(descriptor);
  is_held_ = may_be_replaced && file_ != nullptr && !file_->is_on_disk();
  if (is_held_) ++file_->references;
}

FileInUse::~FileInUse() {
  if (is_held_) drop_reference(file_);
}

bool FileInUse::is_closed() const { return !is_held_ && file_at(descriptor_) != file_; }

bool FileInUse::is_still_open() const {
  log_read(&descriptor_table->uses[descriptor_], 1);
  return !is_closed();
}

void announce_change(const OpenFile& file) {
  release(&file);
  notice_everywhere(file);
}

void notice_everywhere(const OpenFile& file) {
  for_each_open_file([&](OpenFile& other) { other.notice(file, false); });
}

std::uint64_t run_timers() {
  // Whether a timer has expired depends on how much time has really passed.
  require(feature::absolute_time);
  timers_run = true;
  const Value times = ask(service::share_time, {.address = address_of(&timers_run) | phantom_bits});
  for_each_open_file([&](OpenFile& file) { file.let_pass(static_cast<std::uint64_t>(times)); });
  return times >> 64;
}

std::uint64_t time_since_timers_ran() {
  return ask(service::time_since, {.address = address_of(&timers_run) | phantom_bits});
}

bool has_set_a_timer() { return timers_run; }

bool is_redirected(int descriptor) {
  return descriptor_table != nullptr && descriptor_table->is_redirected[descriptor];
}

int replace_descriptor(int descriptor, int copy, std::uintptr_t site) {
  return duplicate(descriptor, copy, false, true, site);
}

bool order_of_writes_matters(int descriptor) {
  const OpenFile* file = file_at(descriptor);
  return port.alone || has_feature(feature::file_contents) ||
         (file != nullptr && !file->is_on_disk());
}

int close_descriptor(int descriptor, std::uintptr_t site) {
  enter_kernel(site);
  if (use_or_fail(descriptor) == nullptr) return -1;
  remove_descriptor(descriptor);
  return 0;
}

LIFEGUARD_MODEL(int, close, (int descriptor)) {
  cancellation_point(LIFEGUARD_SITE);
  return close_descriptor(descriptor, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(int, dup, (int descriptor)) {
  return duplicate(descriptor, 0, false, false, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, dup2, (int descriptor, int copy)) {
  return replace_descriptor(descriptor, copy, LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, dup3, (int descriptor, int copy, int flags)) {
  return duplicate(descriptor, copy, flags != 0, true, LIFEGUARD_SITE);
}

// A process never conflicts with its own record locks, so only a wrong request fails.
static int lock_records(const OpenFile& file, int type, off_t start, off_t length) {
  if (start < 0 || length < 0)
    refuse("the program locks a file backwards from a position, which is not modelled");
  if (type == F_UNLCK) return 0;
  if (type != F_RDLCK && type != F_WRLCK) return fail_with(EINVAL);
  const int wrong_access = type == F_RDLCK ? O_WRONLY : O_RDONLY;
  return (file.flags & O_ACCMODE) == wrong_access ? fail_with(EBADF) : 0;
}

LIFEGUARD_MODEL(int, fcntl, (int descriptor, int command, std::intptr_t word)) {
  const int argument = static_cast<int>(word);
  if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
    return duplicate(descriptor, argument, command != F_DUPFD, false, LIFEGUARD_SITE);
  enter_kernel(LIFEGUARD_SITE);
  OpenFile* file = use_or_fail(descriptor);
  if (file == nullptr) return -1;
  constexpr int changeable = O_NONBLOCK | O_APPEND;
  bool& closes_on_exec = descriptor_table->entries[descriptor].closes_on_exec;
  if (command == F_GETFL || command == F_GETFD)
    return command == F_GETFL ? file->flags : closes_on_exec ? FD_CLOEXEC : 0;
  if (command == F_SETFL) {
    set_flags(*file, (file->flags & ~changeable) | (argument & changeable));
  } else if (command == F_SETFD) {
    closes_on_exec = (argument & FD_CLOEXEC) != 0;
  } else if (command == F_SETLK || command == F_SETLKW) {
    const auto* lock = std::bit_cast<const struct flock*>(word);
    const int whence = read_value(&lock->l_whence);
    if (whence != SEEK_SET && whence != SEEK_CUR && whence != SEEK_END) return fail_with(EINVAL);
    return lock_records(*file, read_value(&lock->l_type), read_value(&lock->l_start),
                        read_value(&lock->l_len));
  } else {
    refuse(formatted("the program calls fcntl with command %d, which is not modelled", command));
  }
  return 0;
}
LIFEGUARD_ALIAS(fcntl64, fcntl);

LIFEGUARD_MODEL(int, lockf, (int descriptor, int command, off_t length)) {
  const bool locks = command == F_LOCK || command == F_TLOCK;
  if (!locks && command != F_ULOCK && command != F_TEST) return fail_with(EINVAL);
  enter_kernel(LIFEGUARD_SITE);
  const OpenFile* file = use_or_fail(descriptor);
  return file == nullptr ? -1 : lock_records(*file, locks ? F_WRLCK : F_UNLCK, 0, length);
}
LIFEGUARD_ALIAS(lockf64, lockf);

LIFEGUARD_MODEL(int, ioctl, (int descriptor, unsigned long request, int* argument)) {
  if (request == FIOCLEX || request == FIONCLEX)
    return model_fcntl(descriptor, F_SETFD, request == FIOCLEX ? FD_CLOEXEC : 0);
  enter_kernel(LIFEGUARD_SITE);
  OpenFile* file = use_or_fail(descriptor);
  if (file == nullptr) return -1;
  if (request == FIONBIO)
    set_flags(*file,
              read_value(argument) != 0 ? file->flags | O_NONBLOCK : file->flags & ~O_NONBLOCK);
  if (request == FIONREAD) write_value(argument, static_cast<int>(file->bytes_waiting()));
  return request == FIONBIO || request == FIONREAD ? 0 : fail_with(ENOTTY);
}

LIFEGUARD_MODEL(int, isatty, ()) { return fail_with(ENOTTY) + 1; }

LIFEGUARD_MODEL(int, fstat, (int descriptor, struct stat* status)) {
  OpenFile* file = use_or_fail(descriptor);
  if (file == nullptr) return -1;
  struct stat facts {};
  file->describe(facts);
  write_value(status, facts);
  return 0;
}
LIFEGUARD_ALIAS(fstat64, fstat);

// Nothing is ever lost, so there is nothing to wait for.
LIFEGUARD_MODEL(int, fsync, (int descriptor)) {
  return use_or_fail(descriptor) == nullptr ? -1 : 0;
}
LIFEGUARD_ALIAS(fdatasync, fsync);
LIFEGUARD_ALIAS(posix_fadvise, fsync);

}  // namespace lifeguard::checker
