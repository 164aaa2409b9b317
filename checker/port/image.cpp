#include "checker/port/image.hpp"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>
#include <unordered_map>

#include "checker/base/standard_library.hpp"
#include "checker/base/test_frameworks.hpp"
#include "checker/port/layout.hpp"

extern "C"
    [[gnu::weak,
      gnu::visibility("default")]] const lifeguard::checker::ProgramBounds __lifeguard_program;

namespace lifeguard::checker {
namespace {

bool is_named(const dl_phdr_info& module, std::string_view prefix) {
  const std::string_view path = module.dlpi_name;
  return path.substr(path.rfind('/') + 1).starts_with(prefix);
}

template <class Visit>
void for_each_module(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* context) {
        (*static_cast<Visit*>(context))(*module, std::span(module->dlpi_phdr, module->dlpi_phnum));
        return 0;
      },
      &visit);
}

template <class Element>
std::span<const Element> dynamic_array(const ElfW(Dyn) * entry, std::uintptr_t bias, int start_tag,
                                       int size_tag) {
  std::uintptr_t start = 0;
  std::size_t bytes = 0;
  for (; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == start_tag) start = bias + entry->d_un.d_ptr;
    if (entry->d_tag == size_tag) bytes = entry->d_un.d_val;
  }
  return {pointer_to<const Element>(start), bytes / sizeof(Element)};
}

// The names of the program's libraries and of its imports.
std::string_view names_in_program() {
  static const std::string_view names = [] {
    std::span<const char> found;
    for_each_module([&](const dl_phdr_info& module, std::span<const ElfW(Phdr)> headers) {
      const auto segment = std::ranges::find(headers, PT_DYNAMIC, &ElfW(Phdr)::p_type);
      if (!found.empty() || segment == headers.end()) return;
      found = dynamic_array<char>(pointer_to<const ElfW(Dyn)>(module.dlpi_addr + segment->p_vaddr),
                                  0, DT_STRTAB, DT_STRSZ);
    });
    return std::string_view(found.data(), found.size());
  }();
  return names;
}

bool is_system(const dl_phdr_info& module) {
  static constexpr std::array always{"libc.so",   "ld-linux", "linux-vdso", "libm.so",
                                     "libgcc_s.", "libdw.so", "libelf.so",  "libZy"};
  // libdw loads these. A program that links one itself uses it as any other prebuilt library.
  static constexpr std::array unless_linked{"libz.so", "libbz2.so", "liblzma.so", "libzstd.so"};
  return std::ranges::any_of(always, [&](const char* name) { return is_named(module, name); }) ||
         std::ranges::any_of(unless_linked, [&](const char* name) {
           return is_named(module, name) && names_in_program().find(name) == std::string_view::npos;
         });
}

Image survey_modules() {
  Image found;
  for_each_module([&](const dl_phdr_info& module, std::span<const ElfW(Phdr)> headers) {
    Span whole{~std::uintptr_t{0}, 0};
    Span data;
    std::uintptr_t constant_until = 0;
    const ElfW(Dyn)* dynamic = nullptr;
    for (const auto& header : headers) {
      const std::uintptr_t begin = module.dlpi_addr + header.p_vaddr;
      const std::uintptr_t end = begin + header.p_memsz;
      if (header.p_type == PT_GNU_RELRO) constant_until = end;
      if (header.p_type == PT_DYNAMIC) dynamic = pointer_to<const ElfW(Dyn)>(begin);
      if (header.p_type != PT_LOAD) continue;
      whole = {std::min(whole.begin, begin), std::max(whole.end, end)};
      if ((header.p_flags & PF_W) != 0) data = {data.begin == 0 ? begin : data.begin, end};
    }
    data.begin = std::clamp(constant_until, data.begin, data.end);

    if (found.program.end == 0) {
      found.program = whole;
      found.has_thread_locals = std::ranges::count(headers, PT_TLS, &ElfW(Phdr)::p_type) != 0;
      found.program_data.push_back(data);
      found.symbol_names = names_in_program();
      found.compares_thread_ids = found.imports("pthread_self") || found.imports("thrd_current");
      found.locks_streams_itself = found.imports("lockfile") || found.imports("_unlocked");
      found.jumps_between_frames = found.symbol_names.find("setjmp") != std::string_view::npos;
      found.bounds = __lifeguard_program;
      found.initialisers = dynamic_array<Image::Initialiser>(dynamic, module.dlpi_addr,
                                                             DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
      found.finalisers = dynamic_array<Image::Finaliser>(dynamic, module.dlpi_addr, DT_FINI_ARRAY,
                                                         DT_FINI_ARRAYSZ);
    } else if (whole.contains(reinterpret_cast<std::uintptr_t>(&survey_modules))) {
      found.runtime = whole;
    } else if (is_system(module)) {
      found.system.push_back(whole);
      if (is_named(module, "libm.so") || is_named(module, "libgcc_s."))
        found.arithmetic.push_back(whole);
    } else {
      if (is_named(module, "libstdc++")) found.standard_library = whole;
      found.library_data.push_back(data);
    }
  });
  return found;
}

}  // namespace

