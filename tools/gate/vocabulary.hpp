// What the names in a pool's interface suggest, in any style: add_task, addTask or AddTask.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/gate/declarations.hpp"

namespace lifeguard::gate {

enum class Role {
  submit,
  attempt,  // A submit that does not block.
  start,
  wait,
  join,  // Either a wait or an ending: only running it tells.
  shutdown,
  destroy,  // Frees a C pool.
  resize,
  pause,
  resume,
};

enum class Meaning { unknown, workers, capacity, name, timeout };

// In lower case.
std::vector<std::string> words_of(std::string_view name);

// Whether the name holds any of these space-separated words.
bool has_word(std::string_view name, std::string_view words);

// The name's other words.
std::string without_words(const std::string& name, std::string_view words);

// The names that may play the role, likeliest first, each once.
std::vector<std::string> names_for(Role role, std::vector<std::string> names);

// The same for Role::submit, with those first that give no future: a future makes a proof far
// larger.
std::vector<std::string> plain_submits(const std::vector<std::string>& names);
bool gives_no_future(const std::string& name);

inline constexpr std::string_view batch_words = "bulk batch all many range multiple several";

// Whether it may run a task, or each of a batch, once and as soon as it can.
bool may_submit(const std::string& name);
bool is_timed_wait(const std::string& name);

// Each takes no argument. The first answers with a number or a flag, and does nothing else.
bool is_plain_query(const Declaration& function);
bool clears(const Declaration& function);

bool holds_several(const Parameter& parameter);

// An expression for a millisecond, or for a millisecond from now. Empty if it takes neither.
std::string short_time_for(const Parameter& parameter);

// What pools commonly call their functions, for a class whose source cannot be read.
std::vector<std::string> common_names();

// What a parameter or a field is for, if its name says.
Meaning meaning_by_name(const Parameter& parameter);

// What each parameter of a constructor is for.
std::vector<Meaning> meanings_of(const std::vector<Parameter>& parameters);

// The argument that gives a parameter its meaning.
std::string argument_for(Meaning meaning);

bool is_task(const Parameter& parameter);

// Whatever it is called, a function whose one argument is callable probably submits it.
bool takes_task(const Declaration& member);

}  // namespace lifeguard::gate
