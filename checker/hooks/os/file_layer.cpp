#include "checker/hooks/os/file_layer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <map>
#include <set>

#include "checker/base/digest.hpp"
#include "checker/hooks/os/time.hpp"
#include "checker/port/address_map.hpp"

namespace lifeguard::checker {
namespace {

namespace fs = std::filesystem;

// What the program has made or opened, and null for what it has removed. No inode is ever freed.
LIFEGUARD_STATE std::map<std::string, Inode*>* file_layer = nullptr;

struct RealFile {
  bool exists = false;
  Inode::Kind kind = Inode::Kind::file;
  mode_t permissions = 0;
  int descriptor = -1;
  off_t size = 0;
};

// Above the checker's own, whose numbers differ from process to process.
int opened_for_good(const std::string& path) {
  constexpr int first_kept = 256;
  const int anywhere = open(path.c_str(), O_RDONLY);
  const int kept = fcntl(anywhere, F_DUPFD, first_kept);
  close(anywhere);
  return kept;
}

// The limits of the machine's container are hidden, so that no verdict depends on them.
RealFile look_on_disk(const std::string& path) {
  using enum Inode::Kind;
  struct stat status {};
  if (path.starts_with("/sys/fs/cgroup") || path.ends_with("/cgroup") ||
      stat(path.c_str(), &status) != 0)
    return {};
  const mode_t mode = status.st_mode & ALLPERMS;
  if (S_ISDIR(status.st_mode)) return {true, folder, mode};
  if (S_ISREG(status.st_mode)) return {true, file, mode, opened_for_good(path), status.st_size};
  if (path == "/dev/urandom" || path == "/dev/random") return {true, random, mode};
  return {true, path == "/dev/null" ? null : path == "/dev/zero" ? zeros : device, mode};
}

// Asks the real disk once for each argument. The answer is in the real heap.
template <class Answer, Answer (*Ask)(const std::string&)>
const Answer& remembered(const std::string& argument) {
  const Unchecked unchecked;
  static std::map<std::string, Answer> answers;
  const auto known = answers.find(argument);
  return known != answers.end() ? known->second
                                : answers.emplace(argument, Ask(argument)).first->second;
}

std::string real_form_of(const std::string& path) {
  std::error_code ignored;
  std::string form = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  if (form.size() > 1 && form.ends_with('/')) form.pop_back();
  return form;
}

std::string link_on_disk(const std::string& path) {
  std::error_code ignored;
  return fs::read_symlink(path, ignored);
}

std::vector<std::string> list_on_disk(const std::string& path) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(path, ignored))
    names.push_back(entry.path().filename());
  return names;
}

// The working folder is taken to be writable, so that no verdict depends on where a search starts.
int refusal_by_disk(const std::string& path) {
  const std::string folder = path + '/';
  const bool is_kernels = folder.starts_with("/proc/") || folder.starts_with("/sys/");
  if (is_kernels && access(folder.c_str(), F_OK) == 0) return path[1] == 'p' ? ENOENT : EPERM;
  if (folder.starts_with(real_form_of(".") + '/') || access(path.c_str(), W_OK) == 0) return 0;
  return errno == EACCES ? EACCES : 0;
}

bool is_hidden_by_a_parent(std::string path) {
  while (path != "/" && !path.empty()) {
    path = parent_of(path);
    const auto known = file_layer->find(path);
    if (known != file_layer->end() &&
        (known->second == nullptr || known->second->hides_real_folder))
      return true;
  }
  return false;
}

}  // namespace

Inode::Inode(Kind of_kind, mode_t with_permissions)
    : kind(of_kind),
      permissions(with_permissions),
      links(0),
      real_(-1),
      size_(0),
      changed_at_(time_now()) {}

Inode::Inode(Kind of_kind, mode_t with_permissions, int real_descriptor, off_t size)
    : kind(of_kind), permissions(with_permissions), links(1), real_(real_descriptor), size_(size) {}

void Inode::observe(std::uintptr_t site) {
  enter_file_system(site);
  if (has_lost_contents_) require(feature::file_contents);
  is_observed_ |= !port.alone;
  acquire(this);
}

void Inode::begin_change(std::uintptr_t site) {
  if (is_observed_ && !port.alone) require(feature::file_contents);
  if (has_feature(feature::file_contents)) {
    enter_file_system(site);
    release(this);
  } else if (!port.alone) {
    has_lost_contents_ = true;
  }
}

void Inode::copy_from_disk() {
  if (real_ < 0) return;
  std::string whole(size_, '\0');
  read(whole.data(), whole.size(), 0);
  contents_ = std::move(whole);
  real_ = -1;
}

