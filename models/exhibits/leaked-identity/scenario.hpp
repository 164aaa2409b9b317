#pragma once

#include "models/exhibits/props.hpp"
#include "pool/naive/leaked_identity.hpp"
#include "pool/textbook/request_pool.hpp"

namespace lifeguard::exhibits::leaked_identity {

template <class Pool>
void scenario(Workload load) {
  Pool pool(load.workers);
  for (int user = 1; user <= load.tasks; ++user) {
    pool.post([user] {
      if (textbook::current_user != textbook::anonymous) {
        oracle::fail("leaked-identity", "a new request began signed in as user %d",
                     textbook::current_user);
      }
      oracle::note("sign in as user %d", user);
      textbook::current_user = user;
    });
  }
}

inline Exhibit exhibit("leaked-identity", scenario<naive::LeakedIdentityPool>,
                       scenario<textbook::RequestPool>);

}  // namespace lifeguard::exhibits::leaked_identity
