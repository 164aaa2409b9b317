// The lives of the locals whose addresses get out, and of thread-local variables.
#pragma once

#include "checker/machine/accesses.hpp"

namespace lifeguard::checker {

class Locals {
 public:
  struct Parts {
    const Threads& threads;
    const Model& model;
    Slots& slots;
    Bounds& bounds;
    Accesses& accesses;
    Conclusion& conclusion;
    Tracer& tracer;
  };

  explicit Locals(const Parts& parts) : parts_(parts) {}

  void begin(Thread& thread, Span bytes);
  void end(Thread& thread, Span bytes, int event);
  // Ends those below the address.
  void unwind(Thread& thread, std::uintptr_t stack_pointer);
  void end_all(Thread& thread);
  // Destroys each thread's iterators that the request names.
  void invalidate_iterators(const Thread& thread, const Request& request);

 private:
  void end_life(Thread& thread, Span bytes, int event);
  void end_unannounced(Thread& thread, Span bytes);
  void check_stack_size(const Thread& thread);

  Parts parts_;
};

}  // namespace lifeguard::checker
