#include "checker/launch/libcxx.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "checker/base/test_frameworks.hpp"
#include "checker/launch/binary.hpp"
#include "checker/launch/launch.hpp"
#include "tools/support/files.hpp"

namespace lifeguard::checker {
namespace {

bool tells_libraries_apart(const std::string& file) {
  static const RE2 macro("_LIBCPP_|__GLIBCXX__", RE2::Latin1);
  const bool is_own = !file.starts_with("/usr/include/") && !file.starts_with("/usr/lib/") &&
                      !file.starts_with("/usr/bin/") &&
                      !file.starts_with(share_directory().string()) && !is_test_framework(file);
  return is_own && RE2::PartialMatch(support::read_file(file), macro);
}

}  // namespace

Flags libcxx_marks(Flags command, const std::filesystem::path& source) {
  static const RE2 header_line(R"((?m)^\.+ (.*)$)", RE2::Latin1);
  const support::TemporaryDirectory scratch;
  extend(command, {"-E", "-H", "-x", "c++", source, "-o", scratch.path() / "preprocessed"});
  const std::string headers = support::run_process({.arguments = command}).errors;
  re2::StringPiece rest(headers);
  std::string file = source;
  while (!tells_libraries_apart(file)) {
    if (RE2::FindAndConsume(&rest, header_line, &file)) continue;
    file.clear();
    break;
  }
  return {"-include", share_directory() / "checker/overlay/asked_for_libcxx.hpp",
          fmt::format("-DLIFEGUARD_FILE_THAT_CAN_TELL={:?}",
                      std::filesystem::path(file).filename().string())};
}

void account_for_libcxx(const std::filesystem::path& executable, report::Result& result) {
  const std::optional files = section_of(executable, "lifeguard_libcxx");
  if (!files) return;
  result.detected.emplace_back("The program asks for libc++, and was checked with libstdc++.");
  const std::size_t first = files->find_first_not_of('\0');
  if (first == std::string::npos || !result.shard_complete) return;
  result.verdict = report::Verdict::no_bug_found;
  result.shard_complete = false;
  result.reason = fmt::format(
      "every schedule was covered, but with libstdc++, and {} may hold other code for libc++",
      files->c_str() + first);
}

}  // namespace lifeguard::checker
