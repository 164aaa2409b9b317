// The program's libstdc++, which is not the runtime's own copy: throwing, catching and terminate.
#include <cxxabi.h>
#include <fmt/core.h>

#include <exception>
#include <string>
#include <typeinfo>
#include <utility>

#include "checker/hooks/cpp/exceptions.hpp"
#include "checker/hooks/hook.hpp"

// exception_ptr::_M_release(). libstdc++ counts references to an exception where we cannot see.
LIFEGUARD_HOOK void release_exception(void** held) asm(
    "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv");

namespace lifeguard::checker {
namespace {

// Like std::exception_ptr, it is returned in memory.
struct HeldException {
  void* object = nullptr;
  ~HeldException() {}  // NOLINT(modernize-use-equals-default): a trivial one would change the ABI.
};

HeldException current_exception() {
  return LIFEGUARD_NEXT(HeldException(), "_ZSt17current_exceptionv")();
}

std::string name_of(const std::type_info& type) {
  const Unchecked unchecked;
  const char* readable = abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr);
  return readable != nullptr ? readable : type.name();
}

void on_terminate() {
  const std::type_info* type =
      LIFEGUARD_NEXT(std::type_info * (), "__cxa_current_exception_type")();
  if (type == nullptr) {
    fail_thread(FailureKind::terminate,
                "std::terminate is called, as it is when a std::thread is destroyed without join()",
                0);
  }
  void* object = current_exception().object;
  const bool is_standard = typeid(std::exception).__do_catch(type, &object, 1);
  const char* what = is_standard ? static_cast<std::exception*>(object)->what() : nullptr;
  static std::string message;
  {
    const Unchecked unchecked;
    message = fmt::format("an exception is not caught, which ends the program: {}{}",
                          name_of(*type), what == nullptr ? "" : fmt::format("(\"{}\")", what));
  }
  fail_thread(FailureKind::terminate, message.c_str(), 0);
}

// The step before using the program's terminate handler or its new handler.
void use_handlers(std::uintptr_t site) {
  static constexpr char handlers = 0;
  if (!port.alone) touch(&handlers, Order::acq_rel, site);
}

}  // namespace

void intercept_terminate() {
  using Terminator = void (*)();
  if (const auto set = LIFEGUARD_NEXT(Terminator(Terminator), "_ZSt13set_terminatePFvvE"))
    set(on_terminate);
}

LIFEGUARD_MODEL(void, __cxa_throw, (void* object, std::type_info* type, void (*destroy)(void*))) {
  if (port.simulating && port.tracing) {
    static std::string name;
    {
      const Unchecked unchecked;
      name = name_of(*type);
    }
    describe(Action::raise, name.c_str());
  }
  LIFEGUARD_NEXT(void(void*, std::type_info*, void (*)(void*)), "__cxa_throw")
  (object, type, destroy);
}

// The checker's own handler stays in force, since no handler may return.
LIFEGUARD_STATE static std::terminate_handler terminate_handler = on_terminate;

LIFEGUARD_LOGGED(std::terminate_handler, _ZSt13set_terminatePFvvE,
                 (std::terminate_handler handler)) {
  use_handlers(LIFEGUARD_SITE);
  return std::exchange(terminate_handler, handler);
}
LIFEGUARD_LOGGED(std::terminate_handler, _ZSt13get_terminatev, ()) {
  use_handlers(LIFEGUARD_SITE);
  return terminate_handler;
}
LIFEGUARD_LOGGED(void*, _ZSt15set_new_handlerPFvvE, (void* handler)) {
  use_handlers(LIFEGUARD_SITE);
  return LIFEGUARD_NEXT(void*(void*), "_ZSt15set_new_handlerPFvvE")(handler);
}
LIFEGUARD_LOGGED(void*, _ZSt15get_new_handlerv, ()) {
  use_handlers(LIFEGUARD_SITE);
  return LIFEGUARD_NEXT(void*(), "_ZSt15get_new_handlerv")();
}

// Leaving a handler drops a reference too.
LIFEGUARD_LOGGED(void, __cxa_end_catch, ()) {
  if (port.simulating && !port.alone) {
    HeldException held = current_exception();
    release_exception(&held.object);
  }
  LIFEGUARD_NEXT(void(), "__cxa_end_catch")();
}

// Copies of a std::runtime_error or std::logic_error share one message, and count their references
// to it where we cannot see. Derived classes' destructors end in these.
LIFEGUARD_MODEL(void, _ZNSt13runtime_errorD2Ev, (void** error)) {
  if (!port.alone) touch(error[1], Order::acq_rel, LIFEGUARD_SITE);
  LIFEGUARD_NEXT(void(void**), "_ZNSt13runtime_errorD2Ev")(error);
}
LIFEGUARD_ALIAS(_ZNSt13runtime_errorD1Ev, _ZNSt13runtime_errorD2Ev);

LIFEGUARD_MODEL(void, _ZNSt11logic_errorD2Ev, (void** error)) {
  if (!port.alone) touch(error[1], Order::acq_rel, LIFEGUARD_SITE);
  LIFEGUARD_NEXT(void(void**), "_ZNSt11logic_errorD2Ev")(error);
}
LIFEGUARD_ALIAS(_ZNSt11logic_errorD1Ev, _ZNSt11logic_errorD2Ev);

LIFEGUARD_HOOK void __cxa_pure_virtual() {
  fail_thread(FailureKind::terminate,
              "a pure virtual function is called, on an object that is being made or destroyed",
              LIFEGUARD_SITE);
}

}  // namespace lifeguard::checker

void release_exception(void** held) {
  using namespace lifeguard::checker;
  if (*held != nullptr && !port.alone) touch(*held, Order::acq_rel, LIFEGUARD_SITE);
  LIFEGUARD_NEXT(void(void**), "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv")(held);
}
