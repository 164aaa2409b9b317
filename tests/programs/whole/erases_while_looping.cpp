// expect: use-after-free
#include <cstdio>
#include <vector>

int main() {
  std::vector<int> v{1, 2, 3, 4};
  for (int x : v) {
    printf("%d\n", x);
    if (x == 2) v.erase(v.begin() + 1);
  }
}
