// The stored form of a result. docs/reports.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "tools/report/result.hpp"

namespace lifeguard::report {

inline constexpr int json_schema = 1;

std::string to_json(const Result& result);

// The same in fewer bytes, for one of Lifeguard's processes to hand to another.
std::string to_message(const Result& result);

// Reads either. Throws std::runtime_error, with the cause, if the text is not a report.
Result from_json(std::string_view text);

}  // namespace lifeguard::report
