#include "checker/explain/types.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "checker/explain/die.hpp"

namespace lifeguard::explain {
namespace {

using Kind = Type::Kind;

const Type void_type;
const Type void_pointer{.kind = Kind::pointer, .size = sizeof(void*), .element = &void_type};

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

Kind scalar_kind(Dwarf_Die die) {
  switch (number_of(die, DW_AT_encoding).value_or(0)) {
    case DW_ATE_boolean:
      return Kind::boolean;
    case DW_ATE_float:
      return Kind::real;
    case DW_ATE_signed:
    case DW_ATE_signed_char:
      return name_of(die) == "char" ? Kind::character : Kind::signed_integer;
    default:
      return name_of(die) == "char" ? Kind::character : Kind::unsigned_integer;
  }
}

// The C library's handles and locks, whose insides mean nothing to a reader.
bool is_opaque_typedef(std::string_view name) {
  return (name.starts_with("pthread_") && name.ends_with("_t")) ||
         is_among(name, {"__gthread_t", "sem_t", "mtx_t", "cnd_t", "thrd_t"});
}

bool is_unbounded(const Type& type) { return type.kind == Kind::array && type.size == 0; }

// In a union, the largest member: std::optional keeps its value beside an empty byte.
const Member* member_at(const Type& record, std::size_t offset) {
  const Member* best = nullptr;
  for (const Member& member : record.members) {
    const bool covers = offset >= member.offset &&
                        (offset - member.offset < member.type->size || is_unbounded(*member.type));
    const bool empty = member.type->kind == Kind::record && member.type->members.empty();
    if (!covers || empty) continue;
    if (best == nullptr || member.offset > best->offset || member.type->size > best->type->size) {
      best = &member;
    }
  }
  return best;
}

}  // namespace

bool is_sequence(const Type& type) {
  return type.standard && is_among(type.name, {"vector", "deque", "queue", "stack"});
}

const Type* Types::of(std::optional<Dwarf_Die> die) {
  if (!die) return &void_type;
  const int tag = dwarf_tag(&*die);
  const std::string_view name = name_of(*die);
  const bool alias = tag == DW_TAG_typedef && !is_opaque_typedef(name);
  if (alias || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
      tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type) {
    const auto target = type_die_of(*die);
    const Type* type = of(target);
    if (alias && type->kind == Kind::record && type->name.empty() && !type->standard) {
      const_cast<Type*>(type)->name = name;  // typedef struct { ... } name;
    }
    return type;
  }

  const auto [entry, fresh] = known_.try_emplace(dwarf_dieoffset(&*die));
  Type& type = entry->second;
  if (!fresh) return &type;
  type.name = without_template_arguments(name);
  if (Dwarf_Word size = 0; dwarf_aggregate_size(&*die, &size) == 0) type.size = size;
  if (tag == DW_TAG_base_type) {
    type.kind = scalar_kind(*die);
  } else if (tag == DW_TAG_enumeration_type) {
    type.kind = Kind::enumeration;
    for_each_child(*die, [&](Dwarf_Die child, int) {
      type.enumerators.emplace(number_of(child, DW_AT_const_value).value_or(0), name_of(child));
    });
  } else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
             tag == DW_TAG_rvalue_reference_type) {
    type = void_pointer;
    type.reference = tag != DW_TAG_pointer_type;
    type.element = of(type_die_of(*die));
  } else if (tag == DW_TAG_array_type) {
    read_array(*die, type);
  } else if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type) {
    read_record(*die, type);
  }
  return &type;
}

// One entry describes every dimension; each inner one becomes a type of its own.
void Types::read_array(Dwarf_Die die, Type& type) {
  std::vector<Dwarf_Die> dimensions;
  for_each_child(die, [&](Dwarf_Die child, int) { dimensions.push_back(child); });
  type.kind = Kind::array;
  type.element = of(type_die_of(die));
  for (; dimensions.size() > 1; dimensions.pop_back()) {
    const auto count =
        number_of(dimensions.back(), DW_AT_count)
            .value_or(number_of(dimensions.back(), DW_AT_upper_bound).value_or(0) + 1);
    Type& row = known_[dwarf_dieoffset(&dimensions.back())];
    row = {.kind = Kind::array, .size = count * type.element->size, .element = type.element};
    type.element = &row;
  }
}

