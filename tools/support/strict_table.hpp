// Reads a TOML table so that every mistake is an error that names its line.
#pragma once

#include <toml++/toml.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lifeguard::support {

using Names = std::vector<std::string>;

// Throws UserError, as do the members of StrictTable.
toml::table parse_toml(const std::filesystem::path& file);

// A getter returns its fallback, or an empty value, if the key is absent.
class StrictTable {
 public:
  explicit StrictTable(const toml::table& table) : table_(&table) {}

  void allow_only(const Names& keys) const;
  void require(const Names& keys) const;
  // Both at once.
  void expect(const Names& required, Names optional = {}) const;
  void require_version(int newest) const;
  bool has(std::string_view key) const { return table_->contains(key); }
  bool has_text(std::string_view key) const { return (*table_)[key].is_string(); }

  // With choices, the text must be one of them.
  std::string text(std::string_view key, const Names& choices = {}) const;
  Names texts(std::string_view key, const Names& choices = {}) const;
  bool flag(std::string_view key) const;
  double number(std::string_view key, double fallback) const;
  std::int64_t integer(std::string_view key, std::int64_t fallback, std::int64_t least,
                       std::int64_t most) const;
  std::vector<int> integers(std::string_view key) const;
  StrictTable table(std::string_view key) const;
  std::vector<StrictTable> tables(std::string_view key) const;

  // Names the key's line, or the table's if the key is absent.
  [[noreturn]] void reject(std::string_view key, std::string_view problem) const;

 private:
  const toml::array& list(std::string_view key, toml::node_type type,
                          std::string_view expected) const;

  const toml::table* table_;
};

}  // namespace lifeguard::support
