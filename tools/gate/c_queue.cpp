// Works out, from its prototypes, how a queue written in C is called.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "tools/gate/c_functions.hpp"
#include "tools/gate/c_members.hpp"
#include "tools/gate/queue_build.hpp"
#include "tools/gate/queue_other_calls.hpp"
#include "tools/gate/queue_vocabulary.hpp"
#include "tools/gate/vocabulary.hpp"

namespace lifeguard::gate {
namespace {

bool is_item_size(const Parameter& parameter) {
  return parameter.is_integer && !has_word(parameter.name, "max num n count") &&
         (has_word(parameter.name, "itemsize elemsize esize") ||
          (has_word(parameter.name, "size sz bytes len") &&
           has_word(parameter.name,
                    "item elem element unit obj object data msg value entry slot")));
}

class CQueueReader {
 public:
  CQueueReader(const Declarations& declarations, const Declaration& type)
      : declarations_(declarations),
        type_(type),
        target_(plain_type(type.result)),
        functions_(c_functions(declarations)) {
    found_.handle = unused_name(declarations, "queue");
    std::erase_if(functions_, [this](const Declaration& function) {
      return !is_handle(function.result) &&
             std::ranges::none_of(function.parameters, [this](const Parameter& parameter) {
               return is_handle(parameter) || is_handle_address(parameter);
             });
    });
    // A static helper may be named like the function that it helps.
    if (std::ranges::any_of(functions_, &Declaration::is_public)) {
      std::erase_if(functions_, std::not_fn(&Declaration::is_public));
    }
  }

  CQueue read() {
    const Declaration* create = find("create new init initialize initialise make alloc open setup");
    const Declaration* destroy = find("destroy free delete dispose deinit fini cleanup release");
    read_create(create);
    if (destroy != nullptr) {
      found_.destroy = call(*destroy, [](const Parameter& /*other*/) { return "0"; }) + ";";
    }
    for (const Declaration& function : functions_) {
      const std::string role = queue_role(function.name, shared_words(functions_, type_.name));
      const CQueue::Call found = role.empty() ? CQueue::Call{} : call_of(function, role);
      if (!found.text.empty()) found_.calls.push_back(found);
      if (&function != create && &function != destroy) found_.others.push_back(function);
    }
    if (!found_.calls.empty()) read_calls_for_tours();
    return found_;
  }

 private:
  [[nodiscard]] std::string handle_type() const {
    return target_.ends_with('*') ? target_ : target_ + " *";
  }
  [[nodiscard]] bool is_handle(const Parameter& parameter) const {
    return handle_type() == "void *" ? parameter.type == type_.name
                                     : plain_type(parameter) == handle_type();
  }
  [[nodiscard]] bool is_handle_address(const Parameter& parameter) const {
    return handle_type() != "void *" && plain_type(parameter) == handle_type() + "*";
  }

  [[nodiscard]] const Declaration* find(std::string_view verbs) const {
    const auto found = std::ranges::find_if(functions_, [&](const Declaration& function) {
      const std::vector<std::string> words = words_of(function.name);
      return has_word(words.back(), verbs) || has_word(words.front(), verbs);
    });
    return found == functions_.end() ? nullptr : &*found;
  }

  // Empty if `argument_for` has nothing for one of the parameters.
  std::string call(const Declaration& function,
                   const std::function<std::string(const Parameter&)>& argument_for) const {
    std::vector<std::string> arguments;
    for (const Parameter& parameter : function.parameters) {
      const bool is_queue = is_handle(parameter) || is_handle_address(parameter);
      arguments.push_back(is_queue ? fmt::format("({}){}{}", parameter.type,
                                                 is_handle(parameter) ? "" : "&", found_.handle)
                                   : argument_for(parameter));
      if (arguments.back().empty()) return "";
    }
    return fmt::format("{}({})", function.name, fmt::join(arguments, ", "));
  }

