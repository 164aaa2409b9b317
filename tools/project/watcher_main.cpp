#include <cstdio>
#include <cstdlib>
#include <exception>

#include "checker/base/watched_script.hpp"
#include "tools/project/runner.hpp"
#include "tools/project/script.hpp"

int main(int count, char** arguments) {
  try {
    namespace project = lifeguard::project;
    if (count >= 3 && std::getenv(lifeguard::checker::watcher_variable) != nullptr) {
      const project::Words words(arguments + 2, arguments + count);
      if (std::getenv(project::starts_variable) == nullptr)
        project::watch_program(arguments[1], words);
      project::note_start(arguments[1], words);
      return EXIT_SUCCESS;
    }
    std::fputs("This program is a part of `lifeguard test`.\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lifeguard: %s\n", error.what());
  }
  return EXIT_FAILURE;
}