std::size_t Inode::read(char* bytes, std::size_t size, off_t offset) const {
  if (real_ < 0) return offset >= std::ssize(contents_) ? 0 : contents_.copy(bytes, size, offset);
  // The kernel cannot write to a quiet page; the program can, by way of a fault.
  static std::array<char, 1 << 16> landing;
  std::size_t done = 0;
  while (done < size) {
    const ssize_t part = pread(real_, landing.data(), std::min(size - done, landing.size()),
                               offset + static_cast<off_t>(done));
    if (part <= 0) break;
    std::memcpy(bytes + done, landing.data(), part);
    port.read_from_disk = XXH3_64bits_withSeed(landing.data(), part, port.read_from_disk);
    done += part;
  }
  return done;
}

void Inode::refuse_if_mapped(off_t changed_from) const {
  for (const auto& [block, end] : mappings_) {
    if (changed_from < end && address_map::is_live(address_of(block)))
      refuse("the program changes a file that it has mapped, which is not modelled");
  }
}

void Inode::write(const char* bytes, std::size_t size, off_t offset) {
  refuse_if_mapped(offset);
  resize(std::max(size_, offset + static_cast<off_t>(size)));
  if (!has_lost_contents_) contents_.replace(offset, size, bytes, size);
}

void Inode::resize(off_t size) {
  if (size < size_) refuse_if_mapped(size);
  if (size == 0) real_ = -1;
  if (!has_lost_contents_) copy_from_disk();
  size_ = size;
  changed_at_ = std::max(changed_at_, time_now());
  if (!has_lost_contents_) contents_.resize(size);
}

void Inode::describe(struct stat& status) const {
  constexpr int block_bytes = 4096;
  status.st_mode = permissions | (kind == Kind::file     ? S_IFREG
                                  : kind == Kind::folder ? S_IFDIR
                                                         : S_IFCHR);
  status.st_atim = status.st_ctim = status.st_mtim = time_of_day_at(changed_at_);
  status.st_uid = getuid();
  status.st_gid = getgid();
  status.st_size = size_;
  status.st_ino = address_of(this);
  status.st_nlink = links;
  status.st_blksize = block_bytes;
}

void enter_file_system(std::uintptr_t site) {
  if (!port.alone) touch(&file_layer, Order::relaxed, site);
  made_on_demand(file_layer);
}

std::string resolve_path(const std::string& folder, const char* path) {
  return remembered<std::string, real_form_of>(
      path[0] == '/' || folder.empty() ? path : folder + '/' + path);
}

const std::string& target_of_link(const std::string& path) {
  return remembered<std::string, link_on_disk>(path);
}

std::string parent_of(const std::string& path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

Inode* find_inode(const std::string& path) {
  if (const auto known = file_layer->find(path); known != file_layer->end()) {
    acquire(&known->second);
    return known->second;
  }
  if (is_hidden_by_a_parent(path)) return nullptr;
  const RealFile& real = remembered<RealFile, look_on_disk>(path);
  return real.exists ? (*file_layer)[path] =
                           new Inode(real.kind, real.permissions, real.descriptor, real.size)
                     : nullptr;
}

// It adds no folder to the layer: one under /proc has a name that differs from run to run.
int why_missing(std::string path) {
  while (path.size() > 1) {
    path = parent_of(path);
    if (const auto known = file_layer->find(path); known != file_layer->end()) {
      if (known->second != nullptr)
        return known->second->kind == Inode::Kind::folder ? ENOENT : ENOTDIR;
    } else if (const RealFile& real = remembered<RealFile, look_on_disk>(path);
               real.exists && !is_hidden_by_a_parent(path)) {
      return real.kind == Inode::Kind::folder ? ENOENT : ENOTDIR;
    }
  }
  return ENOENT;
}

int why_unwritable(const std::string& path) { return remembered<int, refusal_by_disk>(path); }

void put_inode(const std::string& path, Inode* inode) {
  Inode*& entry = (*file_layer)[path];
  if (entry != nullptr) --entry->links;
  if (inode != nullptr) ++inode->links;
  entry = inode;
  release(&entry);
}

std::vector<std::string> names_in_folder(const std::string& path) {
  const std::string prefix = path == "/" ? path : path + '/';
  std::set<std::string> names;
  if (!find_inode(path)->hides_real_folder) {
    const auto& real = remembered<std::vector<std::string>, list_on_disk>(path);
    names.insert(real.begin(), real.end());
  }
  for (const auto& [known, inode] : *file_layer) {
    if (known == path || parent_of(known) != path) continue;
    inode == nullptr ? static_cast<void>(names.erase(known.substr(prefix.size())))
                     : static_cast<void>(names.insert(known.substr(prefix.size())));
  }
  return {names.rbegin(), names.rend()};
}

// Until a program asks for a file's times, the clock may stand still.
LIFEGUARD_HOOK void __lifeguard_file_time() { require(feature::absolute_time); }

}  // namespace lifeguard::checker
