// Many short searches of one program, which is started once: see checker/driver/job_server.hpp.
#pragma once

#include <mutex>
#include <thread>

#include "checker/launch/launch.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::checker {

class SearchSeries {
 public:
  // The limits hold for each search.
  SearchSeries(std::filesystem::path executable, support::Limits limits);
  SearchSeries(const SearchSeries&) = delete;
  SearchSeries& operator=(const SearchSeries&) = delete;
  ~SearchSeries();

  // As checker::search(), for a job that is not sharded, debugged or asked for coverage.
  report::Result search(Job job, const std::vector<std::string>& arguments);

 private:
  bool is_served(const Job& job, const std::vector<std::string>& arguments);

  const std::filesystem::path executable_;
  const support::Limits limits_;
  const support::TemporaryDirectory folder_;
  const int requests_;
  const int replies_;
  std::mutex one_at_a_time_;
  bool is_serving_ = requests_ >= 0 && replies_ >= 0;
  std::thread supervisor_;
};

}  // namespace lifeguard::checker
