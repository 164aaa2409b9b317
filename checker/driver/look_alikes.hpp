// Tells junk from a program's own data that looks like it. See machine/junk.hpp.
#pragma once

#include "checker/driver/session.hpp"

namespace lifeguard::checker {

// If the failure is only a look-alike, lets its place in the code through in the session's later
// searches, and answers true. A use of real junk is shrunk here, if `shrinks`.
bool dismiss_look_alike(Session& session, report::Result& failed, bool shrinks);

}  // namespace lifeguard::checker
