#include "logging_pool.hpp"

int main() {
  LoggingPool pool(2);
  const int pixels = pool.submit([] { return 64 * 64; }).get();
  return pixels == 4096 ? 0 : 1;
}
