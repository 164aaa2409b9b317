// Positions and ranges that a container or an algorithm must not be given.
#include <algorithm>
#include <cassert>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <queue>
#include <set>
#include <string>
#include <vector>

#include "../case.h"

static int seen;

CASE(range_is_copied_over_its_own_rest, "misuse") {
  std::vector<std::string> history{"a", "b", "c"};
  std::copy(history.begin(), history.end() - 1, history.begin() + 1);
}

CASE(range_is_moved_backward_over_its_own_start, "misuse") {
  std::vector<int> history{1, 2, 3};
  std::move_backward(history.begin() + 1, history.end(), history.end() - 1);
}

CASE(ranges_overlap_in_the_safe_direction, "verified") {
  std::vector<int> history{1, 2, 3, 4};
  std::copy(history.begin() + 1, history.end(), history.begin());
  std::copy_backward(history.begin(), history.end() - 1, history.end());
  std::deque<int> queue(history.begin(), history.end());
  queue.insert(queue.begin() + 1, 2, 0);
  queue.erase(queue.begin() + 3);
  assert(queue == (std::deque<int>{2, 0, 0, 3, 4}));
}

CASE(list_splices_from_the_wrong_one, "misuse") {
  std::list hot{1, 2};
  std::list cold{3, 4};
  hot.splice(hot.end(), hot, cold.begin());
}

CASE(list_inserts_into_another, "misuse") {
  std::list one{1, 2};
  std::list other{3, 4};
  one.push_back(5);
  one.insert(other.begin(), {6, 7});
}

CASE(set_is_given_a_foreign_hint, "misuse") {
  std::set one{1, 2};
  std::set other{3, 4};
  one.insert(other.begin(), 5);
}

CASE(positions_follow_their_elements, "verified") {
  std::list hot{1, 2};
  std::list<int> cold;
  const auto moved = hot.begin();
  cold.splice(cold.end(), hot, moved);
  hot.splice(hot.begin(), cold, moved, cold.end());
  hot.sort();
  std::set one{1, 2};
  std::set<int> other;
  const auto hint = one.begin();
  one.swap(other);
  other.insert(hint, 0);
  one.insert(one.end(), 1);
  assert(hot.size() == 2 && other.size() == 3);
}

CASE(unsorted_range_is_searched, "crash") {
  const std::vector due{20, 10};
  seen = static_cast<int>(std::lower_bound(due.begin(), due.end(), 15) - due.begin());
}

CASE(comparison_is_not_strict, "crash") {
  std::vector due{20, 10};
  std::sort(due.begin(), due.end(), std::less_equal());
}

CASE(partitioned_range_is_searched, "verified") {
  std::vector due{10, 5, 30, 20};
  assert(std::upper_bound(due.begin(), due.end(), 15) == due.begin() + 2);
  std::stable_sort(due.begin(), due.end(), std::greater());
  assert(std::binary_search(due.begin(), due.end(), 20, std::greater()));
}

CASE(vector_erases_its_end, "out-of-bounds") {
  std::vector<std::string> names{"ann", "ben"};
  names.erase(std::find(names.begin(), names.end(), "cy"));
}

CASE(deque_erases_its_end, "out-of-bounds") {
  std::deque jobs{1, 2};
  jobs.erase(std::find(jobs.begin(), jobs.end(), 3));
}

CASE(vector_inserts_into_another, "misuse") {
  std::vector one{1, 2};
  std::vector other{3, 4};
  one.insert(other.end(), 5);
}

CASE(vector_erases_backwards, "misuse") {
  std::vector due{1, 2, 3};
  due.erase(due.end() - 1, due.begin());
}

CASE(string_erases_its_end, "out-of-bounds") {
  std::string text = "ab";
  text.erase(std::remove(text.begin(), text.end(), 'c'));
}

CASE(ends_are_positions, "verified") {
  std::vector<int> due;
  due.erase(due.begin(), due.end());
  due.insert(due.end(), {1, 2});
  due.emplace(due.begin(), 0);
  due.erase(std::remove(due.begin(), due.end(), 7), due.end());
  due.erase(due.end() - 1);
  std::deque jobs(300, 1);
  jobs.erase(jobs.end() - 1);
  jobs.erase(jobs.begin());
  assert(due.size() == 2 && jobs.size() == 298);
}

CASE(set_steps_back_from_its_begin, "out-of-bounds") {
  const std::set versions{9};
  seen = *std::prev(versions.upper_bound(6));
}

