// The destructor's write races with the worker, although the object is const.
#include <thread>

struct Pool {
  ~Pool() {
    stop = true;
    worker.join();
  }

  bool stop = false;
  std::thread worker{[this] {
    while (!stop) std::this_thread::yield();
  }};
};

int main() { const Pool pool; }
