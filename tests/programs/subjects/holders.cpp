// Values that end, and elements that are missed, within bytes that stay allocated.
#include <algorithm>
#include <any>
#include <bitset>
#include <cassert>
#include <coroutine>
#include <cstdlib>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <memory_resource>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <variant>
#include <vector>

#include "../case.h"

static int seen;

CASE(string_is_shortened, "use-after-free") {
  std::string text(40, 'a');
  const char* letters = text.c_str();
  text = "b";
  seen = letters[20] + 1;
}

CASE(string_is_shortened_and_grows, "verified") {
  std::string text(40, 'a');
  std::string other = std::move(text);
  text = other.substr(30);
  other.erase(2, 30);
  other.swap(text);
  text.resize(12, 'b');
  assert(text == "aaaaaaaaaabb" && other == "aaaaaaaaaa");
}

CASE(variant_has_another_alternative, "use-after-free") {
  std::variant<std::pair<int, int>, char> value = std::pair(1, 2);
  const int& second = std::get<0>(value).second;
  value = 'a';
  seen = second + 1;
}

CASE(optional_is_reset, "use-after-free") {
  std::optional<int> value = 1;
  const int& held = *value;
  value.reset();
  seen = held + 1;
}

CASE(any_is_reset, "use-after-free") {
  std::any value = 1;
  const int& held = std::any_cast<int&>(value);
  value.reset();
  seen = held + 1;
}

static std::function<void()> task;

CASE(function_clears_itself, "use-after-free") {
  task = [number = seen] {
    task = nullptr;
    seen = number + 1;
  };
  task();
}

CASE(function_replaces_itself, "use-after-free") {
  task = [number = seen] {
    task = [] {};
    seen = number + 1;
  };
  task();
}

CASE(holders_are_used_again, "verified") {
  std::variant<int, std::string> value = "text";
  value = 3;
  std::optional<long> number = 1;
  number.reset();
  const std::optional<long> copy = number;
  number = std::get<int>(value);
  task = [three = *number] {
    seen = static_cast<int>(three);
    task = nullptr;
  };
  task();
  assert(seen == 3 && !copy && !task);
}

struct Base {
  virtual ~Base() { seen = *watched + 1; }
  int own = 1;
  const int* watched = &own;
};

struct Derived : Base {
  int limit = 3;
};

CASE(base_uses_a_derived_member, "use-after-free") {
  Derived object;
  object.watched = &object.limit;
}

CASE(base_uses_its_own_member, "verified") { const Derived object; }

CASE(deque_is_cleared, "use-after-free") {
  std::deque numbers{1, 2};
  const int& last = numbers.back();
  numbers.clear();
  seen = last + 1;
}

CASE(deque_keeps_what_is_not_erased, "verified") {
  std::deque<int> numbers(400, 1);
  numbers.erase(numbers.begin(), numbers.begin() + 130);
  numbers.resize(10);
  const std::deque taken = std::move(numbers);
  for (const int number : taken) seen += number;
  assert(seen == 10);
}

CASE(end_of_an_empty_list, "out-of-bounds") { seen = *std::list<int>().begin(); }
CASE(end_of_a_list, "out-of-bounds") { seen = *std::list{1, 2}.end(); }

CASE(list_holds_its_own_length, "verified") {
  for (const long number : std::list{2L, 2L}) seen += static_cast<int>(number);
}

CASE(index_outside_a_bitset, "out-of-bounds") { std::bitset<4>()[4] = true; }
CASE(index_outside_a_vector_of_bits, "out-of-bounds") { std::vector<bool>(4)[4] = true; }

