#include "tools/gate/c_interface.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include "tools/gate/c_functions.hpp"
#include "tools/gate/other_uses.hpp"
#include "tools/gate/vocabulary.hpp"

namespace lifeguard::gate {
namespace {

bool is_void_pointer(const Parameter& parameter) { return plain_type(parameter) == "void *"; }

class CReader {
 public:
  explicit CReader(const Declarations& declarations)
      : declarations_(declarations), functions_(c_functions(declarations)) {
    found_.handle = unused_name(declarations, "pool");
  }

  std::optional<CInterface> read() {
    submit_ = find_submit();
    if (submit_ == nullptr) return std::nullopt;
    found_.file = submit_->file;
    for (const Parameter& parameter : submit_->parameters) {
      if (is_void_pointer(parameter)) argument_ = &parameter;
    }
    for (const Parameter& parameter : submit_->parameters) {
      if (&parameter != argument_ && !parameter.is_function && handle_ == nullptr &&
          parameter.canonical.ends_with('*')) {
        handle_ = &parameter;
      }
    }
    read_create();
    found_.submit = call(*submit_) + (submit_->result.canonical.ends_with('*') ? " != NULL" : "");
    found_.submit_has_status = submit_->result.canonical != "void";
    if (const Declaration* wait = find(Role::wait)) found_.wait = call(*wait);
    found_.pause = evident_call(Role::pause);
    found_.resume = evident_call(Role::resume);
    found_.resize = evident_call(Role::resize);
    read_ending();
    read_others();
    return found_;
  }

 private:
  // The function that finds its argument where the pool will put it.
  std::string task_function(const Parameter& task) {
    const auto argument = std::ranges::find_if(task.parts, is_void_pointer);
    const auto position = argument - task.parts.begin();
    if (argument == task.parts.end() || position > 1) {
      found_.doubts.emplace_back("how a task receives its argument");
    }
    return as_task_function(
        task, position == 1 && argument != task.parts.end() ? "lifeguard_run_second" : "run");
  }

  // Prefers a public function, a name that says so, and one that takes the task's argument.
  [[nodiscard]] const Declaration* find_submit() const {
    const Declaration* best = nullptr;
    const auto merit = [](const Declaration* function) {
      return std::tuple(
          function->is_public, !has_word(function->name, "try create new"),
          has_word(function->name, "submit add enqueue queue push post schedule dispatch"),
          std::ranges::any_of(function->parameters, is_void_pointer));
    };
    for (const Declaration& function : functions_) {
      if (std::ranges::any_of(function.parameters, &Parameter::is_function) &&
          (best == nullptr || merit(&function) > merit(best))) {
        best = &function;
      }
    }
    return best;
  }

  // "thpool_wait" without the words that it shares with "thpool_add_work".
  [[nodiscard]] std::string own_words(const Declaration& function) const {
    return without_words(function.name, fmt::format("{} threadpool {}", submit_->name,
                                                    handle_ != nullptr ? handle_->type : ""));
  }

  [[nodiscard]] bool is_beside_submit(const Declaration& function) const {
    return function.file == submit_->file && function.is_public == submit_->is_public;
  }

  [[nodiscard]] const Declaration* find(Role role, const Declaration* other_than = nullptr) const {
    std::vector<const Declaration*> functions;
    std::vector<std::string> names;
    for (const Declaration& function : functions_) {
      if (is_beside_submit(function) && &function != other_than) {
        functions.push_back(&function);
        names.push_back(own_words(function));
      }
    }
    const std::vector<std::string> ranked = names_for(role, names);
    return ranked.empty() ? nullptr
                          : functions[std::ranges::find(names, ranked[0]) - names.begin()];
  }

  // A handle that is a void* is known by its typedef.
  [[nodiscard]] bool is_handle(const Parameter& parameter) const {
    if (handle_ == nullptr || &parameter == argument_) return false;
    return is_void_pointer(*handle_) ? parameter.type == handle_->type
                                     : plain_type(parameter) == plain_type(*handle_);
  }

  // For an ending, the value that asks it to run the queued tasks. Otherwise, no special option.
  // Empty unless the names say which that is.
  [[nodiscard]] std::string usual_option(const Parameter& parameter, bool ends) const {
    constexpr std::string_view drains = "graceful gracefully drain wait finish";
    constexpr std::string_view discards = "immediate immediately force now abort discard no not";
    const std::string& name = parameter.name;
    if (!ends) {
      if (const std::string priority = usual_priority(parameter); !priority.empty())
        return priority;
      const bool is_attribute = has_word(name, "attr attrs") && parameter.canonical.ends_with('*');
      return is_attribute || (parameter.is_integer && has_word(name, "flags")) ? "0" : "";
    }
    if (parameter.canonical.ends_with('*') || has_word(name, "timeout time ms seconds")) return "";
    if (has_word(name, drains) != has_word(name, discards))
      return has_word(name, drains) ? "1" : "0";
    std::set<std::string> values;
    for (const Declaration& value : declarations_.enumerators) {
      if (value.file == found_.file && has_word(value.name, drains) &&
          !has_word(value.name, discards))
        values.insert(value.name);
    }
    return values.size() == 1 && has_word(name, "flag flags mode how") ? *values.begin() : "";
  }

