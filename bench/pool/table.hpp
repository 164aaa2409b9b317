// Prints the results as a Markdown table: a row for each workload and size, a column for each pool.
#pragma once

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace lifeguard::bench {

class TableReporter : public benchmark::BenchmarkReporter {
 public:
  explicit TableReporter(std::string subject) : subject_(std::move(subject)) {}

  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration || !run.counters.contains("task")) continue;
      const std::string& name = run.run_name.function_name;
      const std::size_t slash = name.rfind('/');
      const std::string pool = name.substr(slash + 1);
      rows_[name.substr(0, slash)][pool].push_back(run.counters.at("task"));
      pools_.insert(pool);
    }
  }

  void Finalize() override {
    pools_.erase(subject_);
    fmt::print("| Work/workers | {} |", subject_);
    for (const std::string& pool : pools_) fmt::print(" {} |", pool);
    fmt::print(" Best peer ÷ {} |\n|---|", subject_);
    for (std::size_t column = 0; column < pools_.size() + 2; ++column) fmt::print("--:|");
    fmt::print("\n");
    for (auto& [work, row] : rows_) print_row(work, row);
  }

 private:
  using Row = std::map<std::string, std::vector<double>>;

  static double median(std::vector<double>& times) {
    if (times.empty()) return std::numeric_limits<double>::infinity();
    std::ranges::sort(times);
    return times[times.size() / 2];
  }

  static std::string cell(std::vector<double>& times) {
    if (times.empty()) return "";
    const double seconds = median(times);
    if (seconds < 0.9995e-6) return fmt::format("{:.3g} ns", seconds * 1e9);
    if (seconds < 0.9995e-3) return fmt::format("{:.3g} µs", seconds * 1e6);
    return fmt::format("{:.3g} ms", seconds * 1e3);
  }

  void print_row(const std::string& work, Row& row) const {
    fmt::print("| {} | {} |", work, cell(row[subject_]));
    double best = std::numeric_limits<double>::infinity();
    for (const std::string& pool : pools_) {
      fmt::print(" {} |", cell(row[pool]));
      best = std::min(best, median(row[pool]));
    }
    const double ratio = best / median(row[subject_]);
    fmt::print(" {} |\n", std::isnormal(ratio) ? fmt::format("{:.2f}", ratio) : "");
  }

  std::string subject_;
  std::set<std::string> pools_;
  std::map<std::string, Row> rows_;
};

}  // namespace lifeguard::bench
