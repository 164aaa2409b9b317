// A test of the gate itself. It breaks our queues or one of our pools in every small way, and
// expects the scenarios to notice. equivalent.txt lists the changes that break nothing. It also
// counts how often the suspects of the failure name the change.
//
//   mutation_run queues|simple-pool|thread-pool [REGEX]    REGEX: only the mutants that match
//   mutation_run quick     all three, without the equivalent mutants; then the naive exhibits. The
//                          suspects must meet their targets over all of them
//   mutation_run record    the same, and it rewrites catchers.txt, which only saves time
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <regex>

#include "checker/launch/cache.hpp"
#include "checker/launch/launch.hpp"
#include "tests/explain/tally.hpp"
#include "tests/mutation/exhibits.hpp"
#include "tests/mutation/mutate.hpp"
#include "tests/mutation/subjects.hpp"
#include "tools/gate/check_pool.hpp"
#include "tools/report/wording.hpp"

namespace lifeguard::mutation {
namespace {

namespace fs = std::filesystem;
using testing::source_path;

struct Subject {
  const char* files;  // A pattern for the paths of the headers to mutate.
  std::vector<Proof> proofs;
  const char* header = nullptr;  // With the class, for the contract.
  const char* pool = nullptr;
};

// A program's table of scenarios has a line for each: {"name", function},
std::vector<Proof> scenarios_in(std::initializer_list<const char*> sources) {
  const std::regex entry(R"re(^ +\{"([\w-]+)", )re");
  std::vector<Proof> proofs;
  for (const char* source : sources) {
    for (const std::string& line : lines_of(source)) {
      if (std::smatch match; std::regex_search(line, match, entry))
        proofs.push_back({source, false, {match.str(1)}});
    }
  }
  return proofs;
}

std::map<std::string, Subject> all_subjects() {
  return {
      {"queues",
       {"queues/include/",
        scenarios_in({"tests/mutation/queue_scenarios.cpp", "tests/mutation/queue_corners.cpp"})}},
      {"simple-pool",
       {"/simple_", scenarios_in({"models/simple_pool/scenarios.cpp"}), "simple_pool.hpp",
        "SimplePool"}},
      {"thread-pool", {thread_pool_headers, thread_pool_proofs(), "thread_pool.hpp", "ThreadPool"}},
  };
}

// Nearly every mutant falls to the first; only the survivors cost the second.
constexpr std::array<std::uint64_t, 2> execution_budgets{200, 5000};

struct Detector {
  std::string name;
  std::function<report::Result(const checker::Job&)> search;
};

// The detector to try first, by a mutant's description.
using Catchers = std::map<std::string, std::string>;
constexpr const char* catchers_file = "tests/mutation/catchers.txt";
constexpr std::string_view arrow = "  <- ";

Catchers read_catchers() {
  Catchers catchers;
  for (const std::string& line : lines_of(catchers_file)) {
    if (const auto at = line.rfind(arrow); at != std::string::npos)
      catchers[line.substr(0, at)] = line.substr(at + arrow.size());
  }
  return catchers;
}

void write_catchers(const Catchers& catchers) {
  std::string text = "A scenario that catches each mutant. `mutation_run record` writes this.\n\n";
  for (const auto& [mutant, detector] : catchers)
    text += fmt::format("{}{}{}\n", mutant, arrow, detector);
  support::write_file(source_path(catchers_file), text);
}

// An explanation reads the source, and must not see the switches. So the debug information names a
// copy of each header, in which only the mutant that is on is written out.
class Headers {
 public:
  Headers(const Subject& subject, const fs::path& folder) : shown_(folder / "shown") {
    copy_headers(subject.files, folder, [&](const std::string& name, const std::string& text) {
      support::write_file(shown_ / name, originals_[name] = text);
      return fmt::format("#include \"tests/mutation/switch.hpp\"\n#line 1 \"{}\"\n{}",
                         (shown_ / name).string(), mutate(name, text, mutants));
    });
  }

  std::vector<Mutant> mutants;

  void show(const Mutant& mutant) const {
    for (const auto& [name, text] : originals_)
      support::write_file(shown_ / name,
                          name == mutant.file_name ? with_mutant(text, mutant) : text);
  }

