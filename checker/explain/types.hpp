// The program's types as its author thinks of them: the standard library's members have no names.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace lifeguard::explain {

struct Type;

struct Member {
  std::string name;  // Empty for a base class, and for a library's own business.
  std::size_t offset = 0;
  const Type* type = nullptr;
};

struct Type {
  enum class Kind {
    opaque,
    signed_integer,
    unsigned_integer,
    boolean,
    character,
    real,
    enumeration,
    pointer,
    array,
    record
  };

  Kind kind = Kind::opaque;
  std::string name{};
  std::size_t size = 0;           // 0 for void, or if unknown.
  const Type* element = nullptr;  // Of a pointer or an array.
  std::vector<Member> members{};
  std::map<std::uint64_t, std::string> enumerators{};
  bool standard = false;   // A record of the standard library.
  bool reference = false;  // A pointer that is written as the object itself.
  bool solitary = false;   // A record whose block may be longer than it without being an array.
};

// Whether it is a std::vector, deque, queue or stack.
bool is_sequence(const Type& type);

class Types {
 public:
  // Never null. The type lives as long as this object.
  const Type* of(std::optional<Dwarf_Die> die);

 private:
  void read_array(Dwarf_Die die, Type& type);
  void read_record(Dwarf_Die die, Type& type);
  void read_member(Dwarf_Die die, Type& record);

  std::unordered_map<Dwarf_Off, Type> known_;
};

// The part of an object that an access touches.
struct Part {
  std::string path;             // ".slots[3].turn"
  const Type* leaf = nullptr;   // Set if the access is exactly one scalar, or one plain record.
  const Type* named = nullptr;  // The innermost part that the path spells out.
  const Type* owner = nullptr;  // The record that declares the path's last member.
  std::size_t offset_in_named = 0;
  bool internal = false;  // It is only a piece of a standard class, such as a vector's end.
};

// A size of 0 asks for the innermost named part that starts at the offset or covers it.
Part part_at(const Type& type, std::size_t offset, std::size_t size);

}  // namespace lifeguard::explain
