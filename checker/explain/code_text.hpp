// What a line of source looks like. The events say what was read and written; only the text can
// say that a read was a test, and what the branch that it did not take would have done.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "checker/explain/debug_info.hpp"

namespace lifeguard::explain {

bool has_word(std::string_view code, std::string_view word);

// Whatever the case and the underscores: "Mutex_TryLock" ends in "trylock".
bool name_ends_in(std::string_view name, std::string_view letters);

bool is_named_like_locking(std::string_view function);
// A function of such a name may return with a lock held.
bool is_named_like_a_guard(std::string_view function);

// Whether the code assigns to the variable, counts it up or down, or stores into it.
bool changes(std::string_view code, std::string_view variable);

// Whether both names stand in one term of a condition, with no && or || between them.
bool are_compared(std::string_view code, std::string_view first, std::string_view second);

// "count" from "pool->queue.count".
std::string_view last_name(std::string_view path);

class CodeText {
 public:
  explicit CodeText(DebugInfo& debug) : debug_(debug) {}

  // Without its comment. Empty if the file has no such line.
  std::string_view line(const report::SourceLine& source, int offset = 0) const;

  // Whether any line of the file holds one of these.
  bool file_has(const report::SourceLine& source, std::span<const char* const> parts) const;

  // Whether it compares, or chooses between two ways.
  bool is_test(const report::SourceLine& source) const;

  // Whether it is the test of a loop that does nothing but wait.
  bool is_wait(const report::SourceLine& source) const;

  // The offset of the nearest line above, in the same function, that chooses the value of a
  // variable which this line names. 0 if there is none.
  int offset_of_choice(const report::SourceLine& source) const;

  // The offset of the `return false`, or the like, in the statement that starts there, or -1.
  int offset_of_refusal(const report::SourceLine& source) const;

  // Whether control cannot fall from the line to the one so far below it.
  bool jumps_before(const report::SourceLine& source, int offset) const;

  // The statement that starts on the line, with any `else`.
  std::string statement(const report::SourceLine& source) const;

  // How many lines follow in the function, as far as the layout shows; at most `limit`.
  int lines_to_end(const report::SourceLine& source, int limit) const;

  // From the line to the end of the block that holds it.
  std::string rest_of_block(const report::SourceLine& source) const;

 private:
  std::string collect(const report::SourceLine& source, bool one_statement) const;

  DebugInfo& debug_;
  mutable std::map<std::string, std::vector<std::string_view>> lines_;
};

}  // namespace lifeguard::explain
