// Searches one model fully with stock Relacy and prints Relacy's verdict. None of Lifeguard's own
// checker is linked in, which makes this an independent check of it.
//
//   lifeguard_relacy_models duplicate-take naive
#include <array>
#include <iostream>
#include <string_view>

#include "models/relacy/duplicate_take.hpp"
#include "models/relacy/nested_wait.hpp"
#include "models/relacy/silent_shrinkage.hpp"

namespace lifeguard::relacy {
namespace {

template <class Test>
rl::test_result_e search() {
  std::ostream discard(nullptr);
  rl::test_params params;
  params.search_type = rl::sched_full;
  params.progress_stream = &discard;
  params.output_stream = &std::cerr;
  rl::simulate<Test>(params);
  return params.test_result;
}

struct Model {
  std::string_view exhibit;
  std::string_view variant;
  rl::test_result_e (*search)();
};

constexpr std::array models{
    Model{"duplicate-take", "naive", search<DuplicateTake<StoreHead>>},
    Model{"duplicate-take", "fixed", search<DuplicateTake<CompareAndSwapHead>>},
    Model{"silent-shrinkage", "naive", search<SilentShrinkage<CatchOutsideLoop>>},
    Model{"silent-shrinkage", "fixed", search<SilentShrinkage<CatchInsideLoop>>},
    Model{"nested-wait", "naive", search<NestedWait<Block>>},
    Model{"nested-wait", "fixed", search<NestedWait<RunIfUnstarted>>},
};

}  // namespace
}  // namespace lifeguard::relacy

int main(int argc, char** argv) {
  for (const auto& model : lifeguard::relacy::models) {
    if (argc == 3 && model.exhibit == argv[1] && model.variant == argv[2]) {
      std::cout << rl::test_result_str(model.search()) << '\n';
      return 0;
    }
  }
  std::cerr << "usage: " << argv[0] << " duplicate-take|silent-shrinkage|nested-wait naive|fixed\n";
  return 2;
}
