// The system calls that open files and folders, on top of file_layer.hpp.
#include "checker/hooks/os/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <map>
#include <utility>

#include "checker/hooks/os/descriptors.hpp"
#include "checker/hooks/os/entropy.hpp"
#include "checker/hooks/os/file_layer.hpp"
#include "checker/hooks/threads/interruptions.hpp"

namespace lifeguard::checker {
namespace {

using Kind = Inode::Kind;

// How many open files hold flock()'s lock on an inode. Each count also carries what its holders
// release, so that one shared holder is not ordered after another.
struct LockHolders {
  int& in_mode(int mode) { return mode == LOCK_EX ? exclusive : shared; }

  int shared = 0;
  int exclusive = 0;
};
// Closing a file unlocks it, so this shares the step of kernel().
LIFEGUARD_STATE std::map<const Inode*, LockHolders>* lock_holders = nullptr;

LIFEGUARD_STATE mode_t creation_mask = S_IWGRP | S_IWOTH;

// Otherwise the argument is whatever its register held, which would tell equal states apart.
mode_t mode_if_given(int flags, mode_t mode) { return (flags & O_CREAT) != 0 ? mode : 0; }

class DiskFile final : public OpenFile {
 public:
  DiskFile(Inode& of_inode, std::string at_path, int with_flags)
      : OpenFile("file", with_flags & (O_ACCMODE | O_APPEND | O_NONBLOCK)),
        inode(of_inode),
        path(std::move(at_path)) {}

  ~DiskFile() override { unlock(); }

  short events() const override { return POLLIN | POLLOUT; }
  bool is_on_disk() const override { return true; }

  ssize_t read(char* bytes, std::size_t size, off_t offset) override {
    if (inode.kind == Kind::random) return fill_with_entropy(bytes, size);
    if (inode.kind == Kind::zeros) std::memset(bytes, 0, size);
    if (inode.kind != Kind::file)
      return inode.kind == Kind::folder  ? -EISDIR
             : inode.kind == Kind::zeros ? static_cast<ssize_t>(size)
                                         : 0;
    inode.observe(0);
    const auto length =
        static_cast<ssize_t>(inode.read(bytes, size, offset < 0 ? position_ : offset));
    if (offset < 0) position_ += length;
    return length;
  }

  ssize_t write(const char* bytes, std::size_t size, off_t offset) override {
    if (inode.kind != Kind::file) return path == "/dev/full" ? -ENOSPC : static_cast<ssize_t>(size);
    inode.begin_change(0);
    const off_t place = (flags & O_APPEND) != 0 ? inode.size() : offset < 0 ? position_ : offset;
    inode.write(bytes, size, place);
    if (offset < 0) position_ = place + static_cast<off_t>(size);
    return static_cast<ssize_t>(size);
  }

  off_t seek(off_t offset, int origin) override {
    inode.observe(0);
    offset += origin == SEEK_CUR ? position_ : origin == SEEK_END ? inode.size() : 0;
    return offset < 0 ? -EINVAL : position_ = offset;
  }

  void go_to_end() override { position_ = inode.size(); }

  void describe(struct stat& status) override {
    inode.observe(0);
    inode.describe(status);
  }

  int lock_mode() const { return lock_mode_; }

  // An open file never conflicts with its own lock.
  bool may_lock(int mode) const {
    const auto found = lock_holders->find(&inode);
    if (found == lock_holders->end() || lock_mode_ == LOCK_EX) return true;
    const int other_sharers = found->second.shared - (lock_mode_ == LOCK_SH ? 1 : 0);
    return found->second.exclusive == 0 && (mode == LOCK_SH || other_sharers == 0);
  }

  void lock(int mode) {
    unlock();
    LockHolders& holders = (*lock_holders)[&inode];
    ++holders.in_mode(mode);
    lock_mode_ = mode;
    acquire(&holders.exclusive);
    if (mode == LOCK_EX) acquire(&holders.shared);
  }

