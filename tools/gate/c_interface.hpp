// Works out, from its prototypes, how a pool written in C is called.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/gate/c_members.hpp"
#include "tools/gate/declarations.hpp"

namespace lifeguard::gate {

// The calls behind <lifeguard/adapter.h>, in terms of its parameters.
struct CInterface {
  using Body = std::vector<std::string>;  // A statement a line.

  std::string file;             // Declares the pool's functions.
  std::string handle = "pool";  // The name of the void* that stands for the pool.
  Body create;                  // Sets the handle.
  std::string submit;
  bool submit_has_status = true;
  std::string wait;  // This and the next four are empty if the pool has none.
  std::string shutdown;
  std::string pause;
  std::string resume;
  std::string resize;
  Body destroy;
  std::vector<CMember> others;         // Those that nothing above calls.
  std::vector<std::string> functions;  // The pool's, that these call.
  std::vector<std::string> doubts;     // What had to be guessed.
};

// Returns nothing if no free function takes a function pointer.
std::optional<CInterface> find_c_interface(const Declarations& declarations);

}  // namespace lifeguard::gate
