// Faulty programs whose schedules need good names; the argument chooses one.
#include <coroutine>
#include <memory>
#include <string_view>
#include <thread>

struct Job {
  struct promise_type {
    int result = 0;
    Job get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    static std::suspend_always initial_suspend() { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    void return_value(int value) { result = value; }
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

Job answer() { co_return 42; }

int race_on_promise() {
  const Job job = answer();
  std::thread resumer([&] { job.handle.resume(); });
  const int seen = job.handle.promise().result;
  resumer.join();
  job.handle.destroy();
  return seen == 1 ? 1 : 0;
}

int total;
void prepare() { ++total; }
void carry_on() { --total; }

void race_in_first_call() {
  const auto body = [] {
    prepare();
    carry_on();
  };
  std::thread left(body);
  std::thread right(body);
  left.join();
  right.join();
}

void race_beside_the_counts() {
  const auto hits = std::make_shared<int>(0);
  std::thread visitor([hits] { ++*hits; });
  ++*hits;
  visitor.join();
}

int settings(bool is_first);

int logger(bool is_first) {
  static const int level = is_first ? settings(false) : 0;
  return level;
}

int settings(bool is_first) {
  static const int value = is_first ? logger(false) : 0;
  return value;
}

int initialise_each_other() {
  std::thread other(logger, true);
  settings(true);
  other.join();
  return 0;
}

int main(int count, char** arguments) {
  if (arguments[count - 1] == std::string_view("statics")) return initialise_each_other();
  if (arguments[count - 1] == std::string_view("coroutine")) return race_on_promise();
  arguments[count - 1] == std::string_view("shared") ? race_beside_the_counts()
                                                     : race_in_first_call();
}
