// Objects that libstdc++'s compiled code works on, and classes and containers of unusual layout.
#include <array>
#include <cassert>
#include <coroutine>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <deque>
#include <filesystem>
#include <future>
#include <iomanip>
#include <iostream>
#include <list>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

#include "../case.h"
#include "together.hpp"

static int seen;

CASE(recursive_mutex_is_unlocked_twice, "misuse") {
  std::recursive_mutex mutex;
  const std::lock_guard lock(mutex);
  mutex.unlock();
}

CASE(thread_is_detached_while_another_looks, "data-race") {
  std::thread worker([] {});
  together([&] { worker.detach(); }, [&] { seen = worker.joinable() ? 1 : 0; });
}

CASE(time_changes_while_it_is_printed, "data-race") {
  std::tm time{};
  together([&] { std::ostringstream() << std::put_time(&time, "%H"); }, [&] { time.tm_hour = 1; });
}

CASE(library_sees_the_environment, "verified") {
  setenv("TMPDIR", "/", 1);
  assert(std::filesystem::temp_directory_path() == "/");
}

struct Separator : std::numpunct<char> {
  char do_thousands_sep() const override { return letter; }
  char letter = ',';
};

CASE(last_copy_of_a_locale_deletes_its_facet, "verified") {
  const auto start = [](const std::locale& locale) {
    return std::jthread(
        [locale] { assert(std::use_facet<std::numpunct<char>>(locale).thousands_sep() == ','); });
  };
  std::array<std::jthread, 2> threads;
  const std::locale locale(std::locale::classic(), new Separator);
  for (std::jthread& thread : threads) thread = start(locale);
}

CASE(nothing_is_extracted_into_an_array, "verified") {
  std::istringstream blank("  ");
  char word[16];  // NOLINT(*-avoid-c-arrays)
  assert(!(blank >> word));
}

CASE(buffer_gives_more_than_fits, "out-of-bounds") {
  std::vector<char> room(8);
  std::stringbuf("0123456789abcdef").sgetn(room.data(), 12);
}

CASE(freed_wide_text_is_printed, "use-after-free") {
  const wchar_t* text = nullptr;
  text = std::wstring(20, L'a').append(L"b").c_str();
  std::wostringstream() << text;
}

class LockedBuffer : public std::streambuf {
  int overflow(int letter) override {
    const std::lock_guard lock(mutex_);
    ++seen;
    return letter;
  }

  std::mutex mutex_;
};

CASE(streams_share_a_buffer_that_locks, "verified") {
  LockedBuffer buffer;
  twice([&] { std::ostream(&buffer) << 'a'; });
  assert(seen == 2);
}

CASE(streams_share_a_buffer_of_the_librarys, "data-race") {
  std::stringbuf buffer;
  twice([&] { std::ostream(&buffer) << 'a'; });
}

CASE(output_is_restored_after_its_capture_has_ended, "verified") {
  std::streambuf* usual = std::cout.rdbuf();
  {
    std::ostringstream capture;
    std::cout.rdbuf(capture.rdbuf());
    std::cout << "captured";
  }
  std::cout.rdbuf(usual);
}

struct Log final : std::ostringstream {
  std::string name = "log";
};

CASE(final_class_has_a_virtual_base, "verified") {
  Log log;
  log << log.name;
}

CASE(strings_are_erased_from_a_vector_with_a_resource, "verified") {
  std::pmr::vector<std::string> names{"a", "b"};
  names.erase(names.begin());
}

CASE(deque_is_erased_in_its_middle, "use-after-free") {
  std::deque numbers{1, 2, 3, 4};
  const auto first = numbers.begin();
  numbers.erase(first + 2);
  seen = *first;
}

CASE(deque_is_erased_at_its_ends, "verified") {
  std::deque numbers{1, 2, 3, 4};
  const auto second = numbers.begin() + 1;
  numbers.erase(numbers.begin());
  numbers.erase(numbers.end() - 1);
  assert(*second == 2);
}