struct Coroutine : std::coroutine_handle<> {
  struct promise_type {
    Coroutine get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

static int* kept;

static Coroutine lend_locals(bool copies_late) {
  for (int round = 0; round < 2; ++round) {
    int local = round;
    kept = &local;
    co_await std::suspend_always();
    seen = *kept;
  }
  if (copies_late) seen = *kept;
}

CASE(coroutine_copies_an_ended_local, "use-after-free") {
  const Coroutine lender = lend_locals(true);
  lender();
  lender();
}

CASE(coroutine_lends_live_locals, "verified") {
  const Coroutine lender = lend_locals(false);
  lender();
  assert(*kept == 1);
  lender.destroy();
}

// Once another thread has the handle, the frame may be gone, and the awaiter with it.
struct OnNewThread : std::suspend_always {
  std::thread* thread;
  bool stays_in_frame;

  void await_suspend(std::coroutine_handle<> handle) const {
    std::thread* own = thread;
    const bool stays = stays_in_frame;
    std::thread started(handle);
    *(stays ? thread : own) = std::move(started);
  }
};

static Coroutine count_on(std::thread* thread, bool stays_in_frame) {
  const int before = seen;
  co_await OnNewThread{{}, thread, stays_in_frame};
  seen = before + 1;
}

static void count_elsewhere(bool stays_in_frame) {
  std::thread thread;
  count_on(&thread, stays_in_frame);
  thread.join();
  assert(seen == 1);
}

CASE(coroutine_moves_to_another_thread, "verified") { count_elsewhere(false); }
CASE(awaiter_outstays_its_coroutine, "data-race") { count_elsewhere(true); }

CASE(loop_goes_on_after_erase, "use-after-free") {
  std::vector numbers{1, 2, 3, 4};
  for (auto at = numbers.begin(); at != numbers.end(); ++at) {
    if (*at == 2) numbers.erase(at);
  }
}

CASE(iterator_behind_an_insertion, "use-after-free") {
  std::vector numbers{1, 2, 3};
  numbers.reserve(8);
  const auto last = numbers.end() - 1;
  numbers.insert(numbers.begin(), 0);
  seen = *last;
}

CASE(deque_grows_in_a_range_for, "use-after-free") {
  std::deque numbers{1, 2};
  for (const int number : numbers) {
    if (number == 1) numbers.push_back(3);
  }
}

CASE(deque_iterator_is_erased, "use-after-free") {
  std::deque numbers{1, 2, 3, 4};
  for (auto at = numbers.begin(); at != numbers.end(); ++at) {
    if (*at == 2) numbers.erase(at);
  }
}

CASE(vector_grows_in_the_last_round_of_a_range_for, "use-after-free") {
  std::vector numbers{1};
  for (const int number : numbers) numbers.push_back(number);
}

CASE(iterator_outlives_a_rehash, "use-after-free") {
  std::unordered_map<int, int> table{{0, 0}};
  const auto first = table.find(0);
  for (int key = 1; key < 40; ++key) table[key] = key;
  seen = first->second;
}

CASE(short_string_outgrows_itself, "crash") {
  std::string text = "short";
  const char* letters = text.c_str();
  text.append(40, 'a');
  seen = letters[1] + 1;
}

CASE(iterator_of_a_short_string_is_outgrown, "use-after-free") {
  std::string text = "short";
  const auto letter = text.begin() + 1;
  text.append(40, 'a');
  seen = *letter + 1;
}

CASE(letter_of_a_short_string_is_outgrown, "crash") {
  std::string text = "short";
  const char& letter = text[1];
  text.reserve(40);
  seen = letter + 1;
}

CASE(view_of_a_short_string_is_outgrown, "crash") {
  std::string text = "short";
  const std::string_view view = text;
  text.append(40, 'a');
  seen = view[1] + 1;
}

CASE(outgrown_view_is_measured_and_renewed, "verified") {
  std::string text = "short";
  std::string_view view = text;
  auto letter = text.begin();
  text.append(40, 'a');
  assert(view.size() == 5);
  view = text;
  letter = text.insert(text.begin(), 'b');
  assert(*letter == 'b');
}

CASE(short_string_is_seen_to_move, "verified") {
  std::string text = "short";
  const char* letters = text.c_str();
  text.append(40, 'a');
  assert(letters != text.c_str());
}

CASE(list_erases_from_another, "misuse") {
  std::list one{1, 2};
  std::list other{3, 4};
  one.erase(other.begin());
}

CASE(set_erases_from_another, "misuse") {
  std::set one{1, 2};
  std::set other{3, 4};
  one.erase(other.begin());
}

CASE(iterators_that_stay_valid, "verified") {
  std::vector numbers{1, 2, 3, 4};
  const auto first = numbers.begin();
  for (auto at = first; at != numbers.end();) at = *at % 2 == 0 ? numbers.erase(at) : at + 1;
  const auto last = numbers.end() - 1;
  numbers.erase(last, last);
  numbers.push_back(5);
  assert(*first == 1 && *last == 3);

  std::deque queue{1, 2, 3};
  std::deque<int> copy;
  for (const int number : queue) copy.push_back(number);
  const auto back = queue.end() - 1;
  const auto next = queue.erase(queue.begin());
  assert(*next == 2 && *back == 3);
  const auto made = queue.insert(queue.begin(), 0);
  assert(*made == 0);

  std::list one{1, 2};
  std::list spliced{3, 4};
  const auto three = spliced.begin();
  one.splice(one.end(), spliced);
  assert(*one.erase(three) == 4);

  const std::string name = "short";
  const char* letters = name.c_str();
  assert((name + std::string(40, 'a'))[0] == letters[0]);

  std::unordered_map<int, int> table{{0, 0}};
  std::unordered_map<int, int> other;
  auto found = table.find(0);
  for (int key = 0; key < 40; ++key) other[key] = found->second;
  table.reserve(100);
  found = table.find(0);
  assert(found->second == 0);
}

CASE(every_form_of_delete, "verified") {
  const auto texts = std::make_unique<std::string[]>(2);
  const auto numbers = std::make_unique<int[]>(2);
  const std::unique_ptr<int> optional(new (std::nothrow) int);
  struct alignas(64) Line {};
  const auto lines = std::make_unique<Line[]>(2);
  // Its deleting destructor is in the compiled library.
  const std::unique_ptr<std::exception> error = std::make_unique<std::runtime_error>("text");
}

// NOLINTBEGIN(*): these are the faults.
CASE(array_is_deleted_as_one, "misuse") {
  int* volatile numbers = new int[4];
  delete numbers;
}

CASE(object_is_freed, "misuse") {
  int* volatile number = new int;
  std::free(number);
}

CASE(block_of_malloc_is_deleted, "misuse") {
  auto* volatile number = static_cast<int*>(std::malloc(sizeof(int)));
  delete number;
}
// NOLINTEND(*)

CASE(node_has_gone_back_to_a_memory_pool, "use-after-free") {
  std::pmr::unsynchronized_pool_resource pool;
  std::pmr::list<int> jobs({1, 2}, &pool);
  const int* first = &jobs.front();
  jobs.pop_front();
  seen = *first + 1;
}

CASE(bits_are_flipped_with_room_to_spare, "verified") {
  std::vector<bool> used;
  for (int bit = 0; bit < 130; ++bit) used.push_back(true);
  used.flip();
  assert(!used[129]);
}

struct Session {
  std::optional<std::shared_ptr<Session>> itself;
  std::function<void()> on_close;
  int requests = 0;
};

static Session* session_that_owns_itself() {
  const auto session = std::make_shared<Session>();
  session->itself = session;
  return session.get();
}

CASE(member_frees_its_owner, "verified") {
  std::thread([session = session_that_owns_itself()] { session->itself.reset(); }).join();
}

CASE(owner_is_written_after_its_member_freed_it, "use-after-free") {
  Session* session = session_that_owns_itself();
  session->itself.reset();
  session->requests = 1;
}

CASE(freed_object_is_destroyed_again, "use-after-free") {
  Session* session = session_that_owns_itself();
  session->itself.reset();
  std::destroy_at(session);
}
