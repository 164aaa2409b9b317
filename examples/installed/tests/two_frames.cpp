// A model test is an ordinary program. Lifeguard runs it under every schedule.
#include <array>
#include <cassert>
#include <farm/render_pool.hpp>

int main() {
  std::array<bool, 2> rendered{};
  {
    farm::RenderPool pool(2);
    for (bool& frame : rendered) pool.addJob([&frame] { frame = true; });
  }
  assert(rendered[0] && rendered[1]);
}
