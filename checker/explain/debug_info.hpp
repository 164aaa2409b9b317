// What the running executable's debug information says about its code and its variables.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "checker/explain/types.hpp"
#include "tools/report/result.hpp"

namespace lifeguard::explain {

using Expression = std::span<const Dwarf_Op>;

struct Variable {
  std::string_view name;
  const Type* type = nullptr;
  Expression location{};
  bool standard = false;    // It belongs to the standard library's code.
  std::string_view file{};  // Where a global is declared.
  int line = 0;
};

struct Call {
  report::SourceLine source;
  bool standard = false;
  bool scaffolding = false;   // Its file asks that its steps be shown at the caller's line.
  std::string_view symbol{};  // The function's mangled name, if it has one.
};

// One instruction. Inlining can put it inside several calls at once.
struct CodePoint {
  std::vector<Call> calls;          // Innermost first. Empty outside the executable.
  std::vector<Variable> variables;  // Outermost first.
  Expression frame_base;
};

struct StaticVariable {
  std::uintptr_t address = 0;
  Variable variable;
  std::string_view symbol{};
};

struct Symbol {
  std::uintptr_t address = 0;
  std::size_t size = 0;
  std::string name;
};

// The executable is not position-independent, so addresses need no adjusting.
class DebugInfo {
 public:
  DebugInfo();
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;
  ~DebugInfo();

  const CodePoint& at(std::uintptr_t pc);
  std::string_view function_at(std::uintptr_t pc) const;

  // Empty if the file cannot be read.
  const std::string& source_text(const std::string& file);

  std::optional<StaticVariable> global_at(std::uintptr_t address);

  // A variable that the linker knows by name.
  std::optional<Symbol> symbol_at(std::uintptr_t address) const;

  // Looks among the calling thread's own.
  std::optional<StaticVariable> thread_local_at(std::uintptr_t address);

  // Whether the address lies in the executable's code, constants or globals.
  bool in_image(std::uintptr_t address) const;

  // The text at the address, if it is a printable string in the executable's constants.
  std::optional<std::string_view> literal_at(std::uintptr_t address) const;

 private:
  struct Function {
    std::uintptr_t end = 0;
    Dwarf_Die die;
  };
  struct Segment {
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    bool writable = false;
  };
  using VariableIndex = std::map<std::uintptr_t, Dwarf_Die>;

  void index_scope(Dwarf_Die scope, bool in_function);
  void index_variable(Dwarf_Die die);
  const Function* function_containing(std::uintptr_t pc) const;
  const Segment* segment_containing(std::uintptr_t address) const;
  std::optional<StaticVariable> look_up(const VariableIndex& index, std::uintptr_t address);
  void read_other_block(Dwarf_Die block, std::uintptr_t pc, bool standard, CodePoint& point);
  void read_scope(Dwarf_Die scope, std::uintptr_t pc, bool standard, CodePoint& point);

  int file_;
  Dwarf* dwarf_;
  Types types_;
  std::vector<Segment> segments_;
  std::map<std::uintptr_t, Function> functions_;
  VariableIndex globals_;
  VariableIndex thread_locals_;  // By offset in a thread's block.
  std::unordered_map<std::uintptr_t, CodePoint> points_;
  std::map<std::string, std::string> sources_;
};

}  // namespace lifeguard::explain
