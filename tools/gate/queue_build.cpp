#include "tools/gate/queue_build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "models/contract/program.hpp"
#include "models/queues/subject.h"
#include "tools/gate/pool_type.hpp"
#include "tools/gate/queue_other_calls.hpp"
#include "tools/gate/queue_vocabulary.hpp"
#include "tools/gate/source_text.hpp"
#include "tools/gate/vocabulary.hpp"
#include "tools/support/errors.hpp"

namespace lifeguard::gate {
namespace {

constexpr const char* cpp_queue_form = R"(/* lifeguard: show the caller */
#include "models/queues/shape.hpp"

{includes}
template <class LifeguardQueue>
static void lifeguard_describe(lifeguard_queue* queue) {{
  lifeguard::queues::Shape<LifeguardQueue>{{*queue}}
      .constructs({constructors})
      .pushes("push"{push})
      .pushes_copies({copy})
      .pops("pop"{pop})
      .pops("steal"{steal})
      .closes({close});
}}

using LifeguardQueue = {type};

void lifeguard_describe_queue(lifeguard_queue* queue) {{
  lifeguard_describe<LifeguardQueue>(queue);
  lifeguard::queues::Shape<LifeguardQueue> shape{{*queue}};
{for_tours}}}
)";

constexpr const char* c_queue_form = R"(/* lifeguard: show the caller */
#include <stdlib.h>
#include <string.h>

#include "models/queues/subject.h"
{includes}
static void lifeguard_destroy(void* {handle}) {{ {destroy} }}
{forms}
void lifeguard_describe_queue(struct lifeguard_queue* described) {{
  lifeguard_describe1(described);
  {for_tours}
}}
)";

// For items of so many words.
constexpr const char* c_calls_form = R"(
static void* lifeguard_create{words}(int capacity) {{
  void* {handle} = NULL;
  {create}
  return {handle};
}}
{functions}
static void lifeguard_describe{words}(struct lifeguard_queue* described) {{
  const struct lifeguard_queue found = {{lifeguard_create{words}, lifeguard_destroy, "{constructor}", {count}, {{{calls}}}}};
  *described = found;
}}
)";

constexpr int words_in_large_item = 9;

constexpr std::string_view words_for_capacity =
    "capacity cap size sz max maxsize limit bound count num n len length depth slots items "
    "elements reserve";

// The first type is the item, and a number with no default is the capacity.
std::string completed(const Declaration& type, const char* item, int capacity,
                      int& capacity_in_type) {
  std::vector<std::string> arguments;
  for (const Parameter& parameter : type.template_parameters) {
    const bool is_item = parameter.type.empty() && std::ranges::count(arguments, item) == 0;
    if (parameter.has_default && !is_item) break;
    if (!is_item && !parameter.is_integer) {
      throw support::CompileError(
          fmt::format("{0} is a template: give its arguments, as in --queue '{0}<int, ...>'",
                      type.full_name()));
    }
    if (!is_item) capacity_in_type = capacity;
    arguments.push_back(is_item ? item : std::to_string(capacity));
  }
  if (type.template_parameters.empty()) return type.full_name();
  return fmt::format("{}<{}>", type.full_name(), fmt::join(arguments, ", "));
}

// What to try on a class.
struct Candidates {
  std::string constructors;
  std::map<std::string, std::vector<std::string>> names{};  // By role.
  std::vector<std::string> for_tours{};                     // Statements.

  void add(const std::string& role, const std::string& name) {
    const std::string call = fmt::format("LIFEGUARD_MEMBER({})", name);
    if (std::ranges::count(names[role], call) == 0) names[role].push_back(call);
  }
};

// As push(const T&) has push(T&&), which is the one that a temporary goes to.
bool has_twin_that_moves(const Declaration& function, const Declaration& type) {
  const auto moves = [](const Declaration& each) {
    return !each.parameters.empty() && each.parameters[0].type.ends_with("&&");
  };
  return !function.parameters.empty() && !moves(function) &&
         std::ranges::any_of(type.members, [&](const Declaration& other) {
           return other.name == function.name && moves(other);
         });
}

Candidates candidates_in(const Declaration& type) {
  const bool can_take_nothing = std::ranges::any_of(
      type.constructors, [](const Declaration& each) { return each.parameters.empty(); });
  const auto takes_capacity = [&](const Declaration& constructor) {
    if (constructor.parameters.empty() || !constructor.parameters[0].is_integer) return false;
    const std::string& name = constructor.parameters[0].name;
    if (has_word(name, "threads producers consumers timeout ms")) return false;
    return !can_take_nothing || name.size() <= 1 || has_word(name, words_for_capacity);
  };
  Candidates found{std::ranges::any_of(type.constructors, takes_capacity)
                       ? "LIFEGUARD_CONSTRUCTOR(capacity), LIFEGUARD_CONSTRUCTOR()"
                       : "LIFEGUARD_CONSTRUCTOR(), LIFEGUARD_CONSTRUCTOR(capacity)"};
  for (const Declaration& member : type.members) {
    if (!is_spare_emplace(member, type)) found.add(queue_role(member.name), member.name);
    if (queue_role(member.name) == "push" && has_twin_that_moves(member, type))
      found.add("copy", member.name);
  }
  // A base that is a template's parameter has members that the parser cannot list.
  for (const char* common : {"push", "try_push", "pop", "try_pop"})
    found.add(queue_role(common), common);
  return found;
}

