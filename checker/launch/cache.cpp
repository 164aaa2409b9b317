#include "checker/launch/cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <map>
#include <memory>
#include <set>
#include <sstream>

#include "tools/support/errors.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::checker {

namespace fs = std::filesystem;

namespace {

using Paths = std::set<fs::path>;

// What a step read, and whether each file must be read again to tell that it is the same.
using Inputs = std::map<std::string, bool>;

constexpr std::string_view header_query = "__has_include";
constexpr std::chrono::days unused_entry_lifetime{14};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool usable_directory(const fs::path& path) {
  std::error_code ignored;
  fs::create_directories(path, ignored);
  return access(path.c_str(), W_OK) == 0;
}

fs::path choose_cache_directory() {
  if (const fs::path chosen = variable("LIFEGUARD_CACHE"); !chosen.empty()) {
    if (usable_directory(chosen)) return fs::absolute(chosen);
    throw support::UserError(fmt::format("cannot write to LIFEGUARD_CACHE, {}", chosen.string()));
  }
  fs::path base = variable("XDG_CACHE_HOME");
  if (!base.is_absolute()) base = fs::path(variable("HOME")) / ".cache";
  if (base.is_absolute() && usable_directory(base / "lifeguard")) return base / "lifeguard";
  static const support::TemporaryDirectory
      for_this_run;  // Containers often have no home to write to.
  return for_this_run.path();
}

std::string hexadecimal(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string digest_of_file(const fs::path& path) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::ifstream file(path, std::ios::binary);
  for (std::array<char, 1 << 16> block; file.read(block.data(), block.size()).gcount() != 0;)
    XXH3_128bits_update(state.get(), block.data(), file.gcount());
  return hexadecimal(XXH3_128bits_digest(state.get()));
}

// Nobody edits a package's files, so their size and date will do. There are hundreds of them.
bool must_be_read(const std::string& input, const BuildStep& step) {
  constexpr std::array packages{"/usr/include/", "/usr/lib/", "/usr/bin/", "/lib/", "/lib64/"};
  if (std::ranges::none_of(packages, [&](const char* start) { return input.starts_with(start); }))
    return true;
  return step.kind == BuildStep::Kind::compile && fs::is_regular_file(input) &&
         support::read_file(input).find(header_query) != std::string::npos;
}

// Both the compiler, with -MP, and the linker end a dependency file with a line "path:" an input.
// `known` spares it reading some of them.
Inputs inputs_reported(const fs::path& dependency_file, const BuildStep& step,
                       const Inputs& known) {
  Inputs inputs;
  if (!step.source.empty()) inputs[step.source];
  std::istringstream lines(support::read_file(dependency_file));
  for (std::string line; std::getline(lines, line);) {
    if (!line.ends_with(':')) continue;
    line.pop_back();
    for (const std::string_view escape : {"\\ ", "\\#", "$$"}) {
      for (auto at = line.find(escape); at != std::string::npos; at = line.find(escape, at + 1)) {
        line.erase(at, 1);
      }
    }
    inputs[fs::absolute(line)];
  }
  for (auto& [input, is_read] : inputs)
    is_read = known.contains(input) ? known.at(input) : must_be_read(input, step);
  return inputs;
}

// The entry may be a link into a read-only cache.
void replace_entry(const fs::path& entry, std::string_view text) {
  if (fs::is_symlink(entry)) fs::remove(entry);
  support::write_file(entry, text);
}

void write_listing(const fs::path& listing, const Inputs& inputs) {
  std::string text;
  for (const auto& [input, is_read] : inputs) text += fmt::format("{:d}{}\n", is_read, input);
  replace_entry(listing, text);
}

Inputs read_listing(const fs::path& listing) {
  Inputs inputs;
  std::istringstream lines(support::read_file(listing));
  for (std::string line; std::getline(lines, line) && !line.empty();)
    inputs[line.substr(1)] = line[0] != '0';
  return inputs;
}

// Where a new file could hide one of the inputs.
Paths search_folders(const BuildStep& step) {
  Paths folders;
  if (!step.source.empty()) folders.insert(step.source.parent_path());
  const auto& words = step.command.arguments;
  for (std::size_t i = 0; i < words.size(); ++i) {
    for (const std::string_view option : {"-I", "-L", "-iquote", "-isystem"}) {
      if (!words[i].starts_with(option)) continue;
      const bool separate = words[i] == option && i + 1 < words.size();
      folders.insert(separate ? words[i + 1] : words[i].substr(option.size()));
    }
  }
  return folders;
}

// The files in the folder that an #include of one of the inputs might find.
std::string namesakes(const fs::path& folder, const Inputs& inputs) {
  std::set<std::string, std::less<>> entries;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    entries.insert(entry.path().filename());
  }
  std::string found;
  if (entries.empty()) return found;
  for (const auto& input : inputs) {
    const std::string_view path = input.first;
    for (auto at = path.find('/'); at != std::string::npos; at = path.find('/', at + 1)) {
      const auto tail = path.substr(at + 1);
      if (entries.contains(tail.substr(0, tail.find('/'))) &&
          fs::is_regular_file(folder / tail, ignored)) {
        found += folder / tail;
      }
    }
  }
  return found;
}

