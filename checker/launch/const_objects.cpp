#include "checker/launch/const_objects.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "checker/explain/die.hpp"

namespace lifeguard::checker {
namespace {

using explain::for_each_child;
using explain::name_of;
using explain::type_die_of;

// Looks through typedefs, qualifiers and arrays.
std::optional<Dwarf_Die> underlying_type(Dwarf_Die die, bool& is_const) {
  auto type = type_die_of(die);
  for (; type; type = type_die_of(*type)) {
    const int tag = dwarf_tag(&*type);
    is_const |= tag == DW_TAG_const_type;
    if (tag != DW_TAG_const_type && tag != DW_TAG_volatile_type && tag != DW_TAG_typedef &&
        tag != DW_TAG_array_type)
      break;
  }
  return type;
}

bool is_standard_class(Dwarf_Die type) {
  return explain::is_standard_header(explain::file_of(type, DW_AT_decl_file));
}

bool is_written_by_hand(Dwarf_Die function) {
  return dwarf_hasattr(&function, DW_AT_artificial) == 0 &&
         dwarf_hasattr(&function, DW_AT_deleted) == 0 &&
         dwarf_hasattr(&function, DW_AT_defaulted) == 0;
}

// Whether building or destroying the object can hand `this` to another thread: the user's class
// holds a thread, or has a constructor or destructor and is not a guard that refers to something
// else.
bool may_share_itself(Dwarf_Die type, bool inside_users_class) {
  const int tag = dwarf_tag(&type);
  if (tag != DW_TAG_class_type && tag != DW_TAG_structure_type && tag != DW_TAG_union_type)
    return false;
  const std::string_view full_name = name_of(type);
  const std::string_view name = explain::without_template_arguments(full_name);
  const bool users = !name.empty() && !is_standard_class(type);
  const auto mentions = [&](std::string_view word) {
    return full_name.find(word) != std::string_view::npos;
  };
  if (!users && inside_users_class && (mentions("thread") || mentions("future"))) return true;

  bool member_shares = false;
  bool has_own_code = false;
  bool is_guard = false;
  for_each_child(type, [&](Dwarf_Die child, int child_tag) {
    if (child_tag == DW_TAG_subprogram && users) {
      const std::string_view function = explain::without_template_arguments(name_of(child));
      has_own_code |= (function == name || function.starts_with('~')) && is_written_by_hand(child);
    } else if ((child_tag == DW_TAG_member && dwarf_hasattr(&child, DW_AT_declaration) == 0) ||
               child_tag == DW_TAG_inheritance) {
      bool ignored = false;
      auto member = underlying_type(child, ignored);
      if (!member) return;
      is_guard |= dwarf_tag(&*member) == DW_TAG_reference_type ||
                  name_of(*member).starts_with("unique_lock<") ||
                  name_of(*member).starts_with("lock_guard<");
      member_shares = member_shares || may_share_itself(*member, inside_users_class || users);
    }
  });
  return member_shares || (has_own_code && !is_guard);
}

// A variable whose address is taken has one fixed location rather than a list.
bool is_exposed_constant(Dwarf_Die variable) {
  Dwarf_Attribute location;
  if (dwarf_attr(&variable, DW_AT_location, &location) == nullptr ||
      dwarf_whatform(&location) == DW_FORM_sec_offset) {
    return false;
  }
  bool is_const = false;
  const auto type = underlying_type(variable, is_const);
  return is_const && type && may_share_itself(*type, false);
}

bool has_exposed_constant(Dwarf_Die scope, bool in_function) {
  bool found = false;
  for_each_child(scope, [&](Dwarf_Die child, int tag) {
    if (found) return;
    const bool code =
        tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine;
    const bool local_class =
        in_function && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type);
    if (tag == DW_TAG_variable) {
      found = is_exposed_constant(child);
    } else if (code || local_class || tag == DW_TAG_namespace) {
      found = has_exposed_constant(child, in_function || code);
    }
  });
  return found;
}

}  // namespace

std::set<std::filesystem::path> sources_with_hidden_accesses(
    const std::filesystem::path& executable) {
  const int file = open(executable.c_str(), O_RDONLY | O_CLOEXEC);
  Dwarf* dwarf = dwarf_begin(file, DWARF_C_READ);
  std::set<std::filesystem::path> sources;
  Dwarf_CU* unit = nullptr;
  for (Dwarf_Die root;
       dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
    if (has_exposed_constant(root, false)) sources.insert(name_of(root));
  }
  dwarf_end(dwarf);
  close(file);
  return sources;
}

}  // namespace lifeguard::checker
