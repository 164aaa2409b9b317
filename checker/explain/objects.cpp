#include "checker/explain/objects.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <functional>
#include <set>

#include "checker/explain/location.hpp"

namespace lifeguard::explain {
namespace {

// Pointers further into an array are learnt when the program uses them.
constexpr std::size_t elements_scanned = 64;

Object* covering(const std::map<std::uintptr_t, Object*>& objects, std::uintptr_t address) {
  auto after = objects.upper_bound(address);
  if (after == objects.begin()) return nullptr;
  Object* object = (--after)->second;
  return address - object->address < std::max<std::size_t>(object->size, 1) ? object : nullptr;
}

void replace_overlapped(std::map<std::uintptr_t, Object*>& objects, Object& object) {
  if (const Object* before = covering(objects, object.address)) objects.erase(before->address);
  objects.erase(objects.lower_bound(object.address),
                objects.lower_bound(object.address + object.size));
  objects[object.address] = &object;
}

bool is_named_through(const Object* object, const Object* ancestor) {
  while (object != nullptr && object != ancestor) object = object->pointer.object;
  return object != nullptr;
}

bool is_authors_name(const Variable& variable) {
  return !variable.standard && variable.name != "this" && !variable.name.starts_with("__");
}

// A lock or an iterator points into an object that is not named after it.
bool only_borrows(const Type& type) {
  return type.name.ends_with("lock") || type.name == "lock_guard" ||
         type.name.ends_with("iterator");
}

// The largest type is the whole object, rather than a base or a member of it. But make_shared puts
// its counts in front of the author's object, which may be the smaller.
bool describes_better(const Type& type, std::size_t offset, const Object& block) {
  if (block.type == nullptr) return true;
  if (block.follows_counts && offset < block.start) return false;
  return type.size > block.type->size || (type.size == block.type->size && offset < block.start);
}

// The pointer that a variable is or starts with, as a unique_ptr does.
const Type* leading_pointer(const Type& type) {
  if (type.kind == Type::Kind::pointer) return &type;
  const Type* leaf = type.standard ? part_at(type, 0, sizeof(void*)).leaf : nullptr;
  return leaf != nullptr && leaf->kind == Type::Kind::pointer ? leaf : nullptr;
}

// Calls visit(variable, location) for each variable in the frame that can be found.
void for_each_local(DebugInfo& debug, const checker::Frame& frame, auto&& visit) {
  const CodePoint& point = debug.at(frame.pc);
  for (const Variable& variable : point.variables) {
    if (const auto location = locate(variable, point, frame)) visit(variable, *location);
  }
}

// Calls visit(variable, pointer type, value).
void for_each_local_pointer(DebugInfo& debug, const checker::Frame& frame, auto&& visit) {
  for_each_local(debug, frame, [&](const Variable& variable, Location location) {
    const Type* pointer = leading_pointer(*variable.type);
    const bool readable = location.word >= frame.sp && location.word < frame.cfa;
    if (pointer == nullptr || (location.in_memory && !readable)) return;
    visit(variable, *pointer, location.in_memory ? load_word(location.word) : location.word);
  });
}

}  // namespace

bool Object::is_array() const {
  if (elements && type != nullptr) return true;
  const bool only_padding_follows = follows_counts && size - start <= sizeof(void*);
  return heap && type != nullptr && !type->solitary && !only_padding_follows &&
         size - start >= 2 * type->size &&
         (type->kind != Type::Kind::record || (size - start) % type->size == 0);
}

Part Object::part_at(std::size_t offset, std::size_t length) const {
  const bool table_of_nodes = standard && naming == Naming::untyped_pointer && type != nullptr &&
                              type->kind == Type::Kind::pointer;
  if (type == nullptr || offset < start || table_of_nodes)
    return {.path = "", .internal = standard || type != nullptr};
  if (!is_array()) return explain::part_at(*type, offset - start, length);
  const Type array{.kind = Type::Kind::array, .size = size - start, .element = type};
  Part part = explain::part_at(array, offset - start, length);
  if (part.named == &array) part.leaf = part.named = nullptr;
  return part;
}

// A pointer that was seen: either a local, or one stored in an object.
struct Objects::Lead {
  std::uintptr_t value = 0;
  const Type* pointer = nullptr;
  const Variable* local = nullptr;
  Place stored{};
};

void Objects::enter(int thread, const std::vector<checker::Frame>& stack) {
  if (thread >= std::ssize(stacks_)) stacks_.resize(thread + 1);
  thread_ = thread;
  if (!stack.empty()) stacks_[thread] = stack;
}

void Objects::end_thread(int thread) { stacks_.at(thread).clear(); }

Place Objects::allocate(std::uintptr_t address, std::size_t size, const report::SourceLine* source,
                        bool standard) {
  Object& block = objects_.emplace_back(Object{.address = address,
                                               .size = size,
                                               .heap = true,
                                               .standard = standard,
                                               .allocated_at = source});
  replace_overlapped(blocks_, block);
  return {&block, 0};
}

void Objects::label_last_block(const std::string& name) {
  static const Type byte{.size = 1};
  static std::set<std::string> labels;
  const auto block = std::find_if(objects_.rbegin(), objects_.rend(), std::mem_fn(&Object::heap));
  if (block == objects_.rend()) return;
  block->type = &byte;
  block->naming = Naming::variable;
  block->name = *labels.insert(name).first;
  block->standard = false;
}

void Objects::free(std::uintptr_t address) {
  if (Object* block = covering(blocks_, address)) block->freed = true;
}

Object* Objects::variable_at(std::uintptr_t address, const Variable& variable, int owner) {
  Object* known = covering(variables_, address);
  if (known != nullptr && known->address == address && known->type == variable.type &&
      known->name == variable.name) {
    return known;
  }
  Object& object = objects_.emplace_back(Object{.address = address,
                                                .size = variable.type->size,
                                                .type = variable.type,
                                                .naming = Naming::variable,
                                                .name = variable.name,
                                                .standard = variable.standard,
                                                .variable = variable,
                                                .owner = owner});
  replace_overlapped(variables_, object);
  retyped_.push_back(&object);
  return &object;
}

// A result or an argument may lie in a caller's frame, so every frame of the stack is asked.
Object* Objects::find_on_stack(std::uintptr_t address) {
  for (const auto& stack : stacks_) {
    if (stack.empty() || address < stack.front().sp || address >= stack.back().cfa) continue;
    StaticVariable best;
    for (auto frame = stack.rbegin(); frame != stack.rend(); ++frame) {
      if (frame->cfa <= address && best.address != 0 && !best.variable.standard) break;
      for_each_local(debug_, *frame, [&](const Variable& variable, Location location) {
        const bool covers = location.in_memory && address - location.word < variable.type->size &&
                            location.word + variable.type->size <= stack.back().cfa;
        if (covers && (best.address == 0 || (best.variable.standard && !variable.standard))) {
          best = {location.word, variable};
        }
      });
    }
    if (best.address != 0)
      return variable_at(best.address, best.variable, static_cast<int>(&stack - stacks_.data()));
  }
  return nullptr;
}

Object* Objects::find(std::uintptr_t address) {
  if (Object* block = covering(blocks_, address)) return block;
  if (!debug_.in_image(address)) {
    if (Object* local = find_on_stack(address)) return local;
  }
  const auto fixed =
      debug_.in_image(address) ? debug_.global_at(address) : debug_.thread_local_at(address);
  return fixed
             ? variable_at(fixed->address, fixed->variable, debug_.in_image(address) ? -1 : thread_)
             : symbol_at(address);
}

// A library's variable, such as std::cout, has a symbol but no debug information. So has the guard
// of a function's static variable.
Object* Objects::symbol_at(std::uintptr_t address) {
  if (!debug_.in_image(address)) return nullptr;
  if (Object* known = covering(variables_, address)) return known;
  std::optional<Symbol> symbol = debug_.symbol_at(address);
  const bool is_about_a_type = symbol && symbol->name.starts_with("_ZT");
  if (!symbol || is_about_a_type) return nullptr;
  // Threads wait at a guard's second byte. Their looks at the first are of no interest.
  if (symbol->name.starts_with("_ZGV")) {
    symbol->size = 1;
    if (address != ++symbol->address) return nullptr;
  }
  Object& object = objects_.emplace_back(
      Object{.address = symbol->address,
             .size = symbol->size,
             .naming = Naming::variable,
             .name = symbol_names_.emplace_back(boost::core::demangle(symbol->name.c_str()))});
  replace_overlapped(variables_, object);
  return &object;
}

// A temporary, or a variable whose scope has ended, is known only by a pointer to it.
Object* Objects::lent_to_this_thread(std::uintptr_t address, bool synchronises) {
  const auto& stack = stacks_.at(thread_);
  const bool own = !stack.empty() && address >= stack.front().sp && address < stack.back().cfa;
  if (own && !synchronises) return nullptr;
  if (Object* departed = own ? nullptr : covering(variables_, address)) return departed;
  Object lent;
  for (const checker::Frame& frame : stack) {
    for_each_local_pointer(
        debug_, frame, [&](const Variable& variable, const Type& pointer, std::uintptr_t value) {
          const std::size_t size = pointer.element->size;
          if (variable.standard || address - value >= size || size < lent.size) return;
          lent = {.address = value, .size = size, .type = pointer.element};
          if (!is_authors_name(variable)) return;
          lent.naming = Naming::local_pointer;
          lent.name = variable.name;
          lent.reference = pointer.reference;
        });
  }
  if (lent.size == 0) return nullptr;
  replace_overlapped(variables_, objects_.emplace_back(lent));
  return &objects_.back();
}

// The dead bytes behind a block are at most half as many as its own, and a little more.
Object* Objects::overrun_at(std::uintptr_t address) {
  constexpr std::size_t least_gap = 16;
  auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin()) return nullptr;
  Object* block = (--after)->second;
  return !block->freed && address - block->address < 2 * block->size + least_gap ? block : nullptr;
}

