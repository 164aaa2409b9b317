#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tools/lab/experiment.hpp"
#include "tools/report/table.hpp"
#include "tools/report/terminal.hpp"

namespace lifeguard::lab {
namespace {

using TableRow = std::vector<std::string>;

std::string format_bytes(std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  return bytes < megabyte ? format_number(size / 1024) + " KB"
                          : format_number(size / megabyte) + " MB";
}

TableRow row_of(const MeasuredTrial& measured) {
  const Measurement& figures = measured.measurement;
  return {measured.trial.name + (figures.stopped_by.empty() ? "" : "*"),
          std::to_string(figures.peak_threads),
          std::to_string(figures.peak_running),
          fmt::format("{:.0f} MB", figures.peak_memory_megabytes),
          std::to_string(figures.peak_queued),
          format_seconds(figures.wait.p50, 3),
          format_seconds(figures.wait.p99, 3),
          format_seconds(figures.latency.p99, 3),
          format_number(figures.throughput, 3),
          std::to_string(figures.rejected)};
}

// The first column to the left, the rest to the right.
std::string aligned(const std::vector<TableRow>& rows) {
  std::vector<report::CellRow> table;
  for (const TableRow& row : rows) {
    report::CellRow& cells = table.emplace_back();
    for (const std::string& text : row) {
      cells.push_back(
          {.text = text,
           .alignment = cells.empty() ? report::Alignment::left : report::Alignment::right});
    }
  }
  return report::table_text(table);
}

std::string figures_table(const Experiment& experiment) {
  std::vector<TableRow> rows{
      {"", "peak", "peak", "peak", "peak", "wait", "wait", "latency", "done", "tasks"},
      {"", "threads", "running", "memory", "queue", "p50", "p99", "p99", "a second", "rejected"}};
  std::ranges::transform(experiment.trials, std::back_inserter(rows), row_of);
  return aligned(rows);
}

std::string sparkline(const MeasuredTrial& measured, int tallest) {
  constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr int columns = 50;
  const auto& samples = measured.measurement.samples;
  std::string line;
  for (int column = 0; column < columns; ++column) {
    const double time = (column + 0.5) / columns * measured.trial.workload.duration;
    const auto sample = std::ranges::lower_bound(samples, time, {}, &Sample::time);
    line += sample == samples.end() ? " " : bars[(sample->queued * 7 + tallest - 1) / tallest];
  }
  return line;
}

std::string queue_sparklines(const Experiment& experiment) {
  int tallest = 1;
  for (const auto& measured : experiment.trials) {
    tallest = std::max(tallest, measured.measurement.peak_queued);
  }
  std::vector<TableRow> rows;
  rows.reserve(experiment.trials.size());
  for (const auto& measured : experiment.trials) {
    rows.push_back({measured.trial.name, sparkline(measured, tallest)});
  }
  return fmt::format("\nQueue depth over time, from 0 to {}\n{}", tallest, aligned(rows));
}

std::string footnotes(const MeasuredTrial& measured) {
  const Measurement& figures = measured.measurement;
  std::string text;
  if (!figures.stopped_by.empty()) {
    text += fmt::format("* {} reached the cap on {} after {}, and stopped.\n", measured.trial.name,
                        figures.stopped_by, format_seconds(figures.seconds, 3));
  }
  if (const auto& predicted = figures.prediction) {
    text += fmt::format(
        "\nMean wait: {} measured, {} by Erlang C ({:+.1f}%), {} with no overhead.\n",
        format_seconds(figures.wait.mean, 3), format_seconds(predicted->erlang_c_wait, 3),
        100 * (figures.wait.mean / std::max(predicted->erlang_c_wait, 1e-9) - 1),
        format_seconds(predicted->ideal_wait, 3));
  }
  return text;
}

}  // namespace

std::string describe(const Workload& workload) {
  constexpr std::array patterns{"Steady", "Poisson", "Bursty"};
  const char* mean = workload.service_times == ServiceTimes::exponential ? " on average" : "";
  std::vector<std::string> needs;
  const auto add = [&](double amount, const std::string& need) {
    if (amount > 0) needs.push_back(need);
  };
  add(workload.cpu, fmt::format("{} of CPU{}", format_seconds(workload.cpu), mean));
  add(workload.sleep, fmt::format("{} asleep{}", format_seconds(workload.sleep), mean));
  add(workload.payload, format_bytes(workload.payload) + " from submission");
  add(workload.buffer, format_bytes(workload.buffer) + " while running");
  return fmt::format("{} arrivals at {}/s for {}. A task takes {}.",
                     patterns.at(static_cast<std::size_t>(workload.arrivals)),
                     format_number(workload.rate), format_seconds(workload.duration),
                     fmt::join(needs, ", "));
}

std::string to_text(const Experiment& experiment) {
  const auto terminal = report::Terminal::detect();
  std::string text = terminal.paint(report::Ink::bold, experiment.title) + '\n' +
                     report::paragraph(experiment.conditions, terminal.width) + '\n' +
                     figures_table(experiment);
  for (const auto& measured : experiment.trials) text += footnotes(measured);
  if (experiment.trials.front().trial.curve.empty()) text += queue_sparklines(experiment);
  if (experiment.lesson.empty()) return text;
  return text + '\n' + report::paragraph(experiment.lesson, terminal.width);
}

}  // namespace lifeguard::lab
