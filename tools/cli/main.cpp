#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "tools/cli/subcommand.hpp"
#include "tools/report/text.hpp"
#include "tools/report/verdict.hpp"
#include "tools/support/errors.hpp"
#include "tools/support/suggest.hpp"

namespace lifeguard::cli {

void add_examples(CLI::App& command, const std::string& examples) {
  std::string footer = "Examples:";
  std::istringstream lines(examples);
  for (std::string line; std::getline(lines, line);) footer += "\n  " + line;
  command.footer(footer);
}

namespace {

Invocation split_at_dashes(std::vector<std::string> words) {
  if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const auto dashes = std::ranges::find(words, "--");
  return {{words.begin(), dashes}, {dashes + (dashes == words.end() ? 0 : 1), words.end()}};
}

std::string unknown_word(CLI::App& command, const std::string& word, bool takes_compiler_flags) {
  std::vector<std::string> names;
  if (!word.starts_with('-')) {
    for (const CLI::App* child : command.get_subcommands({})) names.push_back(child->get_name());
    if (names.empty()) return fmt::format("unexpected argument '{}'", word);
    return fmt::format("unknown command '{}'{}", word, support::did_you_mean(word, names));
  }
  if (takes_compiler_flags && !word.starts_with("--")) {
    return fmt::format("unknown option '{0}'; to pass it on, put it last, as in '-- {0}'", word);
  }
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  const std::string name = word.substr(0, word.find('='));
  return fmt::format("unknown option '{}'{}", name, support::did_you_mean(name, names));
}

// A word that nothing took is the likeliest cause, whatever the parser tripped on.
std::string usage_error(CLI::App& app, const CLI::ParseError& error, bool takes_compiler_flags) {
  std::string path = app.get_name();
  CLI::App* command = &app;
  while (command->remaining().empty() && !command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    path += " " + command->get_name();
  }
  const auto extras = command->remaining();
  return fmt::format(
      "{}\nSee '{} --help'.",
      extras.empty() ? error.what() : unknown_word(*command, extras[0], takes_compiler_flags),
      path);
}

int dispatch(const Invocation& invocation) {
  CLI::App app(
      "Lifeguard finds the schedule that breaks a thread pool, explains it, and proves\n"
      "the fix.\n",
      "lifeguard");
  app.set_version_flag("--version", "lifeguard " LIFEGUARD_VERSION);
  app.require_subcommand(0, 1);
  std::ranges::sort(Subcommand::all(), {}, &SubcommandEntry::position);
  std::map<const CLI::App*, Action> actions;
  bool takes_compiler_flags = false;
  for (const SubcommandEntry& entry : Subcommand::all()) {
    CLI::App* command = app.add_subcommand(entry.name, entry.summary);
    add_examples(*command, entry.examples);
    command->preparse_callback([&](auto) { takes_compiler_flags = entry.takes_compiler_flags; });
    actions[command] = entry.define(*command);
  }
  add_examples(app,
               "lifeguard demo\n"
               "lifeguard run program.c -- -DWORKERS=2\n"
               "lifeguard check my_pool.hpp --pool MyPool");

  try {
    app.parse(std::vector(invocation.words.rbegin(), invocation.words.rend()));
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    throw support::UserError(usage_error(app, error, takes_compiler_flags));
  }
  if (app.get_subcommands().empty()) return app.exit(CLI::CallForHelp());
  const CLI::App* chosen = app.get_subcommands().front();
  if (!takes_compiler_flags && !invocation.compiler_flags.empty()) {
    throw support::UserError(fmt::format("'{}' takes nothing after --", chosen->get_name()));
  }
  return actions.at(chosen)({invocation.words, invocation.compiler_flags, chosen});
}

}  // namespace
}  // namespace lifeguard::cli

int main(int argc, char** argv) {
  using namespace lifeguard;
  try {
    return cli::dispatch(cli::split_at_dashes({argv + 1, argv + argc}));
  } catch (const support::Interrupted&) {
    std::fputs("interrupted\n", stderr);
    return report::exit_interrupted;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::string message = report::printable(error.what());
    if (!message.ends_with('\n')) message += '\n';
    std::fprintf(stderr, "error: %s", message.c_str());
    return report::exit_error;
  }
}
