#include "checker/driver/job_server.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "checker/driver/child.hpp"
#include "checker/hooks/program.hpp"

namespace lifeguard::checker {
namespace {

void take_arguments_from(int file) {
  // The program may use them for as long as it runs.
  static auto& text = *new std::string(contents_of(file, SIZE_MAX));
  static auto& arguments = *new std::vector<char*>;
  close(file);
  for (std::size_t at = 0; at < text.size(); at = text.find('\0', at) + 1)
    arguments.push_back(&text[at]);
  arguments.push_back(nullptr);
  set_program_arguments(static_cast<int>(arguments.size()) - 1, arguments.data());
}

}  // namespace

void serve_jobs(const char* folder) {
  const auto opened = [folder](const char* name, int mode) {
    return open((std::string(folder) + '/' + name).c_str(), mode);
  };
  const int requests = opened(job_server::requests, O_RDONLY);
  const int replies = opened(job_server::replies, O_WRONLY);
  for (char request = 0; read(requests, &request, 1) == 1 && request != 0;) {
    const pid_t job = fork();
    if (job == 0) {
      close(requests);
      close(replies);
      return take_arguments_from(opened(job_server::arguments, O_RDONLY));
    }
    if (job < 0 || waitpid(job, nullptr, 0) != job || write(replies, &request, 1) != 1) break;
  }
  _exit(0);
}

}  // namespace lifeguard::checker
