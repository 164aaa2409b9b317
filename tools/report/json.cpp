#include "tools/report/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "tools/report/json_fields.hpp"
#include "tools/report/verdict.hpp"

template <>
struct nlohmann::adl_serializer<lifeguard::report::Verdict> {
  static void to_json(json& text, lifeguard::report::Verdict verdict) { text = name(verdict); }
  static void from_json(const json& text, lifeguard::report::Verdict& verdict) {
    const auto known = lifeguard::report::verdict_named(text.get<std::string>());
    if (!known) throw std::runtime_error("unknown verdict " + text.dump());
    verdict = *known;
  }
};

namespace lifeguard::report {

NLOHMANN_JSON_SERIALIZE_ENUM(Waiver, {{Waiver::none, "none"},
                                      {Waiver::skipped, "skipped"},
                                      {Waiver::not_offered, "not-offered"},
                                      {Waiver::not_run, "not-run"}})

void fields(auto& field, SourceLine& source) {
  field("file", source.file);
  field("line", source.line);
  field("function", source.function);
}

void fields(auto& field, Step& step) {
  field("thread", step.thread);
  field("action", step.action);
  field("object", step.object);
  field("member_of", step.member_of);
  field("value", step.value);
  field("text", step.text);
  field("order", step.order);
  field("call", step.call);
  field("remark", step.remark);
  field("source", step.source);
  field("reads_from", step.reads_from);
  field("stale", step.stale);
  field("preempts", step.preempts);
  field("blocked", step.blocked);
  field("essential", step.essential);
  field("fatal", step.fatal);
}

void fields(auto& field, Wait& wait) {
  field("thread", wait.thread);
  field("action", wait.action);
  field("object", wait.object);
  field("holder", wait.holder);
  field("early_notification", wait.early_notification);
  field("source", wait.source);
  field("other_holders", wait.other_holders);
}

void fields(auto& field, Trace& trace) {
  field("threads", trace.threads);
  field("steps", trace.steps);
  field("waits", trace.waits);
  field("sources", trace.sources);
  field("output", trace.output);
  field("preemptions", trace.preemptions);
}

void fields(auto& field, Suspect& suspect) {
  field("file", suspect.file);
  field("line", suspect.line);
  field("why", suspect.why);
  field("step", suspect.step);
}

void fields(auto& field, OrderChange& change) {
  field("source", change.source);
  field("operation", change.operation);
  field("from", change.from);
  field("to", change.to);
}

void fields(auto& field, OrderAdvice& advice) {
  field("changes", advice.changes);
  field("verified", advice.verified);
  field("executions", advice.executions);
}

void fields(auto& field, Failure& failure) {
  field("kind", failure.kind);
  field("message", failure.message);
  field("library", failure.library);
  field("execution", failure.execution);
  field("confirmed_by", failure.confirmed_by);
  field("program", failure.program);
  field("suspects", failure.suspects);
  field("cause", failure.cause);
  field("scenario", failure.scenario);
  field("contrast", failure.contrast);
  field("cure", failure.cure);
}

void fields(auto& field, Finding& finding) {
  fields(field, finding.failure);
  field("replay", finding.replay);
  field("trace", finding.trace);
}

// The list begins with the first finding, which only a stored report spells out a second time.
void findings_field(FieldWriter& field, const Result& result) {
  std::vector<Finding> findings = result.further_findings;
  if (result.failure) findings.emplace(findings.begin());
  field("findings", findings);
}

void findings_field(FieldReader& field, Result& result) {
  std::vector<Finding>& findings = result.further_findings;
  field("findings", findings);
  if (!findings.empty()) findings.erase(findings.begin());
}

void fields(auto& field, StateGraph::Move& move) {
  field("thread", move.thread);
  field("target", move.target);
  field("steps", move.steps);
}

void fields(auto& field, StateGraph::State& state) {
  field("moves", state.moves);
  field("failure", state.failure);
  field("waits", state.waits);
}

void fields(auto& field, StateGraph& graph) {
  field("threads", graph.threads);
  field("states", graph.states);
  field("sources", graph.sources);
}

void fields(auto& field, Result& result) {
  field("name", result.name);
  field("description", result.description);
  field("detected", result.detected);
  field("waiver", result.waiver);
  field("policy", result.policy);
  field("covered", result.covered);
  field("verdict", result.verdict);
  field("reason", result.reason);
  field("executions", result.executions);
  field("states", result.states);
  field("search_seconds", result.search_seconds);
  field("seed", result.seed);
  field("spurious", result.spurious);
  field("faults", result.faults);
  field("horizon_seconds", result.horizon_seconds);
  field("fair_clock", result.fair_clock);
  field("memory_model", result.memory_model);
  field("shard", result.shard);
  field("shards", result.shards);
  field("shard_complete", result.shard_complete);
  field("shares_scenarios", result.shares_scenarios);
  field("interrupted", result.interrupted);
  field("out_of_budget", result.out_of_budget);
  field("over_limit", result.over_limit);
  field("fingerprint", result.fingerprint);
  field("failure", result.failure);
  field("replay", result.replay);
  field("trace", result.trace);
  findings_field(field, result);
  field("suppressed", result.suppressed);
  field("coverage", result.coverage);
  field("weaker_orders", result.weaker_orders);
  field("outcomes", result.outcomes);
  field("graph", result.graph);
  field("scenarios", result.scenarios);
}

namespace {

// With the first finding in the list, a reader needs only the list.
void complete(nlohmann::json& report) {
  report["schema"] = json_schema;
  if (report.contains("failure")) {
    nlohmann::json& first = report["findings"][0] = report["failure"];
    for (const char* key : {"replay", "trace"}) {
      if (report.contains(key)) first[key] = report[key];
    }
  }
  for (auto& scenario : report["scenarios"]) complete(scenario);
}

// Renderers index by these numbers.
void check_references(const Trace& trace) {
  const auto check = [](std::optional<int> index, const auto& list) {
    if (index && (*index < 0 || *index >= std::ssize(list))) {
      throw std::runtime_error("its trace refers to a thread or step that it does not list");
    }
  };
  for (const Step& step : trace.steps) {
    check(step.thread, trace.threads);
    check(step.reads_from, trace.steps);
  }
  for (const Wait& wait : trace.waits) {
    check(wait.thread, trace.threads);
    check(wait.holder, trace.threads);
    for (const int holder : wait.other_holders) check(holder, trace.threads);
    check(wait.early_notification, trace.steps);
  }
}

void check_references(const Result& result) {
  for (const Result& scenario : result.scenarios) check_references(scenario);
  if (result.trace) check_references(*result.trace);
  for (const Finding& finding : result.further_findings) {
    if (finding.trace) check_references(*finding.trace);
  }
}

}  // namespace

std::string to_json(const Result& result) {
  nlohmann::json report = result;
  complete(report);
  return dump(report);
}

std::string to_message(const Result& result) {
  nlohmann::json message = result;
  message["schema"] = json_schema;
  return message.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Result from_json(std::string_view text) try {
  const auto report = nlohmann::json::parse(text);
  if (!report.contains("schema") || !report.contains("verdict")) {
    throw std::runtime_error("it has no schema or no verdict");
  }
  if (const int schema = report["schema"]; schema > json_schema) {
    throw std::runtime_error(fmt::format("schema {} needs a newer Lifeguard", schema));
  }
  auto result = report.get<Result>();
  check_references(result);
  return result;
} catch (const nlohmann::json::exception& error) {
  throw std::runtime_error(error.what());
}

}  // namespace lifeguard::report
