// Not part of the contract: these tell a runner, as outcomes, what a pool's functions do.
#pragma once

#include <string>

#include "models/contract/scenarios/running.hpp"

namespace lifeguard::contract {

// One "key=value" a line.
inline Skip describe(const Settings& settings) {
  const Subject& pool = settings.pool;
  std::string text;
  const auto add = [&text](const char* key, const char* value) {
    text.append(key).append("=").append(value).append("\n");
  };
  if (pool.create != nullptr) add("constructor", pool.constructor);
  if (pool.plain) add("submit", pool.plain.name);
  if (pool.plain) add("arguments", pool.plain.arguments);
  if (pool.plain.returns_enum) add("enumerated", "");
  if (pool.future) add("future", pool.future.name);
  if (pool.attempt) add("attempt", pool.attempt.name);
  for (const Method& method : pool.methods) {
    if (method.call != nullptr) add("method", method.name);
    if (method.call_with_count != nullptr) add("counted-method", method.name);
  }
  oracle::outcome(text.c_str());
  return checked;
}

// Runs one task, waits if it can, and runs another. The outcome is "ran", followed by the two
// codes if submit returns codes. How to end the pool is not known yet, so it is left running.
inline Skip run_two(const Settings& settings) {
  static Trial* trial = nullptr;
  trial = new Trial(settings, {.tasks = 2, .awaited = true});
  std::string text = "ran";
  for (const int task : {0, 1}) {
    if (!trial->submit(task)) return checked;
    trial->await(task);
    if (settings.wait != nullptr && task == 0) trial->wait();
    const Answer& answer = trial->answer(task);
    if (answer.kind == Answer::Kind::code) text.append(" ").append(std::to_string(answer.code));
  }
  oracle::outcome(text.c_str());
  return checked;
}

// Fails at the length of backlog at which the queue blocks, or loses a task.
inline Skip fill(const Settings& settings) {
  run_backlog(settings, false);
  return checked;
}

}  // namespace lifeguard::contract
