// Lets one source file hold many small programs. The first argument names the one to run.
//
//   CASE(unguarded_counter, "data-race") { ... }
//
// The text is a shell pattern for what the checker must say: "verified", "no-bug-found: REASON",
// "unsupported: REASON", the kind of a bug, or "KIND in LIBRARY".
#pragma once

struct Case {
  const char* name;
  void (*run)(void);  // NOLINT(modernize-redundant-void-arg): C includes this too.
};

// The linker gathers the section into one array.
#define CASE(name, expected)                                                              \
  static void name(void);                                                                 \
  __attribute__((used, section("cases"))) static struct Case name##_case = {#name, name}; \
  static void name(void)

// For a correct program that is too large to prove in a test.
#define LARGE_CASE(name) CASE(name, "")
