#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

namespace lifeguard::testing {

inline ::testing::AssertionResult has(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) {
    return ::testing::AssertionSuccess() << '"' << part << "\" is in:\n" << text;
  }
  return ::testing::AssertionFailure() << '"' << part << "\" is not in:\n" << text;
}

// The message of the exception that the call throws.
std::string error_from(auto&& call) {
  try {
    call();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace lifeguard::testing
