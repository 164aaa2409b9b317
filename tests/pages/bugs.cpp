// Small faulty programs for the viewer to show. The macro PROGRAM chooses one.
#include <pthread.h>

#include <atomic>
#include <cassert>
#include <cstdio>

// Source text, output and messages must stay text: </script><img src=x onerror=alert(1)>
constexpr const char* markup = "</script><!--<img src=x onerror=alert(1)>";

void run_together(void (*first)(), void (*second)()) {
  pthread_t other;
  const auto call = [](void* function) -> void* {
    reinterpret_cast<void (*)()>(function)();
    return nullptr;
  };
  pthread_create(&other, nullptr, call, reinterpret_cast<void*>(second));
  first();
  pthread_join(other, nullptr);
}

std::atomic<int> slots[2];
std::atomic<bool> ready;

void stale_read() {
  std::puts(markup);
  run_together(
      [] {
        slots[1].store(7, std::memory_order_relaxed);
        slots[1].store(42, std::memory_order_relaxed);
        ready.store(true, std::memory_order_relaxed);
      },
      [] {
        if (!ready.load(std::memory_order_relaxed)) return;
        const int seen = slots[1].load(std::memory_order_relaxed);
        assert(seen != 7 && "<img src=x>");
      });
}

pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t right = PTHREAD_MUTEX_INITIALIZER;

void take_both(pthread_mutex_t& first, pthread_mutex_t& second) {
  pthread_mutex_lock(&first);
  pthread_mutex_lock(&second);
  pthread_mutex_unlock(&second);
  pthread_mutex_unlock(&first);
}

void deadlock() {
  run_together([] { take_both(left, right); }, [] { take_both(right, left); });
}

int main() { PROGRAM(); }
