// The user database. It is the same on every machine: root, nobody, and the user of the process.
#include "checker/hooks/os/users.hpp"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <optional>
#include <string_view>

#include "checker/hooks/hook.hpp"

namespace lifeguard::checker {
namespace {

struct User {
  const char* name;
  uid_t id;
  const char* home;
};

// Null past the last.
const User* user_at(std::size_t index) {
  constexpr uid_t nobody = 65534;
  static const std::array<User, 3> users{
      {{"root", 0, "/root"}, {"nobody", nobody, "/nonexistent"}, {"user", getuid(), "/home/user"}}};
  const std::size_t count = users[2].id == 0 || users[2].id == nobody ? 2 : 3;
  return index < count ? &users[index] : nullptr;
}

template <class Matches>
const User* find_user(Matches matches) {
  std::size_t index = 0;
  while (user_at(index) != nullptr && !matches(*user_at(index))) ++index;
  return user_at(index);
}

const User* user_named(const char* name) {
  const std::string_view wanted(name, read_text(name));
  return find_user([&](const User& user) { return user.name == wanted; });
}
const User* user_with(uid_t id) {
  return find_user([&](const User& user) { return user.id == id; });
}

// The strings are constants, so the reentrant functions need none of their caller's buffer.
passwd* entry_for(const User* user, passwd* entry) {
  if (user == nullptr) return nullptr;
  const auto text = [](const char* constant) { return const_cast<char*>(constant); };
  write_value(entry, {text(user->name), text("x"), user->id, user->id, text(""), text(user->home),
                      text("/bin/sh")});
  return entry;
}

LIFEGUARD_STATE passwd shared_entry{};
const NamedState entry_name(shared_entry, "getpwnam's and getpwuid's result");
LIFEGUARD_STATE std::size_t next_user = 0;
LIFEGUARD_STATE std::optional<uid_t> assumed_user;

}  // namespace

uid_t effective_user(std::uintptr_t site) {
  static const bool may_change = image().imports("seteuid");
  if (may_change && !port.alone) touch(&assumed_user, Order::relaxed, site);
  return assumed_user.value_or(getuid());
}

LIFEGUARD_MODEL(uid_t, geteuid, ()) { return effective_user(LIFEGUARD_SITE); }
LIFEGUARD_MODEL(int, seteuid, (uid_t id)) {
  effective_user(LIFEGUARD_SITE);
  if (getuid() != 0 && id != getuid()) return fail_with(EPERM);
  assumed_user = id;
  return 0;
}

LIFEGUARD_LOGGED(passwd*, getpwnam, (const char* name)) {
  return entry_for(user_named(name), &shared_entry);
}
LIFEGUARD_LOGGED(passwd*, getpwuid, (uid_t id)) { return entry_for(user_with(id), &shared_entry); }

LIFEGUARD_LOGGED(int, getpwnam_r,
                 (const char* name, passwd* entry, char* /*buffer*/, std::size_t /*size*/,
                  passwd** found)) {
  write_value(found, entry_for(user_named(name), entry));
  return 0;
}
LIFEGUARD_LOGGED(int, getpwuid_r,
                 (uid_t id, passwd* entry, char* /*buffer*/, std::size_t /*size*/,
                  passwd** found)) {
  write_value(found, entry_for(user_with(id), entry));
  return 0;
}

LIFEGUARD_LOGGED(passwd*, getpwent, ()) {
  write_value(&next_user, next_user + 1);
  return entry_for(user_at(next_user - 1), &shared_entry);
}
LIFEGUARD_LOGGED(void, setpwent, ()) { write_value(&next_user, 0); }
LIFEGUARD_ALIAS(endpwent, setpwent);

LIFEGUARD_LOGGED(const char*, getlogin, ()) { return user_with(getuid())->name; }

}  // namespace lifeguard::checker
