// A test of the gate itself. It breaks our queues or one of our pools in every small way, and
// expects the scenarios to notice. equivalent.txt lists the changes that break nothing. It also
// counts how often the suspects of the failure name the change.
//
//   mutation_run queues|simple-pool|thread-pool [REGEX]    REGEX: only the mutants that match
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <regex>

#include "checker/launch/launch.hpp"
#include "tests/explain/tally.hpp"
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

using Detector = std::function<report::Result(const checker::Job&)>;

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
    detectors.emplace_back([program = compile(proof, folder), &proof](const checker::Job& job) {
      report::Result result = checker::search(program, job, proof.arguments);
      result.name = proof.arguments.front();
      return result;
    });
  }
  if (subject.pool == nullptr) return detectors;
  detectors.emplace_back([&subject, folder, flags](const checker::Job& job) {
    report::Result result = gate::check_pool({.files = {folder / "lifeguard" / subject.header},
                                              .flags = flags,
                                              .pool = subject.pool,
                                              .promises = gate::promise_names(),
                                              .skipped = {"programs"},
                                              .job = job});
    result.name = "the contract";
    return result;
  });
  return detectors;
}

// Returns the result with which a detector caught the mutant, if one did. Neighbouring mutants tend
// to fall to the same detector, so that one moves to the front.
std::optional<report::Result> catch_mutant(int number, std::vector<Detector>& detectors) {
  setenv("MUTANT", std::to_string(number).c_str(), 1);
  checker::Job job;
  for (const std::uint64_t executions : execution_budgets) {
    job.executions = executions;
    for (auto detector = detectors.begin(); detector != detectors.end(); ++detector) {
      report::Result result = (*detector)(job);
      if (!result.failure) continue;
      std::rotate(detectors.begin(), detector, detector + 1);
      return result;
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

int run(const Subject& subject, const std::regex& only) {
  const support::TemporaryDirectory folder;
  const Headers headers(subject, folder.path());
  std::vector<Detector> detectors = detectors_for(subject, folder.path());
  if (const auto alarm = catch_mutant(-1, detectors)) {
    fmt::print("The code fails with no mutant on: {}\n", describe(*alarm));
    return 1;
  }
  const std::vector<std::string> equivalent = lines_of("tests/mutation/equivalent.txt");
  std::map<std::string, int> counts;
  testing::SuspectTally tally;
  for (int number = 0; number < std::ssize(headers.mutants); ++number) {
    const Mutant& mutant = headers.mutants[number];
    if (!std::regex_search(mutant.description, only)) continue;
    headers.show(mutant);
    const auto caught = catch_mutant(number, detectors);
    const bool listed = std::ranges::count(equivalent, mutant.description) > 0;
    const char* fate =
        !caught ? (listed ? "equivalent" : "MISSED") : (listed ? "WRONGLY LISTED" : "caught");
    ++counts[fate];
    fmt::print("{:<10} {}{}\n", fate, mutant.description,
               caught
                   ? "  <- " + describe(*caught) + judge_suspects(*caught->failure, mutant, tally)
                   : "");
    std::fflush(stdout);
  }
  for (const auto& [fate, count] : counts) fmt::print("{} {}\n", count, fate);
  fmt::print("{}\n", tally.summary());
  return counts.empty() || counts.contains("MISSED") || counts.contains("WRONGLY LISTED") ? 1 : 0;
}

}  // namespace
}  // namespace lifeguard::mutation

int main(int argc, char** argv) {
  const auto subjects = lifeguard::mutation::all_subjects();
  if (argc < 2 || !subjects.contains(argv[1])) {
    fmt::print(stderr, "usage: mutation_run queues|simple-pool|thread-pool [REGEX]\n");
    return 2;
  }
  return lifeguard::mutation::run(subjects.at(argv[1]), std::regex(argc > 2 ? argv[2] : ""));
}