CASE(set_steps_past_its_end, "out-of-bounds") {
  const std::set versions{1, 2};
  seen = *std::next(versions.end());
}

CASE(list_steps_past_its_end, "out-of-bounds") {
  const std::list timers{1};
  seen = *std::next(timers.begin(), 2);
}

CASE(list_steps_back_from_its_begin, "out-of-bounds") {
  const std::list timers{1, 2};
  seen = *std::prev(timers.begin(), 2);
}

CASE(lists_and_sets_are_walked_both_ways, "verified") {
  const auto timers = std::make_unique<std::list<std::pair<long, long>>>();
  timers->emplace_back(1, 2);
  assert(timers->begin()->first == 1 && std::next(timers->begin()) == timers->end());
  timers->emplace_front(3, 4);
  timers->sort();
  timers->reverse();
  assert(std::distance(timers->rbegin(), timers->rend()) == 2);
  const std::set versions{1, 2};
  assert(std::distance(versions.rbegin(), versions.rend()) == 2);
}

CASE(iterators_of_two_sets_are_compared, "misuse") {
  const auto snapshot = [] { return std::set{1, 2}; };
  seen = snapshot().find(3) != snapshot().end() ? 1 : 0;
}

CASE(iterators_of_two_vectors_are_compared, "misuse") {
  std::vector front{1, 2};
  std::vector back{3, 4};
  seen = std::find(back.begin(), back.end(), 5) != front.end() ? 1 : 0;
}

CASE(iterator_outlives_clearing_and_refilling, "use-after-free") {
  std::vector peers{1, 2};
  const auto next = peers.begin();
  peers.clear();
  peers.push_back(7);
  seen = *next;
}

CASE(heap_is_not_mended_after_a_push, "crash") {
  std::vector heap{5, 3, 1};
  heap.push_back(9);
  std::pop_heap(heap.begin(), heap.end());
}

CASE(unsorted_range_is_merged, "crash") {
  const std::vector sorted{1, 3};
  const std::vector unsorted{4, 2};
  std::vector<int> both(4);
  std::merge(sorted.begin(), sorted.end(), unsorted.begin(), unsorted.end(), both.begin());
}

CASE(priorities_are_not_strict, "crash") {
  std::priority_queue<int, std::vector<int>, std::less_equal<>> timers;
  timers.push(1);
  timers.push(1);
}

CASE(heaps_and_merges_are_in_order, "verified") {
  std::vector heap{1, 5, 3, 5};
  std::make_heap(heap.begin(), heap.end());
  heap.push_back(9);
  std::push_heap(heap.begin(), heap.end());
  std::sort_heap(heap.begin(), heap.end());
  const std::list more{2, 4};
  std::vector<int> both(7);
  std::merge(heap.begin(), heap.end(), more.begin(), more.end(), both.begin());
  assert(both == (std::vector{1, 2, 3, 4, 5, 5, 9}));
}

CASE(iterators_of_two_vectors_are_subtracted, "misuse") {
  std::vector<int> front{1, 2};
  std::vector<int> back{3};
  const auto first = front.begin();
  front.swap(back);
  seen = static_cast<int>(front.end() - first);
}

CASE(iterators_of_two_lists_are_compared, "misuse") {
  const std::list<int> old{1, 2};
  const std::list<int> renewed{1, 2};
  if (old.begin() != renewed.end()) seen = 1;
}

CASE(reverse_iterator_outlives_an_erase, "use-after-free") {
  std::vector<int> history{1, 2, 3};
  const auto newest = history.rbegin();
  history.erase(history.begin());
  history.push_back(4);
  seen = *newest;
}

CASE(reverse_iterator_follows_its_erases, "verified") {
  std::vector<int> history{1, 2, 3, 4};
  for (auto at = history.rbegin(); at != history.rend();) {
    at = *at % 2 == 0 ? std::make_reverse_iterator(history.erase(std::next(at).base()))
                      : std::next(at);
  }
  assert(history.end() - history.begin() == 2);
}

CASE(unsorted_strings_are_subtracted, "crash") {
  const std::vector<std::string> all{"a", "b"};
  const std::vector<std::string> seen_so_far{"b", "a"};
  std::vector<std::string> missing(2);
  std::set_difference(all.begin(), all.end(), seen_so_far.begin(), seen_so_far.end(),
                      missing.begin());
}

CASE(unwritten_characters_are_hashed, "uninitialised") {
  char name[8];
  name[0] = 'a';
  seen = static_cast<int>(std::hash<std::string_view>()({name, sizeof name}));
}
