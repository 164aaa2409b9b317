// Calls into code that the pass does not see: what libstdc++'s compiled functions do to their
// arguments, and when a prebuilt library runs.
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

#include <cstdlib>
#include <memory>
#include <optional>
#include <string>

#include "checker/base/compiled_library.hpp"
#include "checker/pass/pass.hpp"

namespace lifeguard::pass {
namespace {

using namespace llvm;
using checker::StreamPart;

std::string owned(char* text) {
  const std::unique_ptr<char, decltype(&std::free)> owner(text, &std::free);
  return text != nullptr ? text : "";
}

// "(int&, std::map<int, int> const&)" has two.
std::vector<std::string> pointer_parameters(StringRef list) {
  std::vector<std::string> parameters(1);
  int depth = 0;
  for (const char letter : list.drop_front().drop_back()) {
    depth += letter == '<' || letter == '(' ? 1 : letter == '>' || letter == ')' ? -1 : 0;
    if (letter == ',' && depth == 0) {
      parameters.emplace_back();
    } else if (letter != ' ' || !parameters.back().empty()) {
      parameters.back() += letter;
    }
  }
  std::erase_if(parameters, [](StringRef type) {
    return !type.endswith("*") && !type.endswith("&") && !type.contains("(*)");
  });
  return parameters;
}

std::optional<StreamPart> stream_part(StringRef type) {
  const StringRef name =
      type.take_until([](char letter) { return StringRef("< &*").contains(letter); });
  if (type.endswith("::sentry") || type.contains("::sentry&")) return std::nullopt;
  if (name.endswith("stream")) return StreamPart::stream;
  if (name.endswith("basic_ios")) return StreamPart::state;
  if (name.endswith("buf")) return StreamPart::buffer;
  return std::nullopt;
}

class LibraryCall {
 public:
  explicit LibraryCall(CallBase& call)
      : call_(call), before_(&call), after_(Emitter::after(call), call) {}

  void mark() {
    ItaniumPartialDemangler signature;
    const std::string symbol = call_.getCalledFunction()->getName().str();  // It points into this.
    if (signature.partialDemangle(symbol.c_str())) return;
    std::vector<unsigned> pointers;
    for (unsigned i = 0; i < call_.arg_size(); ++i) {
      if (call_.paramHasAttr(i, Attribute::StructRet)) {
        after_.log(LogKind::write, call_.getArgOperand(i),
                   size_of(call_.getParamStructRetType(i), call_));
      } else if (call_.getArgOperand(i)->getType()->isPointerTy()) {
        pointers.push_back(i);
      }
    }
    const std::string list = owned(signature.getFunctionParameters(nullptr, nullptr));
    const std::vector<std::string> types = pointer_parameters(list);
    if (pointers.size() > types.size()) {
      // An object that is being made or destroyed has no stream in it to ask.
      const std::string type = signature.isCtorOrDtor()
                                   ? ""
                                   : owned(signature.getFunctionDeclContextName(nullptr, nullptr));
      mark_object(pointers.front(), type, !call_.getCalledFunction()->getName().startswith("_ZNK"));
    }
    for (const auto& [index, type] : zip(reverse(pointers), reverse(types)))
      mark_argument(index, type);
    mark_frames();
  }

  // What the callee calls back may be handed a pointer into its frames.
  void mark_frames() {
    before_.log_stack_pointer(LogKind::enter_library);
    after_.log_stack_pointer(LogKind::unwound);
  }

 private:
  // clang gives it in one way for a reference, and in the other for `this`.
  std::uint64_t size_behind(unsigned index) const {
    return std::max(call_.getParamDereferenceableBytes(index),
                    call_.getParamDereferenceableOrNullBytes(index));
  }