void Types::read_record(Dwarf_Die die, Type& type) {
  type.kind = Kind::record;
  type.standard = is_standard_header(file_of(die, DW_AT_decl_file)) ||
                  (type.name.starts_with('_') && dwarf_hasattr(&die, DW_AT_declaration) != 0);
  // Raw storage for one object, as in make_shared's block, a list's node or a future's result.
  const bool storage =
      type.standard && is_among(type.name, {"__aligned_buffer", "__aligned_membuf"});
  for_each_child(die, [&](Dwarf_Die child, int tag) {
    if (storage) {
      if (tag == DW_TAG_template_type_parameter) type.members = {{"", 0, of(type_die_of(child))}};
    } else if (tag == DW_TAG_member || tag == DW_TAG_inheritance) {
      read_member(child, type);
    }
  });
}

void Types::read_member(Dwarf_Die die, Type& record) {
  if (dwarf_hasattr(&die, DW_AT_declaration) != 0) return;  // A static member.
  const auto offset = number_of(die, DW_AT_data_member_location);
  if (!offset && dwarf_hasattr(&die, DW_AT_data_member_location) != 0) return;  // A virtual base.
  Member member{std::string(name_of(die)),
                offset.value_or(number_of(die, DW_AT_data_bit_offset).value_or(0) / 8),
                of(type_die_of(die))};
  const bool vtable = member.name.starts_with("_vptr");
  record.solitary |= vtable || is_unbounded(*member.type) || member.type->solitary;
  if (dwarf_hasattr(&die, DW_AT_bit_size) != 0) {  // An access takes in its neighbours too.
    if (!record.members.empty() && record.members.back().offset == member.offset) {
      record.members.back().name += '/' + member.name;
      return;
    }
    member.type = &(known_[dwarf_dieoffset(&die)] = {.size = 1});
  }
  // A container's tables of nodes are not its elements.
  if (vtable || (record.standard && is_among(member.name, {"_M_map", "_M_node", "_M_buckets"}) &&
                 member.type->kind == Kind::pointer)) {
    member.type = &void_pointer;
  }
  if (vtable || (record.standard && !is_among(member.name, {"first", "second"}))) {
    member.name.clear();
  }
  const bool capture = record.name.empty() && member.name.starts_with("__");
  if (capture) member.name.erase(0, 2);
  record.members.push_back(std::move(member));
}

Part part_at(const Type& type, std::size_t offset, std::size_t size) {
  Part part{.path = "", .named = &type, .offset_in_named = offset};
  const Type*& named = part.named;
  const Type* inner = &type;
  bool in_library = false;
  while (true) {
    const bool whole = size != 0 && offset == 0 && size >= inner->size && inner->size != 0;
    if (inner->kind == Kind::array && inner->element->size != 0) {
      const bool raw_bytes = in_library && inner->element->kind == Kind::character;
      if (raw_bytes || (offset == 0 && size > inner->element->size)) break;
      part.path += fmt::format("[{}]", offset / inner->element->size);
      offset %= inner->element->size;
      named = inner = inner->element;
      part.offset_in_named = offset;
      continue;
    }
    const Member* member = member_at(*inner, offset);
    if (member == nullptr || (whole && size > member->type->size)) break;
    in_library = inner->standard;
    if (!member->name.empty()) part.owner = inner;
    offset -= member->offset;
    inner = member->type;
    if (!member->name.empty()) part.path += '.' + member->name;
    const bool users_own = inner->kind == Kind::record && !inner->standard;
    if (!member->name.empty() || users_own) {
      named = inner;
      part.offset_in_named = offset;
    }
  }
  if (offset == 0 && size == inner->size) part.leaf = inner;
  const bool piece = named != inner && size != 0 && size < named->size;
  const bool captured_reference = inner->reference || part.path.ends_with(".this");
  const bool padded_atomic = named->name == "atomic";
  part.internal = captured_reference || (piece && !padded_atomic) ||
                  (named == inner && named->standard && size != 0);
  return part;
}

}  // namespace lifeguard::explain
