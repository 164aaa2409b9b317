// Spells places and values as the program's author would. No spelling holds an address.
#pragma once

#include <string>
#include <unordered_map>

#include "checker/explain/history.hpp"

namespace lifeguard::explain {

struct Spelling {
  std::string text;              // "pool->slots[3].turn"
  const Type* type = nullptr;    // Null if unknown; opaque if the place is not exactly one value.
  bool internal = false;         // Only a library knows what this part of it means.
  bool anonymous = false;        // The text holds no name from the source: "lambda#2".
  std::string_view member_of{};  // The class that declares the last member in the text.
};

// Whether the bits are those that fresh memory is filled with.
bool is_junk(std::uint64_t bits, std::size_t size);

class Names {
 public:
  explicit Names(const History& history);

  // Tells apart the variables that share a name: "lock@queue.c", "worker 1's head".
  void tell_namesakes_apart(const std::deque<Object>& objects,
                            const std::vector<std::string>& threads);

  Spelling of(Place place, std::size_t size) const;

  // The object as a whole: "*pool", "Node#2".
  std::string of(const Object& object) const;

  // "Node*": for a pointer's value, where the object is named after that very pointer.
  static std::string pointer_type(const Object& object);

  // Empty if the value would mean nothing to a reader.
  std::string value(std::uint64_t bits, std::size_t size, const Type* type, Place target) const;

 private:
  struct Root {
    std::string text;
    bool pointer = false;    // The text names a pointer to the object.
    bool anonymous = false;  // The text only says what kind of thing it is.
  };

  const Root& root_of(const Object& object) const;
  Root derive_root(const Object& object) const;
  void number_lookalikes(const std::deque<Object>& objects);
  std::string pointer_value(std::uint64_t bits, const Type* pointee, Place target) const;
  std::string record_value(std::uint64_t bits, const Type& type) const;

  const DebugInfo& debug_;
  std::unordered_map<const Object*, int> numbers_;
  std::unordered_map<const Object*, std::string> full_names_;
  mutable std::unordered_map<const Object*, Root> roots_;
};

}  // namespace lifeguard::explain
