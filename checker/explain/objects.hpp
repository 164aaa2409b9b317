// Knows which variable or heap block each address belongs to, as an execution goes on.
//
// A heap block has no type or name of its own. It takes them from the typed pointers that are seen
// to lead to it, and keeps the best. Names are spelt only at the end, so they cover early accesses.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "checker/base/event.hpp"
#include "checker/explain/debug_info.hpp"

namespace lifeguard::explain {

struct Object;

struct Place {
  const Object* object = nullptr;
  std::size_t offset = 0;
};

// How good a name is, from worst to best.
enum class Naming { none, untyped_pointer, local_pointer, member_pointer, variable };

struct Object {
  std::uintptr_t address = 0;
  std::size_t size = 0;
  const Type* type = nullptr;  // A block may hold an array of these.
  std::size_t start = 0;       // The offset of the first.
  Naming naming = Naming::none;
  std::string_view name{};  // The variable that it is, or the local that points to it.
  Place pointer{};          // Where the pointer that names it is stored.
  bool reference = false;   // That local or that pointer is a reference.
  bool heap = false;
  bool freed = false;
  bool elements =
      false;  // A container keeps its elements here, even if there is room for only one.
  bool standard = false;  // The standard library's own variable, or a block that it allocated.
  const report::SourceLine* allocated_at = nullptr;
  Variable variable{};
  int owner = -1;               // The thread whose local or thread-local it is.
  bool follows_counts = false;  // Its type is known from a shared_ptr, and make_shared made it.
  bool is_coroutine_frame = false;
  std::map<std::size_t, Variable> locals{};  // Those known to lie in that frame, by offset.

  bool is_array() const;
  Part part_at(std::size_t offset, std::size_t length) const;
};

class Objects {
 public:
  explicit Objects(DebugInfo& debug) : debug_(debug) {}

  // Comes first for each event.
  void enter(int thread, const std::vector<checker::Frame>& stack);
  void end_thread(int thread);

  Place allocate(std::uintptr_t address, std::size_t size, const report::SourceLine* source,
                 bool standard);
  void free(std::uintptr_t address);
  void label_last_block(const std::string& name);

  // What the current thread accesses at this address.
  Place accessed(std::uintptr_t address, bool synchronises);

  // What a value points to, if anything.
  Place pointed_to(std::uintptr_t value);

  // Learns from a pointer-sized value that was read from, or written to, a place.
  void note_value(Place place, std::uintptr_t value);

  const std::deque<Object>& all() const { return objects_; }

 private:
  struct Lead;

  Object* find(std::uintptr_t address);
  Object* find_on_stack(std::uintptr_t address);
  Object* symbol_at(std::uintptr_t address);
  Object* overrun_at(std::uintptr_t address);
  Object* variable_at(std::uintptr_t address, const Variable& variable, int owner);

  Object* lent_to_this_thread(std::uintptr_t address, bool synchronises);
  void follow_locals();
  void look_for_coroutine(Object& block);
  void follow(const Lead& lead);
  void follow_pointers_in(const Object& object, const Type& type, std::size_t offset);
  void scan_retyped();

  DebugInfo& debug_;
  std::deque<Object> objects_;
  std::deque<std::string> symbol_names_;
  std::map<std::uintptr_t, Object*> blocks_;
  std::map<std::uintptr_t, Object*> variables_;  // The latest at each address.
  std::vector<std::vector<checker::Frame>> stacks_;
  int thread_ = 0;
  std::vector<const Object*> retyped_;  // Their pointers have yet to be followed.
};

}  // namespace lifeguard::explain