  void mark_argument(unsigned index, StringRef type) {
    if (type.contains("(*)")) return;
    // A stream only notes the address of its buffer, which is often a member that is made later.
    const StringRef callee = call_.getCalledFunction()->getName();
    if (stream_part(type) == StreamPart::buffer && type.endswith("*") &&
        (callee.contains("4initEP") || callee.contains("C2EP") || callee.contains("C1EP")))
      return;
    const bool writes = !type.rtrim("*&").endswith(" const");
    if (type == "wchar_t const*") return mark_wide_text(index);
    if (!is_contained<StringRef>({"char const*", "char*", "void const*"}, type))
      return mark_object(index, type, writes);
    Value* start = call_.getArgOperand(index);
    Value* next = index + 1 < call_.arg_size() ? call_.getArgOperand(index + 1) : nullptr;
    Emitter& emit = writes ? after_ : before_;
    const LogKind kind = writes ? LogKind::write : LogKind::read;
    const StringRef name = call_.getCalledFunction()->getName();
    if (name.contains("_chars")) {
      if (next == nullptr || !next->getType()->isPointerTy() ||
          call_.getParamDereferenceableBytes(index + 1) != 0)
        return;
      // Both say where they stopped.
      Value* end = after_.CreateExtractValue(&call_, 0);
      after_.log(kind, start, after_.CreatePtrDiff(after_.getInt8Ty(), end, start));
    } else if (writes && (name.contains("extract") || name.startswith("_ZStrs"))) {
      emit.call("__lifeguard_extracted", emit.getVoidTy(), {call_.getArgOperand(0), start});
    } else if (name.contains("sgetn")) {
      emit.log(kind, start, &call_);
    } else if (next != nullptr && next->getType()->isIntegerTy(64) && !name.contains("get")) {
      emit.log(writes ? kind : LogKind::read_number, start, next);
    } else if (type == "void const*") {
      emit.mark("__lifeguard_as_number", {start});
    } else if (!name.contains("streambuf")) {
      emit.mark("__lifeguard_text", {start, emit.getInt32(static_cast<int>(kind))});
    }
  }

  // A stream is given it last, or with its length.
  void mark_wide_text(unsigned index) {
    Value* last = call_.getArgOperand(call_.arg_size() - 1);
    if (!call_.getCalledFunction()->getName().contains("ostream")) return;
    Value* letters = last->getType()->isIntegerTy(64) ? last : before_.getInt64(1);
    before_.log(LogKind::read, call_.getArgOperand(index),
                before_.CreateMul(letters, before_.getInt64(sizeof(wchar_t))));
  }

  void mark_object(unsigned index, StringRef type, bool writes) {
    Value* object = call_.getArgOperand(index);
    Emitter& emit = writes ? after_ : before_;
    const LogKind kind = writes ? LogKind::write : LogKind::read;
    Value* kind_number = emit.getInt32(static_cast<int>(kind));
    if (std::optional part = stream_part(type)) {
      static const Regex manipulator("St[0-9]+_(Set(w|precision|base|iosflags)|Resetiosflags)$");
      if (manipulator.match(call_.getCalledFunction()->getName())) part = StreamPart::format;
      if (call_.getCalledFunction()->getName().contains("7copyfmt"))
        before_.call("__lifeguard_format", emit.getVoidTy(), {object, kind_number});
      before_.call("__lifeguard_stream", emit.getVoidTy(),
                   {object, emit.getInt32(static_cast<int>(*part)), kind_number});
    } else if (type.endswith("directory_iterator")) {
      before_.call("__lifeguard_directory", emit.getVoidTy(), {object, kind_number});
    } else if (type.startswith("std::__cxx11::basic_string<char,") && type.endswith("&")) {
      emit.call("__lifeguard_string", emit.getVoidTy(), {object, kind_number});
    } else if (const std::uint64_t size = size_behind(index); size > 1 || type.endswith("&")) {
      emit.log(kind, object, size);
    }
  }

