// The compiler pass, stage by stage. plugin.cpp puts the stages in clang's pipeline.
//
// Before the optimiser runs, each access in the source gets a marker: a call that the optimiser
// must keep, whatever becomes of the access itself. While it inlines, the markers go from locals
// that turn out to be private. Afterwards the remaining locals and the globals get their bounds.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <vector>

#include "checker/base/instrumentation.hpp"

namespace lifeguard::pass {

using checker::LogKind;

// Emits calls to the runtime before an instruction, at its source line.
class Emitter : public llvm::IRBuilder<> {
 public:
  explicit Emitter(llvm::Instruction* before);
  Emitter(llvm::Instruction* before, const llvm::Instruction& line_of);

  // Where to emit what follows the instruction's normal end.
  static llvm::Instruction* after(llvm::Instruction& instruction);

  llvm::CallInst* call(llvm::StringRef name, llvm::Type* result,
                       llvm::ArrayRef<llvm::Value*> arguments);
  // A call that changes none of the program's memory.
  llvm::CallInst* mark(llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments);
  void log(LogKind kind, llvm::Value* address, llvm::Value* size);
  void log(LogKind kind, llvm::Value* address, std::uint64_t size = 0);
  void log_stack_pointer(LogKind kind);
  void refuse(const llvm::Twine& what);

  llvm::Module& module() { return *GetInsertBlock()->getModule(); }
  // The value's bits, as an integer of the same size.
  llvm::Value* bits_of(llvm::Value* value);
};

constexpr llvm::StringLiteral log_marker = "__lifeguard_log";
constexpr llvm::StringLiteral use_marker = "__lifeguard_use";
// An attribute of the marker of a write that the source does not make: it ends a destructor.
constexpr llvm::StringLiteral may_follow_own_free = "lifeguard-may-follow-own-free";

// Null for no call, and for one through a pointer.
inline const llvm::Function* callee_of(const llvm::CallBase* call) {
  return call != nullptr ? call->getCalledFunction() : nullptr;
}
// Null unless the value is a call to a function whose name starts so.
llvm::CallInst* as_call_to(llvm::Value* value, llvm::StringRef name);
LogKind kind_of(const llvm::CallInst& marker);
// A copy of the list, so that the caller may add and remove instructions.
std::vector<llvm::Instruction*> instructions_of(llvm::Function& function);
std::uint64_t size_of(llvm::Type* type, const llvm::Instruction& context);
// Where the function returns, or hands its frame to a tail call.
std::vector<llvm::Instruction*> exits_of(llvm::Function& function);
bool is_same_expression(const llvm::Value* left, const llvm::Value* right);
llvm::StringRef file_of(const llvm::Function& function);
bool is_standard(llvm::StringRef file);
bool is_standard(const llvm::Function& function);
bool calls_system_library(const llvm::CallBase& call);
bool is_the_systems(const llvm::Function& function);
bool is_destructor(const llvm::Function& function);
// By the source, and not as a parameter.
bool is_declared_local(llvm::AllocaInst& local);
bool has_marked_life(const llvm::AllocaInst& local);
llvm::SmallPtrSet<const llvm::Value*, 8> values_only_swapped(llvm::Function& function);
// The `and` or `or` with which the loaded word is changed before it is stored back, or null.
llvm::Instruction* bits_set_in_place(llvm::LoadInst& load);
void mark_bits(llvm::LoadInst& load, bool is_consumed);
void fill_as_junk(Emitter& emit, llvm::Value* address, llvm::Value* size, bool destroyed);

// Before the optimiser, in this order.
void refuse_module_assembly(llvm::Module& module);         // machine_code.cpp
void end_frame_chains(llvm::Function& function);           // machine_code.cpp
void complete_scopes(llvm::Function& function);            // scopes.cpp
void check_indices(llvm::Function& function);              // indices.cpp
void watch_iterators(llvm::Function& function);            // iterators.cpp
void check_members(llvm::Function& function);              // members.cpp
void mark_uses(llvm::Function& function);                  // junk.cpp
void mark_library_calls(llvm::Function& function);         // library_calls.cpp
void mark_accesses(llvm::Function& function);              // accesses.cpp
void mark_suspensions(llvm::Function& function);           // suspensions.cpp
void replace_machine_code(llvm::Function& function);       // machine_code.cpp
void replace_atomics(llvm::Function& function);            // atomics.cpp
void fill_destroyed_objects(llvm::Function& function);     // destruction.cpp
void fill_with_junk(llvm::Function& function);             // junk.cpp
void separate_coroutine_locals(llvm::Function& function);  // locals.cpp
void end_locals_when_unwinding(llvm::Function& function);  // locals.cpp

// Between its passes. True if a local may now be kept in registers.
bool unmark_private_locals(llvm::Function& function);  // locals.cpp
void unmark_defined_values(llvm::Function& function);  // junk.cpp

// After it.
void mark_addresses_as_numbers(llvm::Function& function);            // addresses.cpp
void mark_ignored_results(llvm::Function& function);                 // atomics.cpp
void vary_order_of_thread_ids(llvm::Function& function);             // thread_ids.cpp
void bound_locals(llvm::Function& function);                         // locals.cpp
void lower_uses(llvm::Function& function);                           // junk.cpp
void mark_calls_out(llvm::Function& function);                       // accesses.cpp
void lower_logs(llvm::Function& function);                           // log_entries.cpp
void guard_calls(llvm::Function& function);                          // library_calls.cpp
void bound_globals(llvm::Module& module, llvm::StringRef prebuilt);  // globals.cpp

constexpr llvm::StringRef code_section = checker::instrumented_code_section;

}  // namespace lifeguard::pass
