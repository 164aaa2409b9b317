// Memory that a series of jobs shares: a chain of continuations, or the members of a task group.
//
// One thread often adds jobs while another runs the earlier ones. With an allocation each, the two
// would meet in the allocator at every job. So jobs are cut from a slab. In a chain, the newest
// owns the room that is left, and passes it on to the next. When that runs out, a slab of twice the
// size follows, so a short series wastes little. A slab is freed when all its bytes have come back.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>

#include "lifeguard/pool/detail/spare_slabs.hpp"
#include "lifeguard/pool/detail/tuning.hpp"

namespace lifeguard::detail {

// An object's share of a slab. It lies just before the object.
class Share {
 public:
  static Share& of(void* object) { return *std::launder(static_cast<Share*>(object) - 1); }

  // What an object takes, with its share and the most padding that it can need.
  static constexpr std::size_t space_for(std::size_t size, std::size_t alignment) {
    return sizeof(Share) + size + (std::max(alignment, alignof(Share)) - alignof(Share));
  }

  // Memory for a link, which takes over the room of `previous`, if any. The link is left with room
  // for at least `extra` bytes.
  static void* allocate(Share* previous, std::size_t size, std::size_t alignment,
                        std::size_t extra) {
    const std::size_t needed = space_for(size, alignment) + extra;
    Share fresh;
    if (previous == nullptr || previous->room_ < needed) {
      const std::size_t doubled = previous != nullptr ? previous->slab_->size * 2 : 0;
      fresh = new_slab(std::max(needed, std::min(doubled, tuning.largest_slab)));
      previous = &fresh;
    }
    void* const object = previous->cut(size, alignment);
    of(object).room_ = std::exchange(previous->room_, 0);
    return object;
  }

  // Memory for an object, out of this share's room.
  void* cut(std::size_t size, std::size_t alignment) {
    std::size_t space = space_for(size, alignment);
    std::byte* const start = reinterpret_cast<std::byte*>(slab_) - room_;
    const Share share(slab_, space, 0);
    room_ -= share.size_;
    void* object = start + sizeof(Share);
    std::align(alignment, size, object, space);
    new (static_cast<Share*>(object) - 1) Share(share);
    return object;
  }

  // Takes over the bytes of an object that has ended, which saves that one its free().
  void absorb(const Share& ended) { size_ += ended.size_; }

  static void free(void* object) noexcept {
    const Share share = of(object);
    const std::size_t bytes = std::size_t{share.size_} + share.room_;
    if (share.slab_->outstanding.fetch_sub(bytes) == bytes) free_slab(*share.slab_);
  }

  [[nodiscard]] std::size_t room() const { return room_; }
  [[nodiscard]] bool is_in_long_chain() const { return slab_->size >= tuning.largest_slab; }

 private:
  // It lies just after the bytes that it counts.
  struct Slab {
    const std::size_t size;
    std::atomic<std::size_t> outstanding;
  };

  Share() = default;
  Share(Slab* slab, std::size_t size, std::size_t room)
      : slab_(slab),
        size_(static_cast<std::uint32_t>(size)),
        room_(static_cast<std::uint32_t>(room)) {}

  [[gnu::noinline]] static Share new_slab(std::size_t size) {
    void* bytes = size == tuning.largest_slab ? SpareSlabs::take() : nullptr;
    if (bytes == nullptr) bytes = ::operator new(size + sizeof(Slab));
    return {new (static_cast<std::byte*>(bytes) + size) Slab{size, size}, 0, size};
  }

  [[gnu::noinline]] static void free_slab(Slab& slab) noexcept {
    void* const bytes = reinterpret_cast<std::byte*>(&slab) - slab.size;
    if (slab.size != tuning.largest_slab || !SpareSlabs::keep(bytes)) ::operator delete(bytes);
  }

  Slab* slab_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t room_ = 0;  // Unused bytes, at the end of the slab.
};

// Owns the room for a series that is no chain. Each object goes back through Share::free().
class SlabSupply {
 public:
  SlabSupply() = default;
  SlabSupply(const SlabSupply&) = delete;
  SlabSupply& operator=(const SlabSupply&) = delete;
  ~SlabSupply() { let_go(); }

  void* allocate(std::size_t size, std::size_t alignment) {
    const std::size_t needed = Share::space_for(size, alignment);
    Share* const share = owner_ != nullptr ? &Share::of(owner_) : nullptr;
    if (share == nullptr || share->room() < needed) {
      void* const next = Share::allocate(share, 0, 1, needed);
      let_go();
      owner_ = next;
    }
    return Share::of(owner_).cut(size, alignment);
  }

 private:
  void let_go() {
    if (owner_ != nullptr) Share::free(owner_);
  }

  void* owner_ = nullptr;  // An object of no size, whose share has the room.
};

}  // namespace lifeguard::detail
