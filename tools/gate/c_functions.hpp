// The functions of a subject that is written in C.
#pragma once

#include <string>
#include <vector>

#include "tools/gate/declarations.hpp"

namespace lifeguard::gate {

// Each once, with the names that any of its declarations gives its parameters. If source files were
// given, only those that they define: a project's header may declare much else.
std::vector<Declaration> c_functions(const Declarations& declarations);

// A name for a variable that hides nothing in the subject's files.
std::string unused_name(const Declarations& declarations, std::string name);

// The function, cast to the type of this parameter.
std::string as_task_function(const Parameter& task, const std::string& function);

// The canonical type, with no const on what it points to.
std::string plain_type(const Parameter& parameter);

}  // namespace lifeguard::gate
