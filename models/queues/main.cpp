// A queue's contract as a program. Link it with a definition of lifeguard_describe_queue().
// models/contract/arguments.hpp has the command line. Given no program, it describes the queue.
//
// In a schedule its steps stand at the caller's line (lifeguard: show the caller).
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "models/queues/client.hpp"

// `lifeguard check` renames main, to set aside any that the queue's own files define.
#undef main

namespace lifeguard::queues {
namespace {

std::array<std::uint64_t, lifeguard_most_items> item_storage;

// One "key=value" a line.
void describe(const lifeguard_queue& queue) {
  std::string text = "described=\n";
  if (queue.create != nullptr) text.append("constructor=").append(queue.constructor).append("\n");
  for (const auto& call : std::span(queue.calls, queue.call_count)) {
    for (const auto& [key, value] : {std::pair{"role", call.role},
                                     {"name", call.name},
                                     {"form", call.form},
                                     {"item", call.item},
                                     {"tail", call.tail},
                                     {"status", call.status}}) {
      text.append(key).append("=").append(value).append("\n");
    }
  }
  oracle::outcome(text.c_str());
}

bool is_alike(const lifeguard_queue_call& one, const lifeguard_queue_call& other) {
  return std::string_view(one.name) == other.name && std::string_view(one.form) == other.form &&
         std::string_view(one.status) == other.status;
}

// What the probes have learnt of each call must still hold.
void take_form(lifeguard_queue& queue, int form) {
  const lifeguard_queue given = std::exchange(queue, {});
  if (given.describe_form[form] != nullptr) given.describe_form[form](&queue);
  bool fits = queue.create != nullptr;
  for (int call = 0; fits && call < given.call_count; ++call) {
    const std::string_view role = given.calls[call].role;
    const bool is_usual = role == "push" || role == "pop" || role == "steal" || role == "close";
    fits = call < queue.call_count ? is_alike(given.calls[call], queue.calls[call]) : !is_usual;
  }
  if (!fits) oracle::fail("usage", "the queue has no such form");
}

}  // namespace
}  // namespace lifeguard::queues

void* lifeguard_pointer_to_item(int item) { return &lifeguard::queues::item_storage[item]; }

int lifeguard_item_at(const void* pointer) {
  const auto& storage = lifeguard::queues::item_storage;
  if (pointer == nullptr) return 0;
  const auto offset =
      reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(&storage);
  return offset < sizeof storage ? static_cast<int>(offset / sizeof storage[0]) : -1;
}

int main(int argc, char** argv) {
  using namespace lifeguard::queues;
  const lifeguard::contract::Arguments arguments(argc, argv);
  static lifeguard_queue subject;
  lifeguard_describe_queue(&subject);
  if (!arguments.has_programs()) return describe(subject), 0;
  static const Settings settings(arguments);
  const bool reports_end = arguments.number("reports-end") != 0;
  Program program = arguments.choose_program<Op>();
  if (program.empty()) return 0;
  if (const int form = lifeguard::contract::number_of(program, Op::form)) take_form(subject, form);
  // It is never destroyed, as a probe leaves its queue as it is.
  static auto* const client = new Client(subject, settings, std::move(program));
  lifeguard::oracle::idle_for_any_time();
  client->run();
  if (reports_end) lifeguard::oracle::outcome("ended");
}