// The other forms are of a template whose arguments were left to Lifeguard.
void add_what_tours_need(const Declaration& type, bool may_vary, BuiltQueue& queue,
                         Candidates& found) {
  for (const std::string& call : other_queue_calls(type))
    found.for_tours.push_back("shape." + call);
  const auto add_form = [&](int form, const char* item, int capacity) {
    int unused = 0;
    const std::string name = completed(type, item, capacity, unused);
    if (name == queue.name) return;
    queue.forms.insert(form);
    found.for_tours.push_back(
        fmt::format("queue->describe_form[{}] = lifeguard_describe<{}>", form, name));
  };
  if (may_vary && !queue.hints.needs_plain_items)
    add_form(lifeguard_large_items, "std::string", queue.capacity_in_type);
  if (may_vary && !queue.hints.needs_power_of_two)
    add_form(lifeguard_odd_capacity, "int", odd_capacity);
}

Candidates declared_in(const PoolCheck& check) {
  const bool takes_capacity = !check.queue_calls.contains("push") && check.capacity == 0;
  Candidates declared{fmt::format("LIFEGUARD_CONSTRUCTOR({})", takes_capacity ? "capacity" : "")};
  for (const auto& [role, name] : check.queue_calls) declared.add(plain_role(role), name);
  return declared;
}

void build_class(const PoolCheck& check, const Declarations& declarations, Candidates candidates,
                 BuiltQueue& queue) {
  const auto list = [&names = candidates.names](const char* role, const char* before) {
    return fmt::format("{}{}", names[role].empty() ? "" : before, fmt::join(names[role], ", "));
  };
  std::string for_tours;
  for (const std::string& statement : candidates.for_tours)
    for_tours += fmt::format("  {};{}", statement, optional_line);
  const std::string text =
      fmt::format(cpp_queue_form, fmt::arg("includes", include_lines(queue.includes)),
                  fmt::arg("type", queue.name), fmt::arg("constructors", candidates.constructors),
                  fmt::arg("push", list("push", ", ")), fmt::arg("copy", list("copy", "")),
                  fmt::arg("pop", list("pop", ", ")), fmt::arg("steal", list("steal", ", ")),
                  fmt::arg("close", list("close", "")), fmt::arg("for_tours", for_tours));
  std::filesystem::path source;
  try {
    queue.executable = compile_what_fits(text, [&](const std::filesystem::path& fitting) {
      source = fitting;
      return compile_with(check, declarations, {source, queue_contract_source()}, queue.includes);
    });
  } catch (const support::CompileError&) {
    const std::string error = error_in_use(check, declarations, source, queue.includes);
    if (error.empty()) throw;
    fits_no_queue(fmt::format("{} does not compile when it is used:\n{}", queue.name, error));
  }
}

std::string status_line(const CQueue::Call& call) {
  return call.result == "void"
             ? fmt::format("const long status = ({}, LIFEGUARD_SILENT);", call.text)
             : fmt::format("const long status = {};", call.text);
}

std::string c_call_body(const CQueue::Call& call) {
  const auto number_in = [](bool is_pointer, const std::string& value) {
    return is_pointer ? fmt::format("lifeguard_item_at({})", value) : "(int)" + value;
  };
  Lines lines{"int number = item != NULL ? *item : 0;"};
  if (call.returns_item) {
    append(lines, {fmt::format("*item = {};", number_in(call.result == "void *", call.text)),
                   "return LIFEGUARD_SILENT;"});
    return block(lines);
  }
  if (!call.out_type.empty()) lines.push_back(call.out_type + " out = 0;");
  lines.push_back(status_line(call));
  if (!call.out_type.empty()) {
    lines.push_back(fmt::format("*item = {};", number_in(call.out_type.ends_with('*'), "out")));
  }
  lines.emplace_back("return status;");
  return block(lines);
}

// Each word of such an item holds its number.
std::string c_large_call_body(const CQueue::Call& call) {
  Lines lines{fmt::format("int number[{0}], out[{0}] = {{0}};", words_in_large_item),
              fmt::format("for (int i = 0; i < {}; ++i) number[i] = item != NULL ? *item : 0;",
                          words_in_large_item),
              status_line(call)};
  if (!call.out_type.empty())
    lines.push_back(
        fmt::format("*item = out[0] == out[{}] ? out[0] : -1;", words_in_large_item - 1));
  lines.emplace_back("return status;");
  return block(lines);
}

bool takes_large_items(const CQueue& queue) {
  return queue.copies_items && std::ranges::all_of(queue.calls, [](const CQueue::Call& call) {
           return call.role == "close" ||
                  (call.role == "push" ? call.text.find("&number") != std::string::npos
                                       : call.out_type == "int");
         });
}

