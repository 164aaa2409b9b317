// expect: verified
#include <ostream>

int main() {
  std::ostream nowhere(nullptr);
  nowhere.rdbuf(nullptr);
  return nowhere.bad() ? 0 : 1;
}
