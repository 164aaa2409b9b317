// Repeats one scenario on real threads. A fifth argument says how many times.
#include "models/exhibits/exhibit.hpp"
#include "tsan/rounds.hpp"

int main(int argc, char** argv) {
  const lifeguard::exhibits::Request request = lifeguard::exhibits::parse_request(argc, argv);
  lifeguard::tsan::run_rounds(request.scenario, request.workload,
                              argc > 5 ? std::stoi(argv[5]) : 1);
}