  void unlock() final {
    if (lock_mode_ == LOCK_UN) return;
    int& count = (*lock_holders)[&inode].in_mode(std::exchange(lock_mode_, LOCK_UN));
    --count;
    release(&count);
  }

  Inode& inode;
  const std::string path;

 private:
  off_t position_ = 0;
  int lock_mode_ = LOCK_UN;
};

int truncate_inode(Inode* inode, off_t size, std::uintptr_t site) {
  if (inode == nullptr) return -1;
  if (inode->kind != Kind::file || size < 0) return fail_with(EINVAL);
  inode->begin_change(site);
  inode->resize(size);
  return 0;
}

int open_inode(Inode& inode, const std::string& path, int flags, std::uintptr_t site) {
  if ((flags & O_TRUNC) != 0 && inode.kind == Kind::file && inode.size() != 0)
    truncate_inode(&inode, 0, site);
  enter_kernel(site);
  return add_descriptor(new DiskFile(inode, path, flags), (flags & O_CLOEXEC) != 0);
}

// Replaces the six X's before the suffix with the first number that gives a new name.
int create_unique(char* pattern, std::size_t suffix, Kind kind, std::uintptr_t site) {
  constexpr std::string_view marks = "XXXXXX";
  const std::string_view stem(pattern, std::max(read_text(pattern), suffix) - suffix);
  if (!stem.ends_with(marks)) return EINVAL;
  char* digits = pattern + stem.size() - marks.size();
  enter_file_system(site);
  int error = EEXIST;
  for (int number = 0; error == EEXIST; ++number) {
    std::memcpy(digits, formatted("%06d", number), marks.size());
    error = create_inode(resolve_path("", pattern), kind,
                         kind == Kind::folder ? S_IRWXU : S_IRUSR | S_IWUSR);
  }
  log_write(digits, marks.size());
  return error;
}

struct Listing {
  int descriptor;
  std::vector<std::string> names;
  std::size_t next = 0;
  dirent entry{};
};

}  // namespace

std::string enter_at(int folder, const char* path, std::uintptr_t site) {
  read_text(path);
  const auto* base = folder == AT_FDCWD ? nullptr : dynamic_cast<DiskFile*>(use_descriptor(folder));
  enter_file_system(site);
  return path[0] == '\0' ? "" : resolve_path(base == nullptr ? "" : base->path, path);
}

Inode* find_or_fail(const std::string& path) {
  Inode* inode = path.empty() ? nullptr : find_inode(path);
  if (inode == nullptr) fail_with(why_missing(path));
  return inode;
}

int create_inode(const std::string& path, Kind kind, mode_t mode) {
  const Inode* parent = path.empty() ? nullptr : find_inode(parent_of(path));
  if (parent == nullptr || parent->kind != Kind::folder) return why_missing(path);
  if (find_inode(path) != nullptr) return EEXIST;
  if (const int error = why_unwritable(parent_of(path)); error != 0) return error;
  auto* made = new Inode(kind, mode & ALLPERMS & ~creation_mask);
  made->hides_real_folder = true;
  put_inode(path, made);
  return 0;
}

int open_path(int folder, const char* given, int flags, mode_t mode, std::uintptr_t site) {
  cancellation_point(site);
  const std::string path = enter_at(folder, given, site);
  if ((flags & O_CREAT) != 0) {
    const int error = create_inode(path, Kind::file, mode);
    if (error != 0 && (error != EEXIST || (flags & O_EXCL) != 0)) return fail_with(error);
  }
  Inode* inode = find_or_fail(path);
  if (inode == nullptr) return -1;
  const bool writes = (flags & O_ACCMODE) != O_RDONLY;
  if (inode->kind == Kind::device && !writes)
    refuse("the program reads from a named pipe or a device, which is not modelled");
  if (inode->kind == Kind::folder ? writes : (flags & O_DIRECTORY) != 0)
    return fail_with(writes ? EISDIR : ENOTDIR);
  if (const int error = writes && inode->is_on_disk() ? why_unwritable(path) : 0; error != 0)
    return fail_with(error);
  return open_inode(*inode, path, flags, site);
}

Inode* inode_at(int descriptor) {
  auto* file = dynamic_cast<DiskFile*>(use_descriptor(descriptor));
  return file != nullptr ? &file->inode : nullptr;
}

int open_unnamed_file(std::uintptr_t site) {
  return open_inode(*new Inode(Kind::file, S_IRUSR | S_IWUSR), "", O_RDWR, site);
}

LIFEGUARD_MODEL(int, openat, (int folder, const char* path, int flags, mode_t mode)) {
  return open_path(folder, path, flags, mode_if_given(flags, mode), LIFEGUARD_SITE);
}
LIFEGUARD_ALIAS(openat64, openat);
LIFEGUARD_MODEL(int, open, (const char* path, int flags, mode_t mode)) {
  return open_path(AT_FDCWD, path, flags, mode_if_given(flags, mode), LIFEGUARD_SITE);
}
LIFEGUARD_ALIAS(open64, open);
LIFEGUARD_MODEL(int, creat, (const char* path, mode_t mode)) {
  return open_path(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, mode, LIFEGUARD_SITE);
}

LIFEGUARD_MODEL(mode_t, umask, (mode_t mask)) {
  enter_file_system(LIFEGUARD_SITE);
  return std::exchange(creation_mask, mask & ACCESSPERMS);
}
LIFEGUARD_MODEL(int, chmod, (const char* given, mode_t mode)) {
  const std::string path = enter_at(AT_FDCWD, given, LIFEGUARD_SITE);
  Inode* inode = find_or_fail(path);
  if (inode == nullptr) return -1;
  inode->permissions = mode & ALLPERMS;
  return 0;
}
LIFEGUARD_MODEL(int, fchmod, (int descriptor, mode_t mode)) {
  enter_file_system(LIFEGUARD_SITE);
  OpenFile* opened = use_or_fail(descriptor);
  if (auto* file = dynamic_cast<DiskFile*>(opened)) file->inode.permissions = mode & ALLPERMS;
  return opened == nullptr ? -1 : 0;
}

LIFEGUARD_MODEL(int, mkostemps, (char* pattern, int suffix, int flags)) {
  const int error = create_unique(pattern, suffix, Kind::file, LIFEGUARD_SITE);
  return error != 0 ? fail_with(error)
                    : open_path(AT_FDCWD, pattern, O_RDWR | (flags & (O_APPEND | O_CLOEXEC)), 0,
                                LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, mkstemps, (char* pattern, int suffix)) {
  return model_mkostemps(pattern, suffix, 0);
}
LIFEGUARD_MODEL(int, mkstemp, (char* pattern)) { return model_mkstemps(pattern, 0); }
LIFEGUARD_ALIAS(mkstemp64, mkstemp);
LIFEGUARD_MODEL(int, mkostemp, (char* pattern, int flags)) {
  return model_mkostemps(pattern, 0, flags);
}
LIFEGUARD_ALIAS(mkostemp64, mkostemp);
LIFEGUARD_MODEL(char*, mkdtemp, (char* pattern)) {
  return with_errno(create_unique(pattern, 0, Kind::folder, LIFEGUARD_SITE)) == 0 ? pattern
                                                                                  : nullptr;
}

LIFEGUARD_MODEL(int, truncate, (const char* path, off_t size)) {
  return truncate_inode(find_or_fail(enter_at(AT_FDCWD, path, LIFEGUARD_SITE)), size,
                        LIFEGUARD_SITE);
}
LIFEGUARD_MODEL(int, ftruncate, (int descriptor, off_t size)) {
  Inode* inode = inode_at(descriptor);
  return inode == nullptr ? fail_with(EBADF) : truncate_inode(inode, size, LIFEGUARD_SITE);
}
LIFEGUARD_ALIAS(ftruncate64, ftruncate);
LIFEGUARD_ALIAS(truncate64, truncate);
LIFEGUARD_MODEL(int, posix_fallocate, (int descriptor, off_t offset, off_t size)) {
  Inode* inode = inode_at(descriptor);
  if (inode == nullptr || offset < 0 || size <= 0) return inode == nullptr ? EBADF : EINVAL;
  inode->observe(LIFEGUARD_SITE);
  const off_t end = std::max(inode->size(), offset + size);
  return truncate_inode(inode, end, LIFEGUARD_SITE) == 0 ? 0 : errno;
}
LIFEGUARD_ALIAS(posix_fallocate64, posix_fallocate);

LIFEGUARD_MODEL(int, flock, (int descriptor, int operation)) {
  const int mode = operation & ~LOCK_NB;
  if (mode != LOCK_SH && mode != LOCK_EX && mode != LOCK_UN) return fail_with(EINVAL);
  enter_kernel(LIFEGUARD_SITE);
  OpenFile* opened = use_descriptor(descriptor);
  if (opened == nullptr) return fail_with(EBADF);
  auto* file = dynamic_cast<DiskFile*>(opened);
  if (file == nullptr)
    refuse("the program calls flock on what is not a file or folder, which is not modelled");
  if (mode == file->lock_mode()) return 0;
  // A conversion is not atomic: the old lock is gone even if the new one is not granted.
  file->unlock();
  if (mode == LOCK_UN) return 0;
  made_on_demand(lock_holders);
  const auto is_closed = [descriptor, file] { return file_at(descriptor) != file; };
  const bool blocks = (operation & LOCK_NB) == 0;
  if (blocks) allow_early_signal(LIFEGUARD_SITE);
  const int error = await({"flock()", kernel(), LIFEGUARD_SITE,
                           blocks ? flag::interruptible | flag::restartable : flag::attempt},
                          [&] { return is_closed() || file->may_lock(mode); });
  if (error != 0) return fail_with(error);
  if (use_descriptor(descriptor) == nullptr || is_closed()) return fail_with(EBADF);
  file->lock(mode);
  return 0;
}

LIFEGUARD_MODEL(Listing*, fdopendir, (int descriptor)) {
  const auto* folder = dynamic_cast<DiskFile*>(use_descriptor(descriptor));
  if (folder == nullptr) return nullptr;
  enter_file_system(LIFEGUARD_SITE);
  auto* listing =
      new Listing{descriptor, find_inode(folder->path) == nullptr ? std::vector<std::string>()
                                                                  : names_in_folder(folder->path)};
  listing->names.insert(listing->names.end(), {"..", "."});
  return listing;
}
LIFEGUARD_MODEL(Listing*, opendir, (const char* path)) {
  return model_fdopendir(open_path(AT_FDCWD, path, O_RDONLY | O_DIRECTORY, 0, LIFEGUARD_SITE));
}

LIFEGUARD_MODEL(dirent*, readdir, (Listing * listing)) {
  log_write(listing, sizeof *listing);
  if (listing->next == listing->names.size()) return nullptr;
  const std::string& name = listing->names[listing->next++];
  enter_file_system(LIFEGUARD_SITE);
  const Inode* inode = find_inode(
      resolve_path(static_cast<DiskFile*>(file_at(listing->descriptor))->path, name.c_str()));
  listing->entry = {.d_ino = listing->next, .d_reclen = sizeof(dirent)};
  listing->entry.d_type = inode != nullptr && inode->kind == Kind::folder ? DT_DIR : DT_REG;
  name.copy(listing->entry.d_name, sizeof listing->entry.d_name - 1);
  return &listing->entry;
}
LIFEGUARD_ALIAS(readdir64, readdir);

LIFEGUARD_MODEL(int, dirfd, (Listing * listing)) { return listing->descriptor; }
LIFEGUARD_MODEL(int, closedir, (Listing * listing)) {
  const int descriptor = listing->descriptor;
  delete listing;
  return close_descriptor(descriptor, LIFEGUARD_SITE);
}

}  // namespace lifeguard::checker
