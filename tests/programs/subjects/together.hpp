// Shorthand for the C++ subjects.
#pragma once

#include <array>
#include <thread>

// Runs each on a new thread, and waits for all.
template <class... Bodies>
void together(Bodies... bodies) {
  std::array threads{std::thread(bodies)...};
  for (std::thread& thread : threads) thread.join();
}

template <class Body>
void twice(Body body) {
  together(body, body);
}