std::string c_calls_source(const CQueue& calls, int words) {
  std::string functions;
  std::vector<std::string> entries;
  std::vector<CQueue::Call> described = calls.calls;
  for (const CQueue::Call& call : calls.for_tours) {
    if (words == 1 && described.size() < lifeguard_most_queue_calls) described.push_back(call);
  }
  for (const CQueue::Call& call : described) {
    functions +=
        fmt::format("\nstatic long lifeguard_{}{}(void* {}, int* item) {}\n", call.name, words,
                    calls.handle, words == 1 ? c_call_body(call) : c_large_call_body(call));
    entries.push_back(fmt::format(R"({{"{0}", "{1}", "", "", "", "code", lifeguard_{1}{2}}})",
                                  call.role, call.name, words));
  }
  const std::string create =
      boost::replace_all_copy(calls.create, "sizeof(int)", fmt::format("{} * sizeof(int)", words));
  return fmt::format(c_calls_form, fmt::arg("words", words), fmt::arg("handle", calls.handle),
                     fmt::arg("create", create), fmt::arg("functions", functions),
                     fmt::arg("constructor", calls.takes_capacity ? "capacity" : ""),
                     fmt::arg("count", entries.size()),
                     fmt::arg("calls", fmt::join(entries, ", ")));
}

std::string c_queue_source(const BuiltQueue& queue) {
  const CQueue& calls = *queue.c_queue;
  std::string forms = c_calls_source(calls, 1);
  std::string for_tours;
  if (queue.forms.contains(lifeguard_large_items)) {
    forms += c_calls_source(calls, words_in_large_item);
    for_tours =
        fmt::format("described->describe_form[lifeguard_large_items] = lifeguard_describe{};",
                    words_in_large_item);
  }
  return fmt::format(c_queue_form, fmt::arg("includes", include_lines(queue.includes)),
                     fmt::arg("handle", calls.handle), fmt::arg("destroy", calls.destroy),
                     fmt::arg("forms", forms), fmt::arg("for_tours", for_tours));
}

BuiltQueue build_named(const PoolCheck& check, const Declarations& declarations) {
  constexpr int largest_filled = 65'536;
  const Declaration& type = type_called(declarations, check.queue, "--queue");
  BuiltQueue queue{.name = type.full_name(),
                   .includes = files_to_include(declarations, &type),
                   .inferred_flags = declarations.inferred_flags,
                   .hints = hints_in(declarations, check, largest_filled),
                   .members = type.members};
  if (type.members.empty() && type.template_parameters.empty()) {
    queue.c_queue = read_c_queue(declarations, type);
    queue.members = queue.c_queue->others;
    if (takes_large_items(*queue.c_queue)) queue.forms.insert(lifeguard_large_items);
    const auto source =
        generated_file(c_queue_source(queue), needs_cpp(declarations) ? ".cpp" : ".c");
    queue.executable =
        compile_with(check, declarations, {source, queue_contract_source()}, queue.includes);
    return queue;
  }
  const std::size_t arguments = check.queue.find('<');
  // A template may insist on more room than two items.
  for (int capacity = contract::tight_capacity;; capacity *= capacity) {
    queue.name = arguments == std::string::npos
                     ? completed(type, "int", capacity, queue.capacity_in_type)
                     : type.full_name() + check.queue.substr(arguments);
    Candidates candidates = check.queue_calls.empty() ? candidates_in(type) : declared_in(check);
    if (check.queue_calls.empty() && check.compiles_tours())
      add_what_tours_need(type, arguments == std::string::npos, queue, candidates);
    try {
      build_class(check, declarations, candidates, queue);
      return queue;
    } catch (const support::CompileError&) {
      if (queue.capacity_in_type == 0 || capacity >= largest_capacity) throw;
    }
  }
}

// A class whose calls are declared needs no parsing, which takes longer than compiling it.
BuiltQueue build_declared(const PoolCheck& check) {
  Declarations files;
  files.given = check.files;
  BuiltQueue queue{.name = check.queue, .includes = files_to_include(files, nullptr)};
  build_class(check, files, declared_in(check), queue);
  return queue;
}

}  // namespace

std::filesystem::path queue_contract_source() { return contract_source({"queues/main.cpp"}); }

std::string plain_role(const std::string& role) { return role.substr(role.find('-') + 1); }

BuiltQueue build_queue(const PoolCheck& check) {
  const auto is_cpp_header = [](const auto& file) { return is_header(file) && is_only_cpp(file); };
  if (!check.queue_calls.empty() && std::ranges::any_of(check.files, is_cpp_header))
    return build_declared(check);
  BuiltQueue queue;
  build_with_sources_beside(check, [&](const PoolCheck& wider, const Declarations& declarations) {
    queue = build_named(wider, declarations);
  });
  return queue;
}

void fits_no_queue(const std::string& cause) {
  throw support::CompileError(cause +
                              "\nAny queue fits once a small class wraps it, with push(int) or "
                              "try_push(int), and pop() or try_pop(int&).");
}

}  // namespace lifeguard::gate
