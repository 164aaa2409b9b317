// The system calls that look up, make, move and remove names, on top of file_layer.hpp.
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <climits>
#include <cstring>

#include "checker/hooks/libc/allocation.hpp"
#include "checker/hooks/os/descriptors.hpp"
#include "checker/hooks/os/files.hpp"

namespace lifeguard::checker {
namespace {

void move_tree(const std::string& from, const std::string& to) {
  Inode* inode = find_inode(from);
  if (inode->kind == Inode::Kind::folder) {
    for (const std::string& name : names_in_folder(from)) {
      const std::string rest = '/' + name;
      move_tree(from + rest, to + rest);
    }
    inode->hides_real_folder = true;
  }
  put_inode(to, inode);
  put_inode(from, nullptr);
}

}  // namespace

LIFEGUARD_MODEL(int, fstatat, (int folder, const char* given, struct stat* status)) {
  const std::string path = enter_at(folder, given, LIFEGUARD_SITE);
  Inode* inode = find_or_fail(path);
  if (inode == nullptr) return -1;
  struct stat facts {};
  inode->observe(LIFEGUARD_SITE);
  inode->describe(facts);
  write_value(status, facts);
  return 0;
}
LIFEGUARD_MODEL(int, stat, (const char* path, struct stat* status)) {
  return model_fstatat(AT_FDCWD, path, status);
}
LIFEGUARD_ALIAS(fstatat64, fstatat);
LIFEGUARD_ALIAS(stat64, stat);
LIFEGUARD_ALIAS(lstat, stat);
LIFEGUARD_ALIAS(lstat64, stat);

// Every file may be read and written, and links have already been followed.
LIFEGUARD_MODEL(int, faccessat, (int folder, const char* given)) {
  return find_or_fail(enter_at(folder, given, LIFEGUARD_SITE)) == nullptr ? -1 : 0;
}
LIFEGUARD_MODEL(int, access, (const char* path)) { return model_faccessat(AT_FDCWD, path); }
LIFEGUARD_MODEL(ssize_t, readlink, (const char* path, char* text, std::size_t size)) {
  if (model_access(path) != 0) return -1;
  const std::size_t length = target_of_link(path).copy(text, size);
  log_write(text, length);
  return length == 0 ? fail_with(EINVAL) : static_cast<ssize_t>(length);
}
// The limits of Linux's usual file systems.
LIFEGUARD_MODEL(long, fpathconf, (int descriptor, int name)) {
  if (descriptor != AT_FDCWD && use_descriptor(descriptor) == nullptr) return fail_with(EBADF);
  if (name == _PC_NAME_MAX) return NAME_MAX;
  if (name == _PC_PATH_MAX) return PATH_MAX;
  if (name == _PC_PIPE_BUF) return PIPE_BUF;
  refuse(formatted("the program calls pathconf(%d), which is not modelled", name));
}
LIFEGUARD_MODEL(long, pathconf, (const char* path, int name)) {
  return model_access(path) != 0 ? -1 : model_fpathconf(AT_FDCWD, name);
}

LIFEGUARD_MODEL(char*, realpath, (const char* given, char* buffer)) {
  if (model_access(given) != 0) return nullptr;
  const std::string path = resolve_path("", given);
  if (buffer == nullptr)
    buffer = static_cast<char*>(allocate_for_program(path.size() + 1, LIFEGUARD_SITE));
  if (buffer != nullptr)
    log_write(std::memcpy(buffer, path.c_str(), path.size() + 1), path.size() + 1);
  return buffer;
}

LIFEGUARD_MODEL(char*, getcwd, (char* buffer, std::size_t size)) {
  const std::string path = resolve_path("", ".");
  if (buffer != nullptr && size <= path.size()) return fail_with(ERANGE) != 0 ? nullptr : buffer;
  if (buffer == nullptr)
    buffer = static_cast<char*>(allocate_for_program(path.size() + 1, LIFEGUARD_SITE));
  if (buffer != nullptr)
    log_write(std::memcpy(buffer, path.c_str(), path.size() + 1), path.size() + 1);
  return buffer;
}

LIFEGUARD_MODEL(int, mkdirat, (int folder, const char* path, mode_t mode)) {
  return with_errno(
      create_inode(enter_at(folder, path, LIFEGUARD_SITE), Inode::Kind::folder, mode));
}
LIFEGUARD_MODEL(int, mkdir, (const char* path, mode_t mode)) {
  return model_mkdirat(AT_FDCWD, path, mode);
}

LIFEGUARD_MODEL(int, link, (const char* old_name, const char* new_name)) {
  read_text(new_name);
  const std::string from = enter_at(AT_FDCWD, old_name, LIFEGUARD_SITE);
  const std::string to = resolve_path("", new_name);
  Inode* inode = find_or_fail(from);
  if (inode == nullptr) return -1;
  if (inode->kind == Inode::Kind::folder)
    return fail_with(find_inode(to) != nullptr ? EEXIST : EPERM);
  if (const int error = create_inode(to, inode->kind, 0); error != 0) return fail_with(error);
  put_inode(to, inode);
  return 0;
}

LIFEGUARD_MODEL(int, symlink, (const char* /*target*/, const char* name)) {
  if (model_access(name) == 0) return fail_with(EEXIST);
  refuse("the program calls symlink, which is not modelled");
}

LIFEGUARD_MODEL(int, unlinkat, (int folder, const char* given, int flags)) {
  const std::string path = enter_at(folder, given, LIFEGUARD_SITE);
  const Inode* inode = find_or_fail(path);
  if (inode == nullptr) return -1;
  const bool is_folder = inode->kind == Inode::Kind::folder;
  if (is_folder != ((flags & AT_REMOVEDIR) != 0)) return fail_with(is_folder ? EISDIR : ENOTDIR);
  if (is_folder && !names_in_folder(path).empty()) return fail_with(ENOTEMPTY);
  put_inode(path, nullptr);
  return 0;
}
LIFEGUARD_MODEL(int, unlink, (const char* path)) { return model_unlinkat(AT_FDCWD, path, 0); }
LIFEGUARD_MODEL(int, rmdir, (const char* path)) {
  return model_unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}
LIFEGUARD_MODEL(int, remove, (const char* path)) {
  return model_unlink(path) == 0 ? 0 : errno == EISDIR ? model_rmdir(path) : -1;
}

LIFEGUARD_MODEL(int, rename, (const char* old_name, const char* new_name)) {
  read_text(new_name);
  const std::string from = enter_at(AT_FDCWD, old_name, LIFEGUARD_SITE);
  const std::string to = resolve_path("", new_name);
  const Inode* moved = find_or_fail(from);
  const Inode* folder = moved != nullptr ? find_or_fail(parent_of(to)) : nullptr;
  if (folder == nullptr) return -1;
  if (folder->kind != Inode::Kind::folder) return fail_with(ENOTDIR);
  if (from == to) return 0;
  if (to.starts_with(from + '/')) return fail_with(EINVAL);
  if (const Inode* replaced = find_inode(to)) {
    if ((replaced->kind == Inode::Kind::folder) != (moved->kind == Inode::Kind::folder))
      return fail_with(replaced->kind == Inode::Kind::folder ? EISDIR : ENOTDIR);
    if (replaced->kind == Inode::Kind::folder && !names_in_folder(to).empty())
      return fail_with(ENOTEMPTY);
  }
  move_tree(from, to);
  return 0;
}

// A disk of 64 GB, half full.
LIFEGUARD_MODEL(int, statvfs, (const char* path, struct statvfs* disk)) {
  if (model_access(path) != 0) return -1;
  struct statvfs facts {};
  facts.f_bsize = facts.f_frsize = 4096;
  facts.f_blocks = facts.f_files = 1 << 24;
  facts.f_bfree = facts.f_bavail = facts.f_ffree = facts.f_favail = facts.f_blocks / 2;
  facts.f_namemax = NAME_MAX;
  write_value(disk, facts);
  return 0;
}
LIFEGUARD_ALIAS(statvfs64, statvfs);

}  // namespace lifeguard::checker
