// Turns libclang's cursors into declarations.
#pragma once

#include <clang-c/Index.h>

#include <functional>
#include <string>
#include <vector>

#include "tools/gate/declarations.hpp"

namespace lifeguard::gate {

std::string text_of(CXString string);

std::vector<CXCursor> children_of(CXCursor cursor);

// Canonical. Empty if there is none.
std::string path_of(CXFile file);
std::string file_of(CXCursor cursor);

// The classes, aliases and functions at namespace scope that pass the test.
std::vector<Declaration> declarations_under(CXCursor root,
                                            const std::function<bool(CXCursor)>& is_wanted);

std::vector<Declaration> enumerators_under(CXCursor root,
                                           const std::function<bool(CXCursor)>& is_wanted);

}  // namespace lifeguard::gate
