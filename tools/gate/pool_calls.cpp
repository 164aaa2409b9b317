#include "tools/gate/pool_calls.hpp"

#include <fmt/format.h>

#include "tools/gate/source_text.hpp"
#include "tools/gate/vocabulary.hpp"

namespace lifeguard::gate {
namespace {

using contract::Op;

CInterface adapter_interface() {
  CInterface adapter;
  adapter.create = {"pool = lifeguard_pool_create(workers, capacity);"};
  adapter.submit = "lifeguard_pool_submit(pool, run, argument)";
  adapter.wait = "lifeguard_pool_wait(pool)";
  adapter.shutdown = "lifeguard_pool_shutdown(pool)";
  adapter.pause = "lifeguard_pool_pause(pool)";
  adapter.resume = "lifeguard_pool_resume(pool)";
  adapter.resize = "lifeguard_pool_resize(pool, workers)";
  adapter.destroy = {"lifeguard_pool_destroy(pool);"};
  return adapter;
}

PoolCalls c_calls(const CInterface& pool) {
  PoolCalls spelt{.handle = pool.handle,
                  .handle_type = "void*",
                  .create = pool.create,
                  .destroy = pool.destroy,
                  .calls = {{Op::submit, with_word(pool.submit, "argument", "NULL")},
                            {Op::wait, pool.wait},
                            {Op::shutdown, pool.shutdown},
                            {Op::pause, pool.pause},
                            {Op::resume, pool.resume},
                            {Op::resize, pool.resize}},
                  .task_parameters = "void* unused"};
  for (std::string& line : spelt.create)
    line = with_word(line, "lifeguard_creation_returned", "(void)");
  if (spelt.calls[Op::submit].find("lifeguard_run_second") != std::string::npos) {
    spelt.calls[Op::submit] = with_word(spelt.calls[Op::submit], "lifeguard_run_second", "run");
  }
  return spelt;
}

PoolCalls cpp_calls(const BuiltPool& pool, const Usage& usage) {
  std::map<std::string, std::string> names = usage.calls;
  const std::string& constructor = names["constructor"];
  PoolCalls spelt{.handle_type = pool.name + "*", .destroy = {"delete pool;"}};
  spelt.create = {fmt::format("pool = new {}{};", pool.name,
                              constructor.empty() ? "" : "(" + constructor + ")")};
  if (names.contains("start")) {
    const bool takes_size = usage.offer.chooses_size && !has_word(constructor, "workers");
    spelt.create.push_back(
        fmt::format("pool->{}({});", names["start"], takes_size ? "workers" : ""));
  }
  if (names.contains("join")) spelt.end = {fmt::format("pool->{}();", names["join"])};

  std::string arguments = with_word(usage.submit_arguments, "task", "run");
  if (arguments == "run(worker)") spelt.task_parameters = "int";
  if (arguments == "function, argument") spelt.task_parameters = "void*";
  if (!spelt.task_parameters.empty())
    arguments = arguments == "run(worker)" ? "run" : "run, nullptr";
  for (const auto& [op, role] : {std::pair{Op::submit, "submit"},
                                 {Op::submit_for_future, "future"},
                                 {Op::try_submit, "attempt"}}) {
    spelt.calls[op] = names[role].starts_with("::")
                          ? fmt::format("{}(*pool, run)", names[role].substr(2))
                          : fmt::format("pool->{}({})", names[role], arguments);
  }
  for (const auto& [op, role] : {std::pair{Op::wait, "wait"},
                                 {Op::shutdown, "shutdown"},
                                 {Op::pause, "pause"},
                                 {Op::resume, "resume"},
                                 {Op::resize, "resize"}}) {
    spelt.calls[op] = fmt::format("pool->{}({})", names[role], op == Op::resize ? "workers" : "");
  }
  if (usage.offer.restart) {
    spelt.calls[Op::restart] = fmt::format("pool->{}({})", usage.executable.settings.at("restart"),
                                           usage.offer.restart_takes_size ? "workers" : "");
  }
  return spelt;
}

}  // namespace

PoolCalls pool_calls(const BuiltPool& pool, const Usage& usage) {
  PoolCalls spelt = usage.offer.in_c ? c_calls(pool.c_interface.value_or(adapter_interface()))
                                     : cpp_calls(pool, usage);
  const Settings& settings = usage.executable.settings;
  std::string& submit = spelt.calls[Op::submit];
  spelt.reports_refusal = usage.submit_says_yes_or_no || settings.contains("lowest-code");
  if (settings.contains("lowest-code")) {
    submit =
        fmt::format("(long)({}) {} {}", submit,
                    settings.contains("highest-code") ? "==" : ">=", settings.at("lowest-code"));
  }
  return spelt;
}

}  // namespace lifeguard::gate
