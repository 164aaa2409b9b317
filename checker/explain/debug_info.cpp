#include "checker/explain/debug_info.hpp"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "checker/explain/die.hpp"

namespace lifeguard::explain {
namespace {

constexpr std::string_view scaffolding_mark = "lifeguard: show the caller";

dl_phdr_info describe_executable() {
  dl_phdr_info executable{};
  dl_iterate_phdr(
      [](dl_phdr_info* first, std::size_t, void* result) {
        *static_cast<dl_phdr_info*>(result) = *first;
        return 1;
      },
      &executable);
  return executable;
}

Expression expression_at(Dwarf_Die die, unsigned attribute, std::uintptr_t pc) {
  Dwarf_Attribute found;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation_addr(dwarf_attr(&die, attribute, &found), pc, &operations, &count, 1) < 1) {
    return {};
  }
  return {operations, count};
}

// Clang lists addresses in a table, and names them by index.
std::uintptr_t static_address(Dwarf_Die die, const Dwarf_Op& operation) {
  Dwarf_Attribute location;
  Dwarf_Attribute indexed;
  Dwarf_Addr address = operation.number;
  if (operation.atom == DW_OP_addrx &&
      dwarf_getlocation_attr(dwarf_attr(&die, DW_AT_location, &location), &operation, &indexed) ==
          0) {
    dwarf_formaddr(&indexed, &address);
  }
  return address;
}

void set_line(Call& call, Dwarf_Die scope, std::string_view file, int line) {
  call.source.file = file;
  call.source.line = line;
  call.standard |= is_standard_header(file);
  if (file.empty() || file.starts_with('/')) return;
  Dwarf_Die unit;
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(
      dwarf_attr(dwarf_diecu(&scope, &unit, nullptr, nullptr), DW_AT_comp_dir, &attribute));
  if (folder != nullptr) call.source.file.insert(0, std::string(folder) + '/');
}

std::string_view symbol_of(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  const char* symbol = dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_linkage_name, &attribute));
  return symbol != nullptr ? symbol : "";
}

// What the compiler wrote, such as a default destructor, counts as its caller's line.
Call call_of(Dwarf_Die function) {
  const std::string name(without_template_arguments(name_of(function)));
  const bool artificial = dwarf_hasattr_integrate(&function, DW_AT_artificial) != 0 &&
                          name != "operator()" && !name.starts_with("__static_init");
  return {{.file = "", .function = name}, artificial, false, symbol_of(function)};
}

bool is_standard(Dwarf_Die die) { return is_standard_header(file_of(die, DW_AT_decl_file)); }

}  // namespace

DebugInfo::DebugInfo()
    : file_(open("/proc/self/exe", O_RDONLY | O_CLOEXEC)),
      dwarf_(dwarf_begin(file_, DWARF_C_READ)) {
  const dl_phdr_info executable = describe_executable();
  for (const auto& header : std::span(executable.dlpi_phdr, executable.dlpi_phnum)) {
    if (header.p_type != PT_LOAD) continue;
    segments_.push_back(
        {header.p_vaddr, header.p_vaddr + header.p_memsz, (header.p_flags & PF_W) != 0});
  }
  Dwarf_CU* unit = nullptr;
  for (Dwarf_Die root;
       dwarf_get_units(dwarf_, unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
    index_scope(root, false);
  }
}

DebugInfo::~DebugInfo() {
  dwarf_end(dwarf_);
  close(file_);
}

// libdw's own search walks a whole unit for each address, and misses lambdas.
void DebugInfo::index_scope(Dwarf_Die scope, bool in_function) {
  for_each_child(scope, [&](Dwarf_Die child, int tag) {
    if (tag == DW_TAG_variable) {
      index_variable(child);
    } else if (tag == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_declaration) == 0) {
      Dwarf_Addr base = 0;
      Dwarf_Addr start = 0;
      Dwarf_Addr end = 0;
      for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&child, next, &base, &start, &end)) > 0;) {
        if (in_image(start)) functions_.emplace(start, Function{end, child});
      }
      index_scope(child, true);
    } else if (tag == DW_TAG_namespace || tag == DW_TAG_lexical_block ||
               (in_function && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type))) {
      index_scope(child, in_function);
    }
  });
}

void DebugInfo::index_variable(Dwarf_Die die) {
  Dwarf_Attribute location;
  if (dwarf_attr(&die, DW_AT_location, &location) == nullptr ||
      dwarf_whatform(&location) == DW_FORM_sec_offset ||
      dwarf_whatform(&location) == DW_FORM_loclistx) {
    return;
  }
  const Expression place = expression_at(die, DW_AT_location, 0);
  if (place.size() == 1 && (place[0].atom == DW_OP_addr || place[0].atom == DW_OP_addrx)) {
    globals_.emplace(static_address(die, place[0]), die);
  } else if (place.size() == 2 && (place[1].atom == DW_OP_form_tls_address ||
                                   place[1].atom == DW_OP_GNU_push_tls_address)) {
    thread_locals_.emplace(place[0].number, die);
  }
}

const DebugInfo::Function* DebugInfo::function_containing(std::uintptr_t pc) const {
  auto after = functions_.upper_bound(pc);
  if (after == functions_.begin() || pc >= (--after)->second.end) return nullptr;
  return &after->second;
}

const DebugInfo::Segment* DebugInfo::segment_containing(std::uintptr_t address) const {
  for (const Segment& segment : segments_) {
    if (address >= segment.start && address < segment.end) return &segment;
  }
  return nullptr;
}