Place Objects::accessed(std::uintptr_t address, bool synchronises) {
  Object* object = find(address);
  if (object == nullptr) object = lent_to_this_thread(address, synchronises);
  if (object == nullptr) object = overrun_at(address);
  if (object == nullptr) return {};
  if (object->heap) {
    look_for_coroutine(*object);
    follow_locals();
  }
  scan_retyped();
  return {object, address - object->address};
}

Place Objects::pointed_to(std::uintptr_t value) {
  const Object* object = find(value);
  scan_retyped();
  return object != nullptr ? Place{object, value - object->address} : Place{};
}

void Objects::note_value(Place place, std::uintptr_t value) {
  if (place.object == nullptr || covering(blocks_, value) == nullptr) return;
  const Type* leaf = place.object->part_at(place.offset, sizeof value).leaf;
  if (leaf == nullptr || leaf->kind != Type::Kind::pointer) return;
  follow({.value = value, .pointer = leaf, .stored = place});
  scan_retyped();
}

// A coroutine's frame begins with the functions that resume and destroy it, which have its name.
void Objects::look_for_coroutine(Object& block) {
  if (block.allocated_at == nullptr || block.freed || block.size <= 2 * sizeof(void*)) return;
  const auto names_it = [&](std::size_t offset) {
    const std::string_view function = debug_.function_at(load_word(block.address + offset));
    return !function.empty() && function == block.allocated_at->function;
  };
  block.is_coroutine_frame |= names_it(0) && names_it(sizeof(void*));
  if (!block.is_coroutine_frame) return;
  for (const checker::Frame& frame : stacks_.at(thread_)) {
    for_each_local(debug_, frame, [&](const Variable& variable, Location location) {
      const bool is_named = is_authors_name(variable) || variable.name == "__promise";
      if (is_named && location.in_memory && location.word - block.address < block.size)
        block.locals.emplace(location.word - block.address, variable);
    });
  }
}

