// The scenario `programs`: samples client programs of many sizes, and proves every small one, in
// order of size.
#pragma once

#include <memory>

#include "tools/gate/searches.hpp"

namespace lifeguard::gate {

class Generator {
 public:
  Generator(const Contract& contract, const contract::Lapses& lapses,
            const contract::Lapses& excused, const PoolCheck& check);
  ~Generator();

  // Looks for bugs alone, before time goes into any proof. True if it found one.
  bool sample(const Budget& budget);

  // Fills in the search's result. `expects_proof` says whether the named scenarios were proved, and
  // so how the time is best spent.
  void finish(Search& search, const Budget& budget, bool expects_proof);

 private:
  class Explorer;
  std::unique_ptr<Explorer> explorer_;
};

}  // namespace lifeguard::gate
