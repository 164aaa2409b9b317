// The files that a program sees: the real disk, under a private layer that holds every change.
//
// The layer lives in the checked heap, so it is rolled back and the real disk never changes.
// Keeping the contents makes each order of writes a state of its own. So until the program looks at
// a file that it writes, only the size is kept: see feature::file_contents.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace lifeguard::checker {

class Inode {
 public:
  enum class Kind : std::uint8_t { file, folder, null, zeros, random, device };

  // A new one, which is empty.
  Inode(Kind of_kind, mode_t with_permissions);
  Inode(Kind of_kind, mode_t with_permissions, int real_descriptor, off_t size);

  // Call before anything whose answer depends on what has been written.
  void observe(std::uintptr_t site);
  // Call before a change. It is a step only if the program observes files that it changes.
  void begin_change(std::uintptr_t site);

  bool is_on_disk() const { return real_ >= 0; }
  off_t size() const { return size_; }
  std::size_t read(char* bytes, std::size_t size, off_t offset) const;
  void write(const char* bytes, std::size_t size, off_t offset);
  void resize(off_t size);
  void describe(struct stat& status) const;
  // A mapping is a copy, so the part of the file that it shows must not change while it lives.
  void note_mapping(const void* block, off_t end) { mappings_.emplace_back(block, end); }

  const Kind kind;
  bool hides_real_folder = false;
  mode_t permissions;
  nlink_t links;

 private:
  void copy_from_disk();
  void refuse_if_mapped(off_t changed_from) const;

  int real_;  // -1 once the contents are here.
  off_t size_;
  std::uint64_t changed_at_ = 0;  // As time_now() counts.
  std::string contents_;
  std::vector<std::pair<const void*, off_t>> mappings_;
  bool is_observed_ = false;
  bool has_lost_contents_ = false;
};

// The step before using any of the functions below.
void enter_file_system(std::uintptr_t site);

// Absolute, and with the real disk's links followed.
std::string resolve_path(const std::string& folder, const char* path);
// Empty unless the path is a link on the real disk.
const std::string& target_of_link(const std::string& path);
std::string parent_of(const std::string& path);

// Null if there is nothing at the path.
Inode* find_inode(const std::string& path);
// The errno value for a path at which there is nothing.
int why_missing(std::string path);
// The errno value with which the real disk would refuse a change to this file or folder, or 0.
int why_unwritable(const std::string& path);
// Null removes what is there.
void put_inode(const std::string& path, Inode* inode);
// In reverse order, as no order is promised and some programs count on a sorted one.
std::vector<std::string> names_in_folder(const std::string& path);

}  // namespace lifeguard::checker