// Which of the headers that a file asks about with __has_include exist now. The compiler lists only
// those that did.
std::string optional_headers(const fs::path& file, std::string_view text, Paths folders) {
  if (text.find(header_query) == std::string_view::npos) return "";
  folders.insert({file.parent_path(), "/usr/include", "/usr/local/include"});
  std::string found;
  std::error_code ignored;
  for (auto at = text.find(header_query); at != std::string_view::npos;
       at = text.find(header_query, at + 1)) {
    const auto open = text.find_first_not_of("_next (", at + header_query.size());
    if (open == std::string_view::npos ||
        text.substr(at, open - at).find('(') == std::string_view::npos)
      continue;
    const bool is_literal = text[open] == '<' || text[open] == '"';
    const std::string_view name =
        text.substr(open + 1, text.find_first_of(">\"\n", open + 1) - open - 1);
    for (const fs::path& folder : folders) {
      // A macro may name any file, so any change to a folder counts.
      if (!is_literal && !file.string().starts_with("/usr/"))
        found += std::to_string(fs::last_write_time(folder, ignored).time_since_epoch().count());
      if (is_literal && fs::exists(folder / name, ignored)) found += folder / name;
    }
  }
  return found;
}

fs::path seal_of(fs::path product) { return product += ".hash"; }

// An earlier step's product has just been compared with its seal, and may be large.
bool is_product(const fs::path& input) {
  return input.parent_path() == cache_directory() / "builds" && fs::exists(seal_of(input));
}

std::string product_name(std::string recipe, const BuildStep& step, const Inputs& inputs) {
  const Paths folders = search_folders(step);
  for (const auto& [input, is_read] : inputs) {
    recipe += input;
    struct stat status {};
    if (stat(input.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
      recipe += "missing";
    } else if (!is_read) {
      recipe +=
          fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    } else if (is_product(input)) {
      recipe += support::read_file(seal_of(input));
    } else if (step.kind == BuildStep::Kind::link) {
      recipe += digest_of_file(input);
    } else {
      const std::string text = support::read_file(input);
      recipe += digest(text) + optional_headers(input, text, folders);
    }
  }
  for (const fs::path& folder : folders) recipe += namesakes(folder, inputs);
  return digest(recipe) + (step.kind == BuildStep::Kind::compile ? ".o" : "");
}

std::string command_digest(const BuildStep& step) {
  std::string recipe = step.tool;
  for (const std::string& word : step.command.arguments) {
    recipe += word + '\0';
    if (word.starts_with('@')) recipe += support::read_file(word.substr(1));
  }
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    recipe += variable(name) + '\0';
  }
  return digest(recipe);
}

fs::path listing_of(const BuildStep& step) {
  return cache_directory() / "builds" / (command_digest(step) + ".inputs");
}

Inputs inputs_of_prelude(const BuildStep& step) {
  return step.prelude ? read_listing(listing_of(*step.prelude)) : Inputs();
}

