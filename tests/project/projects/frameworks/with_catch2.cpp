#include <catch2/catch.hpp>

#include "counting.hpp"

TEST_CASE("loses") {
  const int total = count_twice(true, [] {});
  REQUIRE(total == 2);
}

TEST_CASE("keeps, [with] odd \"signs\"") {
  CHECK(count_twice(false, [] { CHECK(1 == 1); }) == 2);
}

TEST_CASE("may fail", "[!mayfail]") { CHECK(1 == 2); }
TEST_CASE("is filtered out", "[slow]") { FAIL(); }

TEST_CASE("throws") { throw std::runtime_error("no luck"); }