// clang puts a destructor's call outside its object's block. No two locals share their bytes.
void DebugInfo::read_other_block(Dwarf_Die block, std::uintptr_t pc, bool standard,
                                 CodePoint& point) {
  for_each_child(block, [&](Dwarf_Die child, int tag) {
    if (tag == DW_TAG_lexical_block) read_other_block(child, pc, standard, point);
    if (tag != DW_TAG_variable || name_of(child).empty()) return;
    const Expression location = expression_at(child, DW_AT_location, pc);
    const Type* type = location.size() == 1 ? types_.of(type_die_of(child)) : nullptr;
    if (type != nullptr && type->kind == Type::Kind::record)
      point.variables.push_back({name_of(child), type, location, standard});
  });
}

void DebugInfo::read_scope(Dwarf_Die scope, std::uintptr_t pc, bool standard, CodePoint& point) {
  std::optional<Dwarf_Die> inner;
  for_each_child(scope, [&](Dwarf_Die child, int tag) {
    if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
      const Expression location = expression_at(child, DW_AT_location, pc);
      if (location.empty() || name_of(child).empty()) return;
      point.variables.push_back(
          {name_of(child), types_.of(type_die_of(child)), location, standard});
    } else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) && !inner &&
               dwarf_haspc(&child, pc) == 1) {
      inner = child;
    } else if (tag == DW_TAG_lexical_block) {
      read_other_block(child, pc, standard, point);
    }
  });
  if (!inner) return;
  if (dwarf_tag(&*inner) == DW_TAG_inlined_subroutine) {
    set_line(point.calls.back(), scope, file_of(*inner, DW_AT_call_file),
             static_cast<int>(number_of(*inner, DW_AT_call_line).value_or(0)));
    point.calls.push_back(call_of(*inner));
    standard = is_standard(*inner);
  }
  read_scope(*inner, pc, standard, point);
}

const CodePoint& DebugInfo::at(std::uintptr_t pc) {
  const auto [entry, fresh] = points_.try_emplace(pc);
  CodePoint& point = entry->second;
  const Function* function = fresh ? function_containing(pc) : nullptr;
  if (function == nullptr) return point;

  Dwarf_Die die = function->die;
  point.frame_base = expression_at(die, DW_AT_frame_base, pc);
  point.calls.push_back(call_of(die));
  read_scope(die, pc, is_standard(die), point);
  Dwarf_Die unit;
  if (Dwarf_Line* line = dwarf_getsrc_die(dwarf_diecu(&die, &unit, nullptr, nullptr), pc)) {
    int number = 0;
    dwarf_lineno(line, &number);
    const char* file = dwarf_linesrc(line, nullptr, nullptr);
    set_line(point.calls.back(), die, file != nullptr ? file : "", number);
  }
  for (Call& call : point.calls) {
    call.scaffolding =
        !call.standard && source_text(call.source.file).find(scaffolding_mark) != std::string::npos;
  }
  std::ranges::reverse(point.calls);
  return point;
}

const std::string& DebugInfo::source_text(const std::string& file) {
  const auto [entry, fresh] = sources_.try_emplace(file);
  if (fresh) {
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    entry->second = std::move(text).str();
  }
  return entry->second;
}

std::string_view DebugInfo::function_at(std::uintptr_t pc) const {
  const Function* function = function_containing(pc);
  return function != nullptr ? without_template_arguments(name_of(function->die)) : "";
}

std::optional<StaticVariable> DebugInfo::look_up(const VariableIndex& index,
                                                 std::uintptr_t address) {
  auto after = index.upper_bound(address);
  if (after == index.begin()) return {};
  const auto& [start, die] = *--after;
  const Type* type = types_.of(type_die_of(die));
  if (address - start >= type->size) return {};
  return StaticVariable{start,
                        {.name = name_of(die),
                         .type = type,
                         .standard = is_standard(die),
                         .file = file_of(die, DW_AT_decl_file),
                         .line = static_cast<int>(number_of(die, DW_AT_decl_line).value_or(0))},
                        symbol_of(die)};
}

std::optional<StaticVariable> DebugInfo::global_at(std::uintptr_t address) {
  return look_up(globals_, address);
}

std::optional<Symbol> DebugInfo::symbol_at(std::uintptr_t address) const {
  Elf* file = dwarf_getelf(dwarf_);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(file, section)) != nullptr;) {
    const Elf64_Shdr& header = *elf64_getshdr(section);
    if (header.sh_type != SHT_SYMTAB) continue;
    const auto* first = static_cast<const Elf64_Sym*>(elf_getdata(section, nullptr)->d_buf);
    for (const Elf64_Sym& symbol : std::span(first, header.sh_size / sizeof *first)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT ||
          address - symbol.st_value >= symbol.st_size)
        continue;
      const std::string_view name = elf_strptr(file, header.sh_link, symbol.st_name);
      // A library's has its version appended.
      return Symbol{symbol.st_value, symbol.st_size, std::string(name.substr(0, name.find('@')))};
    }
  }
  return {};
}

std::optional<StaticVariable> DebugInfo::thread_local_at(std::uintptr_t address) {
  if (thread_locals_.empty()) return {};
  const auto block = reinterpret_cast<std::uintptr_t>(describe_executable().dlpi_tls_data);
  auto found = look_up(thread_locals_, address - block);
  if (found) found->address += block;
  return found;
}

bool DebugInfo::in_image(std::uintptr_t address) const {
  return segment_containing(address) != nullptr;
}

std::optional<std::string_view> DebugInfo::literal_at(std::uintptr_t address) const {
  const Segment* segment = segment_containing(address);
  if (segment == nullptr || segment->writable) return {};
  const auto* start = reinterpret_cast<const char*>(address);
  const std::string_view text(start, strnlen(start, segment->end - address));
  const auto control = [](unsigned char letter) { return letter < ' ' && letter != '\n'; };
  if (std::ranges::any_of(text, control)) return {};
  return text;
}

}  // namespace lifeguard::explain