bool Image::in_system(std::uintptr_t address) const {
  if (program.contains(address)) return false;
  return std::ranges::any_of(system, [&](Span span) { return span.contains(address); });
}

bool Image::is_constant(std::uintptr_t address) const {
  return program.contains(address) && address < program_data.front().begin;
}

bool Image::is_arithmetic(std::uintptr_t address) const {
  return std::ranges::any_of(arithmetic, [&](Span span) { return span.contains(address); });
}

bool Image::imports(std::string_view function) const {
  for (std::size_t at = symbol_names.find(function); at != std::string_view::npos;
       at = symbol_names.find(function, at + 1)) {
    // The linker lets a name share the end of a longer one, so this may say yes too often.
    if (symbol_names[at + function.size()] == '\0') return true;
  }
  return false;
}

std::vector<Import> imported_functions() {
  std::vector<Import> found;
  for_each_module([&](const dl_phdr_info& module, std::span<const ElfW(Phdr)> headers) {
    const auto segment = std::ranges::find(headers, PT_DYNAMIC, &ElfW(Phdr)::p_type);
    if (is_system(module) || segment == headers.end()) return;
    const auto* dynamic = pointer_to<const ElfW(Dyn)>(module.dlpi_addr + segment->p_vaddr);
    if (image().runtime.contains(address_of(dynamic))) return;
    // The loader has already added the module's address to these.
    const char* names = dynamic_array<char>(dynamic, 0, DT_STRTAB, DT_STRSZ).data();
    const auto* symbols = dynamic_array<ElfW(Sym)>(dynamic, 0, DT_SYMTAB, DT_SYMENT).data();
    for (const auto& [start, size] :
         {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
      for (const ElfW(Rela) & relocation : dynamic_array<ElfW(Rela)>(dynamic, 0, start, size)) {
        const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
        found.push_back({names + symbol.st_name,
                         pointer_to<void*>(module.dlpi_addr + relocation.r_offset),
                         is_named(module, "libstdc++")});
      }
    }
  });
  return found;
}

const Image& image() {
  static const Image loaded = survey_modules();
  return loaded;
}

std::vector<Span> thread_local_spans() {
  std::vector<Span> spans;
  for_each_module([&](const dl_phdr_info& module, std::span<const ElfW(Phdr)> headers) {
    if (is_system(module) || module.dlpi_tls_data == nullptr) return;
    const std::uintptr_t begin = address_of(module.dlpi_tls_data);
    for (const auto& header : headers) {
      if (header.p_type == PT_TLS) spans.push_back({begin, begin + header.p_memsz});
    }
  });
  return spans;
}

// The program's come first, if it has any.
Span program_thread_locals() {
  return image().has_thread_locals ? thread_local_spans().front() : Span();
}

bool in_library_header(std::uintptr_t pc) {
  if (image().standard_library.contains(pc)) return true;
  static std::unordered_map<std::uintptr_t, bool> answers;
  const auto [answer, is_new] = answers.try_emplace(pc, false);
  if (!is_new) return answer->second;

  static Dwarf* const debug = dwarf_begin(open("/proc/self/exe", O_RDONLY), DWARF_C_READ);
  Dwarf_Die unit;
  for (Dwarf_CU* at = nullptr; debug != nullptr && dwarf_get_units(debug, at, &at, nullptr, nullptr,
                                                                   &unit, nullptr) == 0;) {
    if (dwarf_haspc(&unit, pc) <= 0) continue;
    const char* file = dwarf_linesrc(dwarf_getsrc_die(&unit, pc), nullptr, nullptr);
    answer->second = file != nullptr && (is_standard_library(file) || is_test_framework(file));
    break;
  }
  return answer->second;
}

}  // namespace lifeguard::checker
