#include "checker/driver/job_json.hpp"

#include "tools/report/json_fields.hpp"

namespace lifeguard::checker {

void fields(auto& field, Reductions& reductions) {
  for (const auto& [name, is_on] : reduction_switches) field(name, reductions.*is_on);
}

void fields(auto& field, OutputPatterns& output) {
  field("pass", output.pass);
  field("fail", output.fail);
  field("skip", output.skip);
  field("is_inverted", output.is_inverted);
}

void fields(auto& field, Job& job) {
  field("result_path", job.result_path);
  field("strategy", job.strategy);
  field("budget_seconds", job.budget_seconds);
  field("executions", job.executions);
  field("samples_prefixes", job.samples_prefixes);
  field("stops_at_first_end", job.stops_at_first_end);
  field("seed", job.seed);
  field("jobs", job.jobs);
  field("shard", job.shard);
  field("shards", job.shards);
  field("spurious", job.spurious);
  field("faults", job.faults);
  field("horizon_seconds", job.horizon_seconds);
  field("fair_clock", job.fair_clock);
  field("limits_delays", job.limits_delays);
  field("outside_signals", job.outside_signals);
  field("exit_status", job.exit_status);
  field("leaks", job.leaks);
  field("ignore_races", job.ignore_races);
  field("memory_model", job.memory_model);
  field("most_steps", job.most_steps);
  field("suppressions", job.suppressions);
  field("reads_annotations", job.reads_annotations);
  field("all_findings", job.all_findings);
  field("further_steps", job.further_steps);
  field("coverage", job.coverage);
  field("weakens_orders", job.weakens_orders);
  field("debugs", job.debugs);
  field("reductions", job.reductions);
  field("memory_megabytes", job.memory_megabytes);
  field("replay", job.replay);
  field("schedule", job.schedule);
  field("schedules", job.schedules);
  field("output", job.output);
  field("keep_going", job.keep_going);
  field("passed_over", job.passed_over);
  field("explain", job.explain);
  field("progress", job.progress);
}

std::string to_json(const Job& job) { return report::dump(job); }

Job job_from_json(std::string_view text) { return nlohmann::json::parse(text).get<Job>(); }

}  // namespace lifeguard::checker