  std::string call(const Declaration& function, bool is_given_size = false, bool ends = false) {
    const std::vector<Meaning> meanings = meanings_of(function.parameters);
    std::vector<std::string> arguments;
    for (std::size_t i = 0; i < meanings.size(); ++i) {
      const Parameter& parameter = function.parameters[i];
      if (is_handle(parameter)) {
        arguments.push_back(fmt::format("({}){}", parameter.type, found_.handle));
      } else if (handle_ != nullptr && plain_type(parameter) == plain_type(*handle_) + "*") {
        arguments.push_back(fmt::format("({})&{}", parameter.type, found_.handle));
      } else if (&parameter == argument_) {
        arguments.emplace_back("argument");
      } else if (&function == submit_ && parameter.is_function) {
        arguments.push_back(task_function(parameter));
      } else if (is_given_size && meanings[i] != Meaning::unknown) {
        arguments.push_back(argument_for(meanings[i]));
      } else if (const std::string option = usual_option(parameter, ends); !option.empty()) {
        arguments.push_back(option);
      } else {
        const std::string& name = parameter.name;
        arguments.push_back(fmt::format("/* CHECK {} */ 0", name));
        found_.doubts.push_back(
            fmt::format("what to pass to {}() as {}", function.name,
                        name.empty() ? fmt::format("argument {}", i + 1) : "'" + name + "'"));
      }
    }
    found_.functions.push_back(function.name + "()");
    return fmt::format("{}({})", function.name, fmt::join(arguments, ", "));
  }

  // Empty unless the function takes nothing but the pool and, for a resize, the size.
  std::string evident_call(Role role) {
    const Declaration* function = find(role);
    if (function == nullptr) return "";
    std::vector<Parameter> others = function->parameters;
    std::erase_if(others, [this](const Parameter& parameter) { return is_handle(parameter); });
    const std::vector<Meaning> expected(role == Role::resize ? 1 : 0, Meaning::workers);
    return meanings_of(others) == expected ? call(*function, true) : "";
  }

  std::string starting_call(const Declaration& function) {
    const bool has_status =
        function.result.canonical != "void" && !function.result.canonical.ends_with('*');
    const std::string text = call(function, true);
    return has_status ? fmt::format("lifeguard_creation_returned({});", text) : text + ";";
  }

  void read_create() {
    const Declaration* first = find(Role::start);
    const Declaration* second = find(Role::start, first);
    if (first == nullptr) {
      found_.doubts.emplace_back("which function creates the pool");
      found_.create = {"/* CHECK: create the pool. */"};
      return;
    }
    if (second != nullptr && has_word(first->name, "start")) std::swap(first, second);
    allocates_ = std::ranges::any_of(first->parameters,
                                     [this](const Parameter& each) { return is_handle(each); });
    if (allocates_) {
      found_.create = {fmt::format("{} = calloc(1, sizeof *({})0);", found_.handle, handle_->type)};
    }
    found_.create.push_back(!allocates_ && is_handle(first->result)
                                ? fmt::format("{} = {};", found_.handle, call(*first, true))
                                : starting_call(*first));
    if (second != nullptr && has_word(second->name, "start")) {
      found_.create.push_back(starting_call(*second));
    }
  }

  void read_ending() {
    const Declaration* destroy = find(Role::destroy);
    const Declaration* shutdown = find(Role::shutdown, destroy);
    if (shutdown == nullptr && found_.wait.empty()) shutdown = find(Role::join);
    if (destroy == nullptr) destroy = std::exchange(shutdown, nullptr);
    if (shutdown != nullptr) found_.shutdown = call(*shutdown, false, true);
    if (destroy == nullptr) found_.doubts.emplace_back("which function ends the pool");
    found_.destroy = {destroy != nullptr ? call(*destroy, false, true) + ";"
                                         : "/* CHECK: end the pool. */"};
    if (allocates_) found_.destroy.push_back(fmt::format("free({});", found_.handle));
  }

  // The usual submit stays, as tours vary its priority.
  void read_others() {
    std::vector<Declaration> functions;
    std::ranges::copy_if(functions_, std::back_inserter(functions),
                         [this](const Declaration& each) { return is_beside_submit(each); });
    const CHandle handle{handle_ != nullptr ? handle_->type : "", found_.handle,
                         std::bind_front(&CReader::is_handle, this)};
    found_.others = c_members(functions, handle);
    std::erase_if(found_.others, [this](const CMember& other) {
      return std::ranges::count(found_.functions, other.function + "()") != 0 &&
             (other.function != submit_->name || other.member.parameters.size() <= 2);
    });
  }

  const Declarations& declarations_;
  const std::vector<Declaration> functions_;
  const Declaration* submit_ = nullptr;
  const Parameter* argument_ = nullptr;  // Submit's parameters: the task's argument,
  const Parameter* handle_ = nullptr;    // and the pool, unless it is global.
  bool allocates_ = false;               // The caller provides the pool's memory.
  CInterface found_;
};

}  // namespace

std::optional<CInterface> find_c_interface(const Declarations& declarations) {
  return CReader(declarations).read();
}

}  // namespace lifeguard::gate
