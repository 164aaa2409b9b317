#include "catalogue/exhibit.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "checker/launch/files.hpp"
#include "checker/launch/launch.hpp"
#include "report/suggest.hpp"

namespace lifeguard::catalogue {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

// One table of a manifest. Each complaint names the file and the line.
class Section {
 public:
  Section(const toml::table& table, const Names& keys) : table_(table) {
    for (const auto& [key, value] : table) {
      if (std::ranges::count(keys, key.str()) != 0) continue;
      refuse(value.source(),
             fmt::format("unknown key '{}'{}", key.str(), report::did_you_mean(key.str(), keys)));
    }
  }

  [[noreturn]] static void refuse(const toml::source_region& where, std::string_view why) {
    throw checker::UserError(fmt::format("{}:{}: {}", *where.path, where.begin.line, why));
  }

  bool has(const char* key) const { return table_.contains(key); }

  template <class T>
  const auto& get(const char* key) const {
    if (!has(key)) refuse(table_.source(), fmt::format("'{}' is missing", key));
    return as<T>(*table_.get(key), key);
  }

  template <class T>
  std::vector<T> list(const char* key) const {
    std::vector<T> values;
    for (const toml::node& value : get<toml::array>(key)) values.push_back(*as<T>(value, key));
    return values;
  }

  int number(const char* key, int most) const {
    const auto& value = get<std::int64_t>(key);
    if (*value >= 1 && *value <= most) return static_cast<int>(*value);
    refuse(value.source(), fmt::format("'{}' must be from 1 to {}", key, most));
  }

  std::string one_of(const char* key, const Names& choices) const {
    const auto& value = get<std::string>(key);
    if (std::ranges::count(choices, *value) != 0) return *value;
    refuse(value.source(), fmt::format("'{}' must be one of: {}", key, fmt::join(choices, ", ")));
  }

 private:
  template <class T>
  static auto as(const toml::node& node, const char* key) -> decltype(*node.as<T>()) {
    if (!node.is<T>()) refuse(node.source(), fmt::format("'{}' has the wrong type of value", key));
    return *node.as<T>();
  }

  const toml::table& table_;
};

toml::table parse_manifest(const fs::path& file) {
  try {
    return toml::parse(checker::read_file(file), file.string());
  } catch (const toml::parse_error& error) {
    Section::refuse(error.source(), error.description());
  }
}

void read_manifest(Exhibit& exhibit) {
  const toml::table manifest = parse_manifest(exhibit.folder / "exhibit.toml");
  const Section top(manifest, {"topic", "order", "classic", "small", "workers", "tasks", "article",
                               "show", "change", "expect"});
  exhibit.topic = *top.get<std::string>("topic");
  exhibit.order = top.number("order", INT32_MAX);
  exhibit.classic = top.has("classic") && *top.get<bool>("classic");
  exhibit.small = top.has("small") && *top.get<bool>("small");
  exhibit.workload = {top.number("workers", Workload::largest),
                      top.number("tasks", Workload::largest)};
  if (top.has("show")) exhibit.show = top.list<std::string>("show");
  if (top.has("article")) {
    const auto threads = top.list<std::int64_t>("article");
    exhibit.article.assign(threads.begin(), threads.end());
  }

  const Section change(top.get<toml::table>("change"), {"naive", "fixed", "pieces"});
  exhibit.naive_file = *change.get<std::string>("naive");
  exhibit.fixed_file = *change.get<std::string>("fixed");
  exhibit.pieces = change.list<std::string>("pieces");

  const Section expect(top.get<toml::table>("expect"), {"checker", "rapidcheck", "tsan", "stress"});
  exhibit.expected = {.checker = expect.list<std::string>("checker"),
                      .rapidcheck = expect.one_of("rapidcheck", {"finds", "misses"}),
                      .tsan = expect.one_of("tsan", {"reports", "silent", "misses"}),
                      .stress = expect.one_of("stress", {"finds", "by luck"})};
}

void read_lesson(Exhibit& exhibit) {
  const fs::path file = exhibit.folder / "lesson.md";
  const std::string text = boost::erase_all_copy(checker::read_file(file), "\r");
  constexpr std::string_view fix_heading = "\n## The fix";
  const std::size_t title = text.find("# ");
  const std::size_t lesson = text.find('\n', title);
  const std::size_t fix = text.find(fix_heading, lesson);
  if (fix == std::string::npos) {
    throw checker::UserError(
        fmt::format("{} needs a '# Title' and then a '## The fix'", file.string()));
  }
  exhibit.title = boost::trim_copy(text.substr(title + 2, lesson - title - 2));
  exhibit.lesson = boost::trim_copy(text.substr(lesson, fix - lesson));
  exhibit.fix = boost::trim_copy(text.substr(fix + fix_heading.size()));
}

std::vector<Exhibit> load_all() {
  std::vector<Exhibit> exhibits;
  for (const auto& entry : fs::directory_iterator(checker::share_directory() / "models/exhibits")) {
    if (entry.is_directory()) exhibits.push_back(load_exhibit(entry.path()));
  }
  std::ranges::sort(exhibits, {},
                    [](const Exhibit& exhibit) { return std::tie(exhibit.order, exhibit.name); });
  return exhibits;
}

}  // namespace

Exhibit load_exhibit(const fs::path& folder) {
  Exhibit exhibit;
  exhibit.folder = fs::canonical(folder);
  exhibit.name = exhibit.folder.filename();
  read_manifest(exhibit);
  read_lesson(exhibit);
  return exhibit;
}

const std::vector<Exhibit>& all_exhibits() {
  static const std::vector<Exhibit> exhibits = load_all();
  return exhibits;
}

Exhibit find_exhibit(const std::string& name) {
  const std::string spelling = boost::replace_all_copy(boost::to_lower_copy(name), "_", "-");
  Names names;
  for (const Exhibit& exhibit : all_exhibits()) {
    if (exhibit.name == spelling) return exhibit;
    names.push_back(exhibit.name);
  }
  if (fs::is_directory(name)) return load_exhibit(name);
  const std::string suggestion = report::did_you_mean(spelling, names);
  throw checker::UserError(fmt::format("there is no exhibit '{}'{}", name,
                                       suggestion.empty() ? "; see 'lifeguard list'" : suggestion));
}

}  // namespace lifeguard::catalogue