void Objects::follow_locals() {
  const auto& stack = stacks_.at(thread_);
  for (auto frame = stack.rbegin(); frame != stack.rend(); ++frame) {
    for_each_local_pointer(
        debug_, *frame, [&](const Variable& variable, const Type& pointer, std::uintptr_t value) {
          follow({.value = value, .pointer = &pointer, .local = &variable});
        });
  }
}

void Objects::follow(const Lead& lead) {
  Object* block = covering(blocks_, lead.value);
  if (block == nullptr || (block->freed && lead.local == nullptr)) return;
  const std::size_t offset = lead.value - block->address;
  const Type& target = *lead.pointer->element;
  const Object* holder = lead.stored.object;
  const Type* wrapper = holder == nullptr
                            ? lead.local->type
                            : holder->part_at(lead.stored.offset, sizeof(void*)).named;

  const bool finds_shared_object = !block->follows_counts && block->standard && offset != 0 &&
                                   wrapper != nullptr && wrapper->name == "shared_ptr";
  if (target.size != 0 && offset + target.size <= block->size &&
      (finds_shared_object || describes_better(target, offset, *block))) {
    block->follows_counts |= finds_shared_object;
    block->type = &target;
    block->start = offset;
    retyped_.push_back(block);
  }

  if (holder == nullptr ? !is_authors_name(*lead.local) : !holder->heap && holder->standard) return;
  const bool smart = wrapper != nullptr && wrapper->standard;
  if (smart && only_borrows(*wrapper)) return;
  block->elements |= smart && block->type == &target && is_sequence(*wrapper);
  if (offset != 0 && !smart && (offset != block->start || block->type != &target)) return;

  // An array is best named by its owner, and a record by the first name that it was given.
  Naming naming = Naming::local_pointer;
  if (holder != nullptr) {
    const bool owner = block->is_array() || block->standard || debug_.in_image(holder->address);
    const bool member = holder->type->kind == Type::Kind::record || holder->is_array();
    if (owner && (member || debug_.in_image(holder->address))) naming = Naming::member_pointer;
    if (holder->naming == Naming::none && holder->standard) naming = Naming::untyped_pointer;
  }
  if (target.size == 0) naming = Naming::untyped_pointer;
  if (naming <= block->naming || is_named_through(holder, block)) return;
  block->naming = naming;
  block->name = holder == nullptr ? lead.local->name : "";
  block->pointer = lead.stored;
  block->reference = lead.pointer->reference;
}

void Objects::follow_pointers_in(const Object& object, const Type& type, std::size_t offset) {
  if (offset + type.size > object.size) return;
  if (type.kind == Type::Kind::pointer) {
    follow({.value = load_word(object.address + offset),
            .pointer = &type,
            .stored = {&object, offset}});
  } else if (type.kind == Type::Kind::array && type.element->size >= sizeof(void*)) {
    for (std::size_t i = 0; i < std::min(type.size / type.element->size, elements_scanned); ++i) {
      follow_pointers_in(object, *type.element, offset + i * type.element->size);
    }
  }
  for (const Member& member : type.members) {
    follow_pointers_in(object, *member.type, offset + member.offset);
  }
}

// Only blocks and globals are scanned: a stack variable may still hold an earlier call's bytes.
void Objects::scan_retyped() {
  while (!retyped_.empty()) {
    const Object& object = *retyped_.back();
    retyped_.pop_back();
    if (object.heap ? object.freed : !debug_.in_image(object.address)) continue;
    const Type array{
        .kind = Type::Kind::array, .size = object.size - object.start, .element = object.type};
    follow_pointers_in(object, object.is_array() ? array : *object.type, object.start);
  }
}

}  // namespace lifeguard::explain