 private:
  fs::path shown_;
  std::map<std::string, std::string> originals_;
};

std::vector<Detector> detectors_for(const Subject& subject, const fs::path& folder) {
  const std::vector<std::string> flags{"-I" + folder.string(), "-I" + source_path("").string()};
  std::vector<Detector> detectors;
  detectors.reserve(subject.proofs.size());
  for (const Proof& proof : subject.proofs) {
    detectors.push_back(
        {fmt::format("{}{}", fmt::join(proof.arguments, " "), proof.portable ? ", portable" : ""),
         [program = fs::path(), folder, &proof](const checker::Job& job) mutable {
           if (program.empty()) program = compile(proof, folder);
           return checker::search(program, job, proof.arguments);
         }});
  }
  if (subject.pool == nullptr) return detectors;
  detectors.push_back({"the contract", [&subject, folder, flags](const checker::Job& job) {
                         return gate::check_pool({.files = {folder / "lifeguard" / subject.header},
                                                  .flags = flags,
                                                  .pool = subject.pool,
                                                  .promises = gate::promise_names(),
                                                  .skipped = {"programs"},
                                                  .job = job});
                       }});
  return detectors;
}

// Returns the result with which a detector caught the mutant, if one did. Neighbouring mutants tend
// to fall to the same detector, so that one moves to the front.
std::optional<report::Result> catch_mutant(int number, std::vector<Detector>& detectors,
                                           const std::string& catcher) {
  setenv("MUTANT", std::to_string(number).c_str(), 1);
  const auto catches = [&](auto detector, std::uint64_t executions) {
    checker::Job job;
    job.executions = executions;
    report::Result result = detector->search(job);
    result.name = detector->name;
    if (result.failure) std::rotate(detectors.begin(), detector, detector + 1);
    return result.failure ? std::optional(result) : std::nullopt;
  };
  const auto known = std::ranges::find(detectors, catcher, &Detector::name);
  for (const std::uint64_t executions : execution_budgets) {
    if (auto result = known != detectors.end() ? catches(known, executions) : std::nullopt)
      return result;
  }
  for (const std::uint64_t executions : execution_budgets) {
    for (auto detector = detectors.begin(); detector != detectors.end(); ++detector) {
      if (auto result = catches(detector, executions)) return result;
    }
  }
  return {};
}

std::string describe(const report::Result& caught) {
  return fmt::format("{} in {}", caught.failure->kind, caught.name);
}

std::string judge_suspects(const report::Failure& failure, const Mutant& mutant,
                           testing::SuspectTally& tally) {
  const int rank = tally.add(failure, [&](const report::Suspect& suspect) {
    return fs::path(suspect.file).filename() == mutant.file_name &&
           suspect.line >= mutant.first_at_fault && suspect.line <= mutant.last_at_fault;
  });
  std::string text = rank == 0 ? ", not a suspect" : fmt::format(", suspect {}", rank);
  for (const report::Suspect& suspect : failure.suspects) {
    if (rank != 1)
      text += fmt::format("\n{:13}{}: {}", "",
                          report::short_location({suspect.file, suspect.line, ""}), suspect.why);
  }
  return text;
}

struct Run {
  std::regex only{""};
  bool is_quick = false;
  Catchers known = read_catchers();
  Catchers found{};
  testing::SuspectTally tally{};
};

bool catches_all(const std::string& name, const Subject& subject, Run& run) {
  // In one place, so that a second run finds its programs compiled.
  const fs::path folder = checker::cache_directory() / "mutants" / name;
  const Headers headers(subject, folder);
  std::vector<Detector> detectors = detectors_for(subject, folder);
  if (const auto alarm = run.is_quick ? std::nullopt : catch_mutant(-1, detectors, "")) {
    fmt::print("The code fails with no mutant on: {}\n", describe(*alarm));
    return false;
  }
  const std::vector<std::string> equivalent = lines_of("tests/mutation/equivalent.txt");
  std::map<std::string, int> counts;
  for (int number = 0; number < std::ssize(headers.mutants); ++number) {
    const Mutant& mutant = headers.mutants[number];
    const bool listed = std::ranges::count(equivalent, mutant.description) > 0;
    if (!std::regex_search(mutant.description, run.only) || (listed && run.is_quick)) continue;
    headers.show(mutant);
    const auto caught = catch_mutant(number, detectors, run.known[mutant.description]);
    const char* fate =
        !caught ? (listed ? "equivalent" : "MISSED") : (listed ? "WRONGLY LISTED" : "caught");
    ++counts[fate];
    fmt::print("{:<10} {}", fate, mutant.description);
    if (caught) {
      if (!caught->trace || caught->trace->steps.empty()) ++counts["WITHOUT A SCHEDULE"];
      run.found[mutant.description] = caught->name;
      fmt::print("{}{}{}", arrow, describe(*caught),
                 judge_suspects(*caught->failure, mutant, run.tally));
    }
    fmt::print("\n");
    std::fflush(stdout);
  }
  for (const auto& [fate, count] : counts) fmt::print("{} {}\n", count, fate);
  return !counts.empty() && counts.size() == counts.count("caught") + counts.count("equivalent");
}

}  // namespace
}  // namespace lifeguard::mutation

int main(int argc, char** argv) {
  using namespace lifeguard::mutation;
  const auto subjects = all_subjects();
  const std::string word = argc > 1 ? argv[1] : "";
  Run run{.only = std::regex(argc > 2 ? argv[2] : ""),
          .is_quick = word == "quick" || word == "record"};
  if (!run.is_quick && !subjects.contains(word)) {
    fmt::print(stderr, "usage: mutation_run queues|simple-pool|thread-pool|quick|record [REGEX]\n");
    return 2;
  }
  bool passes = true;
  for (const auto& [name, subject] : subjects) {
    if (!run.is_quick && name != word) continue;
    passes &= catches_all(name, subject, run);
    fmt::print("{}\n", run.tally.summary());
  }
  if (!run.is_quick) return passes ? 0 : 1;
  passes &= judge_exhibits(run.tally);
  fmt::print("{}\n", run.tally.summary());
  if (word == "record") write_catchers(run.found);
  return passes && run.tally.meets_targets() ? 0 : 1;
}
