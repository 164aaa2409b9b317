#include "checker/explain/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

#include "checker/base/instrumentation.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::explain {
namespace {

constexpr int longest_pointer_chain = 3;
constexpr std::uint64_t each_byte = 0x0101010101010101;
constexpr std::size_t longest_literal = 24;
constexpr std::uint64_t lowest_address = 0x10000;  // Below it, a pointer carries a number.

// User-space addresses beyond the executable. An untyped value in here may vary from run to run.
bool looks_like_address(std::uint64_t bits) { return bits >> 36 != 0 && bits >> 48 == 0; }

std::uint64_t low_bytes(std::uint64_t bits, std::size_t size) {
  return size >= sizeof bits ? bits : bits & ((std::uint64_t{1} << (8 * size)) - 1);
}

std::int64_t sign_extended(std::uint64_t bits, std::size_t size) {
  const auto unused = 8 * (sizeof bits - size);
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

// The author's own record that a block holds, seen through the library's wrapping.
const Type* payload_of(const Type* type) {
  if (type == nullptr || type->kind != Type::Kind::record) return nullptr;
  if (!type->standard) return type;
  for (const Member& member : type->members) {
    if (const Type* payload = payload_of(member.type)) return payload;
  }
  return nullptr;
}

bool holds_future_state(const Type* type) {
  if (type == nullptr || !type->standard) return false;
  return type->name == "_State_baseV2" ||
         std::ranges::any_of(type->members, holds_future_state, &Member::type);
}

bool is_in_node_container(Place pointer) {
  const Type* type = pointer.object->part_at(pointer.offset, sizeof(void*)).named;
  return type != nullptr && type->standard &&
         (type->name.ends_with("map") || type->name.ends_with("set") ||
          type->name.ends_with("list"));
}

bool holds_lambda(const Object& object) {
  const Type* payload = payload_of(object.type);
  return object.heap && payload != nullptr && payload->name.empty();
}

// What to call a block that no variable names.
std::string kind_of_block(const Object& object) {
  if (object.is_coroutine_frame) return object.allocated_at->function + "()";
  if (holds_future_state(object.type)) return "future";
  if (const Type* payload = payload_of(object.type)) {
    return payload->name.empty() ? "lambda" : payload->name;
  }
  if (object.allocated_at == nullptr) return "block";
  return fmt::format("block@{}", report::short_location(*object.allocated_at));
}

Spelling in_coroutine_frame(const std::string& frame, Place place, std::size_t size) {
  for (const auto& [offset, local] : place.object->locals) {
    if (place.offset - offset >= local.type->size) continue;
    const Part part = part_at(*local.type, place.offset - offset, size);
    const std::string_view name = local.name == "__promise" ? "promise" : local.name;
    return {fmt::format("{}.{}{}", frame, name, part.path), part.leaf, part.internal};
  }
  return {.text = "the frame of " + frame, .internal = true};
}

}  // namespace

bool is_junk(std::uint64_t bits, std::size_t size) {
  return size != 0 && low_bytes(bits ^ (each_byte * checker::usual_junk_byte), size) == 0;
}

Names::Names(const History& history) : debug_(history.debug()) {
  number_lookalikes(history.objects().all());
}

// The nodes of a list are each "head" or "node" in turn, so they are told apart as Node#1, Node#2.
void Names::number_lookalikes(const std::deque<Object>& objects) {
  std::set<std::string> taken;
  std::set<std::string> ambiguous_kinds;
  std::vector<std::pair<const Object*, std::string>> candidates;
  for (const Object& object : objects) {
    // Asked in order of allocation, a long chain's roots are found without deep recursion.
    const Root& root = root_of(object);
    const bool single_record = payload_of(object.type) != nullptr && !object.is_array();
    if (!object.heap || object.naming == Naming::variable || (!single_record && root.pointer))
      continue;
    const std::string& kind = candidates.emplace_back(&object, kind_of_block(object)).second;
    const Object* holder = object.pointer.object;
    const bool linked = holder != nullptr && holder->heap && kind_of_block(*holder) == kind;
    if (!taken.insert(kind + ' ' + root.text).second || linked) ambiguous_kinds.insert(kind);
  }
  std::map<std::string, int> counts;
  for (const auto& [object, kind] : candidates) {
    if (ambiguous_kinds.contains(kind)) numbers_[object] = ++counts[kind];
  }
  roots_.clear();
}

void Names::tell_namesakes_apart(const std::deque<Object>& objects,
                                 const std::vector<std::string>& threads) {
  std::map<std::string_view, std::set<int>> owners;
  std::map<std::string_view, std::set<std::uintptr_t>> globals;
  std::map<std::pair<std::string_view, std::string>, std::set<std::uintptr_t>> in_file;
  const auto file_name = [](const Object& object) {
    return std::string(object.variable.file.substr(object.variable.file.rfind('/') + 1));
  };
  for (const Object& object : objects) {
    if (object.naming != Naming::variable || object.standard) continue;
    if (object.owner >= 0) {
      owners[object.name].insert(object.owner);
    } else {
      globals[object.name].insert(object.address);
      in_file[{object.name, file_name(object)}].insert(object.address);
    }
  }
  for (const Object& object : objects) {
    if (object.naming != Naming::variable || object.standard) continue;
    if (object.owner >= 0 && owners[object.name].size() + globals[object.name].size() > 1) {
      full_names_[&object] = fmt::format("{}'s {}", threads.at(object.owner), object.name);
    } else if (object.owner < 0 && globals[object.name].size() > 1) {
      const bool needs_line = in_file[{object.name, file_name(object)}].size() > 1;
      full_names_[&object] =
          fmt::format("{}@{}{}", object.name, file_name(object),
                      needs_line ? fmt::format(":{}", object.variable.line) : "");
    }
  }
  roots_.clear();
  for (const Object& object : objects) root_of(object);
}

Names::Root Names::derive_root(const Object& object) const {
  if (const auto number = numbers_.find(&object); number != numbers_.end()) {
    return {.text = fmt::format("{}#{}", kind_of_block(object), number->second), .anonymous = true};
  }
  if (object.is_coroutine_frame) return {.text = kind_of_block(object), .anonymous = true};
  if (const auto full = full_names_.find(&object); full != full_names_.end()) return {full->second};
  if (object.naming == Naming::variable) return {std::string(object.name)};
  if (!object.name.empty()) return {std::string(object.name), !object.reference};

  int depth = 0;
  for (const Object* link = &object; link->pointer.object != nullptr && !numbers_.contains(link) &&
                                     depth <= longest_pointer_chain;
       link = link->pointer.object) {
    ++depth;
  }
  const bool weak = object.naming == Naming::untyped_pointer &&
                    payload_of(object.type) != nullptr && !payload_of(object.type)->name.empty();
  if (depth == 0 || depth > longest_pointer_chain || weak)
    return {.text = kind_of_block(object), .anonymous = true};
  Spelling pointer = of(object.pointer, sizeof(void*));
  if (pointer.anonymous) return {.text = kind_of_block(object), .anonymous = true};
  if (is_in_node_container(object.pointer)) return {pointer.text + "[...]"};
  return {std::move(pointer.text), !object.reference};
}

const Names::Root& Names::root_of(const Object& object) const {
  if (!roots_.contains(&object)) roots_.emplace(&object, derive_root(object));
  return roots_.at(&object);
}

Spelling Names::of(Place place, std::size_t size) const {
  if (place.object == nullptr)
    return {.text = "unnamed memory", .internal = true, .anonymous = true};
  const Object& object = *place.object;
  const Root& root = root_of(object);
  if (object.is_coroutine_frame) return in_coroutine_frame(root.text, place, size);
  const Part part = object.part_at(place.offset, size);
  Spelling spelling{root.text, part.leaf, part.internal || (object.standard && !object.heap),
                    root.anonymous && part.path.empty()};
  if (part.owner != nullptr) spelling.member_of = part.owner->name;
  static const Type several_values;
  if (part.leaf == nullptr && object.type != nullptr) spelling.type = &several_values;
  if (object.type == nullptr && place.offset != 0 && !object.standard) {
    spelling.text += fmt::format("+{}", place.offset);
  } else if (part.path.starts_with('.') && holds_lambda(object)) {
    spelling.text = part.path.substr(1);  // A capture goes by its own name.
  } else if (root.pointer && part.path.starts_with('.')) {
    if (root.text.starts_with('*')) spelling.text = '(' + root.text + ')';
    spelling.text += "->" + part.path.substr(1);
  } else if (root.pointer && part.path.empty() && !part.internal && size != 0) {
    spelling.text.insert(0, 1, '*');
  } else {
    spelling.text += part.path;
  }
  return spelling;
}

std::string Names::of(const Object& object) const { return root_of(object).text; }

std::string Names::pointer_type(const Object& object) {
  const Type* type = payload_of(object.type) != nullptr ? payload_of(object.type) : object.type;
  return type != nullptr && !type->name.empty() && !type->name.starts_with('_') ? type->name + '*'
                                                                                : "non-null";
}

std::string Names::pointer_value(std::uint64_t bits, const Type* pointee, Place target) const {
  if (bits == 0) return "null";
  if (const auto function = debug_.function_at(bits); !function.empty())
    return std::string(function);
  const bool text = pointee != nullptr && pointee->kind == Type::Kind::character;
  if (const auto literal = text ? debug_.literal_at(bits) : std::nullopt) {
    return fmt::format("\"{}{}\"", literal->substr(0, longest_literal),
                       literal->size() > longest_literal ? "..." : "");
  }
  if (target.object == nullptr) {
    return bits < lowest_address ? std::to_string(bits) : "";
  }
  const Object& object = *target.object;
  if (target.offset <= object.start && (object.heap || pointee == nullptr || pointee->size == 0)) {
    return (object.heap ? "" : "&") + of(object);
  }
  return '&' + of(target, pointee != nullptr ? pointee->size : 0).text;
}

std::string Names::record_value(std::uint64_t bits, const Type& type) const {
  std::string members;
  for (const Member& member : type.members) {
    if (member.offset >= sizeof bits) return "";
    const std::string text = value(bits >> (8 * member.offset), member.type->size, member.type, {});
    if (text.empty()) return "";
    members += (members.empty() ? "" : ", ") + text;
  }
  return members.empty() ? "" : '{' + members + '}';
}

std::string Names::value(std::uint64_t bits, std::size_t size, const Type* type,
                         Place target) const {
  using Kind = Type::Kind;
  if (size == 0 || size > sizeof bits) return "";
  bits = low_bytes(bits, size);
  // A smaller number may well have those bits by chance.
  if (size >= sizeof(int) && is_junk(bits, size)) return "uninitialised";
  if (size >= sizeof(int) && is_junk(bits ^ (each_byte * checker::destroyed_bit), size))
    return "destroyed";
  if (type == nullptr) {
    const bool address =
        target.object != nullptr || debug_.in_image(bits) || looks_like_address(bits);
    return address && size == sizeof(void*) ? pointer_value(bits, nullptr, target)
                                            : std::to_string(sign_extended(bits, size));
  }
  switch (type->kind) {
    case Kind::opaque:
    case Kind::array:
      return "";
    case Kind::boolean:
      return bits != 0 ? "true" : "false";
    case Kind::character:
      if (bits >= ' ' && bits <= '~') return fmt::format("'{}'", static_cast<char>(bits));
      break;
    case Kind::real:
      return size == sizeof(float)
                 ? fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)))
                 : fmt::format("{}", std::bit_cast<double>(bits));
    case Kind::enumeration:
      for (const auto& [number, name] : type->enumerators) {
        if (low_bytes(number, size) == bits) return name;
      }
      break;
    case Kind::pointer:
      return pointer_value(bits, type->element, target);
    case Kind::record:
      return record_value(bits, *type);
    case Kind::unsigned_integer:
    case Kind::signed_integer:
      if (target.object != nullptr && !debug_.in_image(bits)) {
        return pointer_value(bits, nullptr, target);
      }
      if (type->kind == Kind::unsigned_integer) return std::to_string(bits);
  }
  return std::to_string(sign_extended(bits, size));
}

}  // namespace lifeguard::explain
