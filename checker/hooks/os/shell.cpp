// system(), for the commands with which tests clear and make their folders. No shell is
// started: they change only the private layer of file_layer.hpp.
#include <algorithm>
#include <cctype>
#include <span>
#include <string>
#include <vector>

#include "checker/hooks/hook.hpp"
#include "checker/hooks/os/files.hpp"

namespace lifeguard::checker {
namespace {

// Each name takes a step, as other threads may see the command half done.
Inode* look_up(const std::string& path, std::uintptr_t site) {
  enter_file_system(site);
  return find_inode(path);
}

// Each answers whether it succeeded.
bool remove_as_rm(const std::string& path, std::string_view options, std::uintptr_t site) {
  const Inode* inode = look_up(path, site);
  if (inode == nullptr) return options.find('f') != std::string_view::npos;
  if (inode->kind == Inode::Kind::folder) {
    if (options.find_first_of("rR") == std::string_view::npos) return false;
    for (const std::string& name : names_in_folder(path))
      remove_as_rm(std::string(path).append("/").append(name), options, site);
    if (look_up(path, site) != nullptr && !names_in_folder(path).empty()) return false;
  }
  put_inode(path, nullptr);
  return true;
}

bool make_as_mkdir(const std::string& path, bool with_parents, std::uintptr_t site) {
  if (with_parents && look_up(path, site) == nullptr) make_as_mkdir(parent_of(path), true, site);
  if (const Inode* inode = look_up(path, site))
    return with_parents && inode->kind == Inode::Kind::folder;
  return create_inode(path, Inode::Kind::folder, ACCESSPERMS) == 0;
}

// Empty if the shell would do more than split it.
std::vector<std::string> plain_words_of(std::string_view command) {
  std::vector<std::string> words(1);
  for (const char letter : command) {
    if (letter != ' ' && std::isalnum(static_cast<unsigned char>(letter)) == 0 &&
        std::string_view("-_./+,:@").find(letter) == std::string_view::npos)
      return {};
    if (letter == ' ') {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace

LIFEGUARD_MODEL(int, system, (const char* command)) {
  if (command == nullptr) return 1;
  std::vector<std::string> words = plain_words_of({command, read_text(command)});
  std::string options;
  for (const std::string& word : words) options += word.starts_with('-') ? word.substr(1) : "";
  std::erase_if(words, [](const std::string& word) { return word.starts_with('-'); });
  const bool removes = words.size() >= 2 && words[0] == "rm";
  const bool makes = words.size() >= 2 && words[0] == "mkdir";
  if ((!removes && !makes) || options.find_first_not_of(removes ? "rRf" : "p") != std::string::npos)
    refuse("the program calls system, which is modelled only for a plain rm or mkdir");
  constexpr int exited_with_one = 1 << 8;
  int status = 0;
  const std::uintptr_t site = LIFEGUARD_SITE;
  for (const std::string& name : std::span(words).subspan(1)) {
    const std::string path = resolve_path("", name.c_str());
    if (!(removes ? remove_as_rm(path, options, site)
                  : make_as_mkdir(path, !options.empty(), site)))
      status = exited_with_one;
  }
  return status;
}

}  // namespace lifeguard::checker
