// Reads the functions of a subject in C as if they were a class's, so that one vocabulary fits
// both.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/gate/declarations.hpp"

namespace lifeguard::gate {

struct CMember {
  Declaration member;    // With no handle, and without the words that begin every name.
  std::string function;  // Its real name.
  std::string handle;    // The first argument. Empty if the subject lives in global variables.

  [[nodiscard]] std::string call(const std::string& arguments = "") const;
};

struct CHandle {
  std::string type;      // Empty if there is none.
  std::string variable;  // A void*.
  std::function<bool(const Parameter&)> is_passed_as;
};

// The words of the type's name, and those that every one of the functions has.
std::string shared_words(const std::vector<Declaration>& functions, const std::string& type);

std::vector<CMember> c_members(const std::vector<Declaration>& functions, const CHandle& handle);

// Leaves out those that the subject's files call. C has no private functions, and such a one may
// count on its caller's lock.
std::vector<CMember> without_helpers(std::vector<CMember> members,
                                     const Declarations& declarations);

}  // namespace lifeguard::gate