CASE(invalid_reverse_iterator_is_assigned, "verified") {
  std::vector numbers{1};
  std::vector<int>::const_reverse_iterator last = numbers.rbegin();
  numbers.push_back(2);
  last = numbers.rbegin();
  assert(*last == 2);
}

struct Totals {
  long count;
  long sum;
  long largest;
};

static Totals totals_without_largest() {
  Totals totals;
  totals.count = totals.sum = 1;
  return totals;
}

CASE(unset_member_comes_through_a_future, "uninitialised") {
  if (std::async(std::launch::deferred, totals_without_largest).get().largest > 0) seen = 1;
}

struct alignas(64) Slot {
  int number;
};

CASE(aligned_array_is_deleted_as_one, "misuse") {
  const Slot* slots = nullptr;
  slots = new Slot[2];
  delete slots;
}

struct Named {
  explicit Named(const char* its_name) : name(its_name) {}
  std::string name;
  int level : 4;
};

CASE(unset_signed_bits_are_copied, "verified") {
  const Named first("first");
  assert(Named(first).name == "first");
}

CASE(threads_give_memory_back_to_a_monotonic_resource, "verified") {
  std::pmr::monotonic_buffer_resource arena;
  void* first = arena.allocate(8);
  void* second = arena.allocate(8);
  together([&] { arena.deallocate(first, 8); }, [&] { arena.deallocate(second, 8); });
}

template <class T>
struct Pooled {
  using value_type = T;
  Pooled() = default;
  template <class Other>
  explicit Pooled(const Pooled<Other>& /*other*/) {}

  static T* allocate(std::size_t /*count*/) {
    alignas(T) static std::array<std::byte, sizeof(T)> room;
    return reinterpret_cast<T*>(room.data());
  }
  static void deallocate(T* /*node*/, std::size_t /*count*/) {}
  bool operator==(const Pooled&) const = default;
};

CASE(pooled_list_holds_a_single_one, "verified") {
  std::vector<std::list<int, Pooled<int>>> edges(2);
  edges[0].push_back(1);
  assert(*edges[0].begin() == 1);
}

struct Padded final {
  ~Padded() { seen = tag; }
  long id = 0;
  char tag = 0;
};

CASE(neighbour_lives_in_a_final_classes_padding, "verified") {
  struct {
    [[no_unique_address]] Padded padded;
    int count = 1;
  } both;
  both.padded.~Padded();
  assert(both.count == 1);
  std::construct_at(&both.padded);
}

struct Lazy : std::coroutine_handle<> {
  struct promise_type {
    Lazy get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

static Lazy finish_at_once() { co_return; }

CASE(coroutine_finishes_while_another_thread_asks, "data-race") {
  const Lazy lazy = finish_at_once();
  together([&] { lazy.resume(); }, [&] { seen = lazy.done() ? 1 : 0; });
}

CASE(coroutine_is_asked_after_a_join, "verified") {
  const Lazy lazy = finish_at_once();
  together([&] { lazy.resume(); });
  assert(lazy.done());
  lazy.destroy();
}

CASE(format_is_saved_while_it_is_set, "data-race") {
  std::thread setter([] { std::cout.precision(2); });
  std::ios saved(nullptr);
  saved.copyfmt(std::cout);
  setter.join();
}

CASE(cout_outlives_a_closed_stdout, "verified") {
  std::cout << "goodbye\n";
  std::fclose(stdout);
}

CASE(list_is_reversed_beside_a_walk, "data-race") {
  std::list numbers{1, 2, 3};
  auto place = numbers.begin();
  std::thread walker([&] { ++place; });
  numbers.reverse();
  walker.join();
}

template <auto Set, auto Get>
static void borrow_handler_twice() {
  const auto usual = Get();
  const auto borrow = [] { Set(Set(std::abort)); };
  std::thread other(borrow);
  borrow();
  other.join();
  assert(Get() == usual);
}

CASE(new_handler_is_restored_out_of_turn, "assertion") {
  borrow_handler_twice<std::set_new_handler, std::get_new_handler>();
}

CASE(terminate_handler_is_restored_out_of_turn, "assertion") {
  borrow_handler_twice<std::set_terminate, std::get_terminate>();
}
