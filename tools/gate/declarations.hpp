// What a subject's files declare, as clang reads them. The names are only hints about what to try:
// the compiler decides what fits.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/support/process.hpp"

namespace lifeguard::gate {

// Of a function or a template; or a field.
struct Parameter {
  std::string name{};       // Empty if it has none.
  std::string type{};       // As written. Empty for a template's type parameter.
  std::string canonical{};  // With no typedef, reference or outermost const.
  bool has_default = false;
  bool is_integer = false;
  bool is_callable = false;  // A function, a function object, or whatever its template is given.
  bool is_function = false;  // A function, or a pointer to one.
  std::vector<Parameter> parts{};  // The parameters of that function, or a plain struct's fields.
  std::vector<std::string> enumerators{};
};

struct Declaration {
  enum class Kind { type, alias, function };

  Kind kind = Kind::type;
  std::string name{};
  std::string scope{};  // "outer::inner", with unnamed and inline namespaces left out.
  std::string file{};
  std::string comment{};  // The one above it, as written.
  bool given = false;     // The file was named on the command line.
  bool is_public = true;  // For a free function: it is not static.
  bool is_definition = false;
  bool is_query = false;  // A const or static member.
  Parameter result{};     // What a function returns, or the type that this is.
  std::vector<Parameter> parameters{};
  std::vector<Parameter> template_parameters{};
  // The public functions of a class, or of the class behind an alias, and those of its bases.
  std::vector<Declaration> members{};
  std::vector<Declaration> constructors{};

  [[nodiscard]] std::string full_name() const { return scope.empty() ? name : scope + "::" + name; }
};

// What the parser makes of one file.
struct Parse {
  std::vector<Declaration> all;  // At namespace scope.
  std::vector<Declaration> enumerators;
  std::vector<std::string> included;
  std::vector<std::string> inferred_flags;
  std::vector<std::string> errors;
};

struct Declarations {
  std::vector<std::filesystem::path> given;     // Absolute, each once.
  std::vector<std::filesystem::path> included;  // By one of the files that were read.
  std::vector<std::string> inferred_flags;      // An -I for headers that were not found otherwise.
  std::vector<Declaration> all;
  std::vector<Declaration> enumerators;  // Those of global enumerations.
};

struct ParserOptions {
  std::vector<std::string> flags{};  // The compiler's.
  std::string wanted{};              // A type to report even if it is in a system header.
  support::Limits limits{.wall_seconds = 600};
  bool skips_c = false;             // The wanted type is known to be in C++.
  std::filesystem::path prelude{};  // Standard headers, to be parsed once for many C++ files.
};

// Reads the files and what they include, apart from system headers. Throws support::CompileError if
// a header is missing.
Declarations read_declarations(const std::vector<std::filesystem::path>& files,
                               const ParserOptions& options = {});

// The errors in a C++ file, its functions' bodies included.
std::vector<std::string> errors_in(const std::filesystem::path& file, const ParserOptions& options);

// Eigen's headers, like the standard library's, have no extension.
bool is_header(const std::filesystem::path& file);
bool is_only_cpp(const std::filesystem::path& file);  // A .h file may be either.
bool is_c_source(const std::filesystem::path& file);

}  // namespace lifeguard::gate
