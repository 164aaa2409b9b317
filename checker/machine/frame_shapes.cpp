// Keeps the analysed frames. A short search spends a third of its time on the analysis, and a job
// forks several, so the shapes lie in memory that its processes share.
#include <atomic>
#include <memory>

#include "checker/base/pages.hpp"
#include "checker/machine/frame_shape.hpp"

namespace lifeguard::checker {
namespace {

// Entries are only added, and each is whole before it is linked in. So a process may be killed at
// any moment, and two that analyse one function at once merely list it twice.
class FrameShapeTable {
 public:
  struct Entry {
    std::uintptr_t return_address = 0;
    bool is_understood = false;
    FrameShape shape;
    const Entry* next = nullptr;
  };

  const Entry* find(std::uintptr_t return_address) {
    const Entry* entry = chain_of(return_address).load();
    while (entry != nullptr && entry->return_address != return_address) entry = entry->next;
    return entry;
  }

  // Does nothing once the table is full.
  void add(const CallSite& site, bool is_understood) {
    const std::size_t size = sizeof(Entry) + std::span(site.dead_bytes).size_bytes();
    const std::size_t start = used_.fetch_add(size);
    if (start + size > storage_.size()) return;
    auto* entry = new (&storage_[start]) Entry{site.return_address, is_understood, site.shape};
    auto* dead_bytes = reinterpret_cast<FrameShape::Bytes*>(entry + 1);
    std::uninitialized_copy(site.dead_bytes.begin(), site.dead_bytes.end(), dead_bytes);
    entry->shape.dead_bytes = {dead_bytes, site.dead_bytes.size()};
    std::atomic<const Entry*>& chain = chain_of(site.return_address);
    while (!chain.compare_exchange_weak(entry->next, entry)) continue;
  }

 private:
  std::atomic<const Entry*>& chain_of(std::uintptr_t address) {
    return chains_[address % chains_.size()];
  }

  std::array<std::atomic<const Entry*>, 4093> chains_;
  std::atomic<std::size_t> used_;
  alignas(Entry) std::array<std::byte, 256 << 20> storage_;  // About two million calls.
};

FrameShapeTable& frame_shape_table() {
  static auto* const table = reserve_pages<FrameShapeTable>(1, Visibility::forked_too);
  return *table;
}

}  // namespace

void share_frame_shapes() { frame_shape_table(); }

const FrameShape* frame_shape_at(std::uintptr_t return_address) {
  FrameShapeTable& table = frame_shape_table();
  if (table.find(return_address) == nullptr) {
    for (const CallSite& site : analyse_function_at(return_address)) {
      if (table.find(site.return_address) == nullptr) table.add(site, true);
    }
    if (table.find(return_address) == nullptr) table.add({return_address}, false);
  }
  const FrameShapeTable::Entry* entry = table.find(return_address);
  return entry != nullptr && entry->is_understood ? &entry->shape : nullptr;
}

}  // namespace lifeguard::checker
