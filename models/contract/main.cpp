// The contract as a program. Link it with client.cpp, lifecycle.cpp and a definition of subject().
// arguments.hpp has the command line. Given no program, it describes the pool.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#include <string>
#include <utility>

#include "models/contract/client.hpp"

// `lifeguard check` renames main, to set aside any that the pool's own files define.
#undef main

namespace lifeguard::contract {
namespace {

// One "key=value" a line.
void describe(const Subject& pool, long other_calls) {
  std::string text;
  const auto add = [&text](const char* key, const char* value) {
    text.append(key).append("=").append(value).append("\n");
  };
  add("language", pool.written_in_c ? "C" : "C++");
  if (pool.create != nullptr) add("constructor", pool.constructor);
  if (pool.plain) add("submit", pool.plain.name);
  if (pool.plain) add("arguments", pool.plain.arguments);
  if (pool.plain.returns_enum) add("enumerated", "");
  if (pool.tracked) add("tracked", "");
  if (pool.future) add("future", pool.future.name);
  if (pool.attempt) add("attempt", pool.attempt.name);
  for (const Method& method : pool.methods) {
    if (method.call != nullptr) add("method", method.name);
    if (method.call_with_count != nullptr) add("counted-method", method.name);
  }
  for (int number = 0; number < other_calls; ++number) {
    if (pool.other_call(number) != nullptr) add("other", std::to_string(number).c_str());
  }
  oracle::outcome(text.c_str());
}

}  // namespace
}  // namespace lifeguard::contract

int main(int argc, char** argv) {
  using namespace lifeguard::contract;
  const Arguments arguments(argc, argv);
  // They are never destroyed, as a program may leave its pool running.
  static const auto* const pool = new Subject(subject());
  static const auto* const settings = new Settings(*pool, arguments);
  if (!arguments.has_programs()) return describe(*pool, arguments.number("others")), 0;
  const bool reports_end = arguments.number("reports-end") != 0;
  Program program = arguments.choose_program<Op>();
  if (program.empty()) return 0;
  static auto* const client = new Client(*settings, std::move(program));
  client->run();
  if (reports_end) lifeguard::oracle::outcome("ended");
}