// Marks an entry, or a link to one, as used. False if it does not exist.
bool touch(const fs::path& entry) {
  return utimensat(AT_FDCWD, entry.c_str(), nullptr, AT_SYMLINK_NOFOLLOW) == 0;
}

void remove_unused_entries(const fs::path& folder) {
  const auto now = fs::file_time_type::clock::now();
  const fs::path stamp = folder / "last-sweep";
  std::error_code ignored;
  if (fs::last_write_time(stamp, ignored) > now - std::chrono::days(1)) return;
  replace_entry(stamp, "");
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (!entry.is_symlink(ignored) && entry.last_write_time(ignored) < now - unused_entry_lifetime)
      fs::remove_all(entry, ignored);
  }
}

void run_tool(const BuildStep& step, const fs::path& product, const fs::path& dependency_file) {
  support::Command command = step.command;
  auto& words = command.arguments;
  words.insert(words.end(), {"-o", product});
  if (step.kind == BuildStep::Kind::compile) {
    words.insert(words.end(), {"-MD", "-MP", "-MF", dependency_file});
  } else {
    if (!step.runs_linker_itself) words.emplace_back("-Xlinker");
    words.push_back("--dependency-file=" + dependency_file.string());
  }
  command.environment["TMPDIR"] = product.parent_path();
  const support::Completion completion = support::run_process(command);
  if (support::interrupted()) throw support::Interrupted();
  if (completion.timed_out) {
    throw support::CompileError(
        fmt::format("the compiler took more than {} s", command.limits.wall_seconds));
  }
  if (completion.exit_code != 0) {
    throw support::CompileError(
        fmt::format("the program does not {}\n{}",
                    step.kind == BuildStep::Kind::compile ? "compile" : "link", completion.errors));
  }
}

}  // namespace

fs::path cache_directory() {
  static const fs::path directory = choose_cache_directory();
  return directory;
}

std::string digest(std::string_view bytes) {
  return hexadecimal(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string dry_run_cached(BuildStep step) {
  step.command.arguments.emplace_back("-###");
  const fs::path entry = cache_directory() / "builds" / (command_digest(step) + ".plan");
  if (touch(entry)) return support::read_file(entry);
  const support::Completion completion = support::run_process(step.command);
  if (completion.exit_code != 0) return "";
  support::write_file(entry, completion.errors);
  return completion.errors;
}

fs::path build_cached(const BuildStep& step) {
  const fs::path folder = cache_directory() / "builds";
  const fs::path listing = listing_of(step);
  const std::string key = listing.stem();
  if (touch(listing)) {
    fs::path product = folder / product_name(key, step, read_listing(listing));
    const bool is_whole = touch(product) && touch(seal_of(product)) &&
                          support::read_file(seal_of(product)) == digest_of_file(product);
    if (is_whole) return product;
  }

  remove_unused_entries(folder);
  const support::TemporaryDirectory scratch(folder);
  const fs::path draft = scratch.path() / "product";
  const fs::path dependency_file = scratch.path() / "inputs";
  const auto started = fs::last_write_time(scratch.path());
  run_tool(step, draft, dependency_file);

  const Inputs inputs = inputs_reported(dependency_file, step, inputs_of_prelude(step));
  fs::path product = folder / product_name(key, step, inputs);
  // What was saved while the compiler ran may not be what it read.
  const auto finished = fs::last_write_time(draft);
  const bool edited = std::ranges::any_of(inputs, [&](const auto& entry) {
    if (!entry.second) return false;
    const fs::path input = entry.first;
    std::error_code ignored;
    const auto written = fs::last_write_time(input, ignored);
    return input.parent_path() != folder && written > started &&
           written <= finished + std::chrono::seconds(1);
  });
  if (edited) product.replace_filename(scratch.path().filename() += product.filename());
  replace_entry(seal_of(product), digest_of_file(draft));
  fs::rename(draft, product);
  write_listing(listing, inputs);
  return product;
}

}  // namespace lifeguard::checker