  void read_create(const Declaration* create) {
    const bool allocates =
        create == nullptr || std::ranges::any_of(create->parameters, [this](const Parameter& each) {
          return is_handle(each);
        });
    if (allocates) {
      const std::string bytes = fmt::format("(sizeof *({})0 + 127) / 128 * 128", handle_type());
      found_.create =
          fmt::format("{0} = memset(aligned_alloc(128, {1}), 0, {1});\n  ", found_.handle, bytes);
    }
    if (create == nullptr) return;
    const std::string text = call(*create, [this](const Parameter& parameter) -> std::string {
      if (is_item_size(parameter)) return found_.copies_items = true, "sizeof(int)";
      if (parameter.is_integer) return std::exchange(found_.takes_capacity, true) ? "" : "capacity";
      if (parameter.is_function) return "0";
      // The caller provides the slots.
      const bool is_storage =
          has_word(parameter.name, "buffer buf storage slots cells array mem memory");
      return is_storage ? fmt::format("({})calloc(capacity + 1, 64)", parameter.type) : "";
    });
    if (text.empty())
      fits_no_queue(fmt::format("Lifeguard cannot tell what to pass to {}().", create->name));
    found_.create += is_handle(create->result) && !allocates
                         ? fmt::format("{} = {};", found_.handle, text)
                         : text + ";";
  }

  void read_calls_for_tours() {
    const CHandle handle{type_.name, found_.handle,
                         std::bind_front(&CQueueReader::is_handle, this)};
    for (const CMember& each : without_helpers(c_members(functions_, handle), declarations_)) {
      const std::string role = asking_role(each.member);
      // With nothing else to end the queue, a "clear" may be what frees it.
      if (role == "clear" && found_.destroy.empty()) continue;
      if (!role.empty())
        found_.for_tours.push_back(
            {role, each.function, each.call(), plain_type(each.member.result)});
    }
  }

  // The item goes in as a number, as a pointer, or as bytes that the queue copies.
  std::string pushed(const Parameter& parameter) const {
    if (parameter.is_integer) return "number";
    if (plain_type(parameter) != "void *") return "";
    return found_.copies_items ? "&number" : "lifeguard_pointer_to_item(number)";
  }

  // Its text is empty if a parameter has no evident use.
  CQueue::Call call_of(const Declaration& function, const std::string& role) const {
    const bool pops = role == "pop" || role == "steal";
    std::string out_type;
    bool has_item = role == "close";
    const std::string text = call(function, [&](const Parameter& parameter) -> std::string {
      if (parameter.is_integer && has_word(parameter.name, "timeout ms millis msec timeoutms"))
        return "1";
      if (std::exchange(has_item, true)) return "";
      if (!pops) return pushed(parameter);
      const std::string type = plain_type(parameter);
      if (!type.ends_with('*') || type.starts_with("struct")) return "";
      out_type = type == "void *" ? "int" : type.substr(0, type.size() - 1);
      return "&out";
    });
    const std::string result = plain_type(function.result);
    const bool returns_item = pops && out_type.empty();
    if (text.empty() || (!pops && !has_item) ||
        (returns_item && result != "void *" && !function.result.is_integer)) {
      return {};
    }
    const bool is_flag = !returns_item && result.ends_with('*');
    return {role,   function.name, is_flag ? "(" + text + " != NULL)" : text,
            result, out_type,      returns_item};
  }

  const Declarations& declarations_;
  const Declaration& type_;
  const std::string target_;
  std::vector<Declaration> functions_;
  CQueue found_;
};

}  // namespace

CQueue read_c_queue(const Declarations& declarations, const Declaration& type) {
  CQueue queue = CQueueReader(declarations, type).read();
  if (queue.calls.empty()) {
    fits_no_queue(
        fmt::format("no function pushes a number or a void* to a {}, or pops one.", type.name));
  }
  return queue;
}

}  // namespace lifeguard::gate
