#include "checker/launch/search_series.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "checker/driver/job_json.hpp"
#include "checker/driver/job_server.hpp"
#include "checker/launch/libcxx.hpp"
#include "tools/report/json.hpp"

namespace lifeguard::checker {
namespace {

constexpr char next_job = 'j';
constexpr char no_more_jobs = 0;

// With both ends open here, no call waits for the program to start or fails because it has ended.
int make_fifo(const std::filesystem::path& path) {
  mkfifo(path.c_str(), S_IRUSR | S_IWUSR);
  return open(path.c_str(), O_RDWR | O_CLOEXEC);
}

bool send_byte(int fifo, char byte) { return write(fifo, &byte, 1) == 1; }

}  // namespace

SearchSeries::SearchSeries(std::filesystem::path executable, support::Limits limits)
    : executable_(std::move(executable)),
      limits_(limits),
      requests_(make_fifo(folder_.path() / job_server::requests)),
      replies_(make_fifo(folder_.path() / job_server::replies)) {
  support::Command command = search_command(executable_, folder_.path() / "job.json", limits_);
  command.environment[job_server::variable] = folder_.path();
  supervisor_ = std::thread([this, command] {
    try {
      support::run_process(command);
    } catch (const std::exception&) {
      // The next search starts the program itself, and meets the same error.
    }
    send_byte(replies_, no_more_jobs);
  });
}

SearchSeries::~SearchSeries() {
  send_byte(requests_, no_more_jobs);
  supervisor_.join();
  close(requests_);
  close(replies_);
}

report::Result SearchSeries::search(Job job, const std::vector<std::string>& arguments) {
  const std::lock_guard lock(one_at_a_time_);
  job.result_path = folder_.path() / "result.json";
  // The server may have been ended for lying idle. If it was the job, this says what went wrong.
  if (!is_served(job, arguments)) return checker::search(executable_, job, arguments, limits_);
  report::Result result = report::from_json(support::read_file(job.result_path));
  account_for_libcxx(executable_, result);
  return result;
}

bool SearchSeries::is_served(const Job& job, const std::vector<std::string>& arguments) {
  if (!is_serving_) return false;
  std::string words = executable_.string() + '\0';
  for (const std::string& argument : arguments) words += argument + '\0';
  support::write_file(folder_.path() / job_server::arguments, words);
  support::write_file(folder_.path() / "job.json", to_json(job));
  std::filesystem::remove(job.result_path);
  char reply = no_more_jobs;
  is_serving_ = send_byte(requests_, next_job) &&
                TEMP_FAILURE_RETRY(read(replies_, &reply, 1)) == 1 && reply == next_job;
  return is_serving_ && std::filesystem::exists(job.result_path);
}

}  // namespace lifeguard::checker
