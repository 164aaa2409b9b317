// Reads entries of the debug information. Each accessor follows an entry to its abstract origin.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>
#include <string_view>

#include "checker/base/standard_library.hpp"
#include "checker/base/test_frameworks.hpp"

namespace lifeguard::explain {

inline std::string_view name_of(Dwarf_Die die) {
  const char* name = dwarf_diename(&die);
  return name != nullptr ? name : "";
}

// "vector" from "vector<int>".
inline std::string_view without_template_arguments(std::string_view name) {
  if (name.starts_with("operator"))
    return name.substr(0, name.find('<', name.find("<<") == 8 ? 10 : 9));
  return name.substr(0, name.find('<'));
}

inline std::optional<Dwarf_Word> number_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, attribute, &found), &number) != 0) return {};
  return number;
}

inline std::optional<Dwarf_Die> type_die_of(Dwarf_Die die) {
  Dwarf_Attribute found;
  Dwarf_Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &found), &type) == nullptr)
    return {};
  return type;
}

// Calls visit(child, tag).
void for_each_child(Dwarf_Die parent, auto&& visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    visit(child, dwarf_tag(&child));
  }
}

// The file that an attribute such as DW_AT_decl_file names.
inline std::string_view file_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word index = 0;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr_integrate(&die, attribute, &found), &index) != 0 ||
      dwarf_cu_die(found.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) ==
          nullptr ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return "";
  }
  const char* file = dwarf_filesrc(files, index, nullptr, nullptr);
  return file != nullptr ? file : "";
}

// Whether a header belongs to the compiler, or to the C or C++ standard library.
inline bool is_standard_header(std::string_view file) {
  const auto has = [&](std::string_view part) { return file.find(part) != std::string_view::npos; };
  return checker::is_standard_library(file) || has("/lib/gcc") || has("/lib/clang/") ||
         checker::is_test_framework(file) || (file.starts_with("/usr/") && has("/bits/"));
}

}  // namespace lifeguard::explain