  CallBase& call_;
  Emitter before_;
  Emitter after_;
};

// The caller's list is of no use afterwards, although nothing in it need look wrong.
void mark_spent_arguments(CallBase& call) {
  const StringRef name = call.getCalledFunction()->getName();
  static const Regex takes_list("^(__isoc99_)?v([a-z]*printf|[a-z]*scanf|syslog|warnx?)$");
  if (!takes_list.match(name) || call.arg_empty() || !calls_system_library(call)) return;
  Value* list = call.getArgOperand(call.arg_size() - 1);
  // On aarch64 the callee gets a copy.
  const auto* copy = dyn_cast_or_null<MemCpyInst>(call.getPrevNonDebugInstruction());
  if (copy != nullptr && copy->getRawDest() == list) list = copy->getRawSource();
  Emitter before(&call);
  before.mark((use_marker + "32").str(), {before.CreateLoad(before.getInt32Ty(), list)});
  Emitter after(Emitter::after(call), call);
  fill_as_junk(after, list, after.getInt64(sizeof(void*)), true);
}

// These go on to a virtual function, which may be one of libstdc++'s compiled ones.
bool asks_a_memory_resource(const Function& function) {
  return function.getName().startswith("_ZNSt3pmr15memory_resource") &&
         function.getName().contains("allocateE");
}

// A locale's compiled code asks the program's own facets, and is reached by virtual calls too.
bool may_ask_a_facet(const CallBase& call) {
  if (call.isIndirectCall())
    return is_standard(*call.getFunction()) && file_of(*call.getFunction()).contains("/locale_");
  const Function* callee = call.getCalledFunction();
  return callee != nullptr && callee->isDeclaration() &&
         callee->getName().startswith("_ZNSt6locale");
}

// std::put_time() and std::get_time() lend their tm to a facet, as its third argument from the end.
void mark_calendar_time(CallBase& call) {
  static const Regex takes_time(
      "^_ZNKSt(8time_put|7__cxx118time_get)I.*(3put|3get)E.*2tmPK[cw]S[0-9A-Z]*_$");
  const StringRef name = call.getCalledFunction()->getName();
  if (!name.contains("8time_") || !takes_time.match(name)) return;
  constexpr std::size_t date_and_time = 6 * sizeof(int);
  Emitter(&call).log(name.contains("time_put") ? LogKind::read : LogKind::write,
                     call.getArgOperand(call.arg_size() - 3), date_and_time);
}

// The seed is the last parameter.
bool seeds_an_engine(const Function& function) {
  return is_standard(function) && function.getSubprogram()->getName() == "seed" &&
         function.arg_size() == 2 && function.getArg(1)->getType()->isIntegerTy();
}

bool asks_for_file_time(const Value* operand) {
  if (isa<Function>(operand)) return operand->getName().contains("filesystem15last_write_time");
  const auto* field = dyn_cast<GEPOperator>(operand);
  auto* record = field != nullptr ? dyn_cast<StructType>(field->getSourceElementType()) : nullptr;
  return record != nullptr && record->hasName() &&
         is_contained<StringRef>({"struct.stat", "struct.stat64"}, record->getName()) &&
         field->getNumIndices() >= 2 && record->getTypeAtIndex(field->getOperand(2))->isStructTy();
}

}  // namespace

bool calls_system_library(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  return callee != nullptr && callee->isDeclaration() &&
         (is_the_systems(*callee) || checker::acts_as_its_signature_says(callee->getName()));
}

void mark_library_calls(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    if (!isa<PHINode>(instruction) && any_of(instruction->operand_values(), asks_for_file_time))
      Emitter(instruction).mark("__lifeguard_file_time", {});
    auto* call = dyn_cast<CallBase>(instruction);
    if (call != nullptr && may_ask_a_facet(*call)) LibraryCall(*call).mark_frames();
    const Function* callee = callee_of(call);
    if (callee == nullptr || !callee->isDeclaration()) continue;
    if (checker::acts_as_its_signature_says(callee->getName())) LibraryCall(*call).mark();
    mark_spent_arguments(*call);
    mark_calendar_time(*call);
    if (callee->getName() == "__sigsetjmp") {
      Emitter emit(call);
      emit.call("__lifeguard_saves_mask", emit.getVoidTy(),
                {call->getArgOperand(0), call->getArgOperand(1)});
    }
  }
  if (asks_a_memory_resource(function)) {
    Emitter emit(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    emit.call(
        "__lifeguard_resource", emit.getVoidTy(),
        {function.getArg(0), emit.getInt32(function.getName().contains("deallocate") ? 1 : 0)});
  }
  // A semaphore reads the clock until it has seen its deadline pass.
  if (function.getName().startswith("_ZNSt8__detail14__timed_waiter") && is_destructor(function)) {
    Emitter emit(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    emit.call("__lifeguard_timed_wait_ends", emit.getVoidTy(), {});
  }
  if (seeds_an_engine(function)) {
    Emitter emit(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    emit.mark("__lifeguard_seed", {emit.CreateZExtOrTrunc(function.getArg(1), emit.getInt64Ty())});
  }
}

// Tells the runtime wherever control may pass to a prebuilt library, by a call or by a return.
void guard_calls(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    auto* call = dyn_cast<CallBase>(instruction);
    if (call == nullptr || call->isInlineAsm() || isa<IntrinsicInst>(call)) continue;
    const Function* callee = call->getCalledFunction();
    if (callee != nullptr &&
        (!callee->isDeclaration() || callee->getName().startswith("__lifeguard_")))
      continue;
    Emitter emit(call);
    emit.call("__lifeguard_go_to", emit.getVoidTy(), {call->getCalledOperand()});
  }
  for (Instruction* exit : exits_of(function)) {
    Emitter emit(exit);
    emit.call("__lifeguard_go_to", emit.getVoidTy(),
              {emit.CreateIntrinsic(Intrinsic::returnaddress, {}, {emit.getInt32(0)})});
  }
}

}  // namespace lifeguard::pass
