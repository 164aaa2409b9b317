include_guard()

# Registers the tests of `target` that match a GoogleTest filter as one ctest test.
function(lifeguard_add_conformance_test name target label filter)
  add_test(NAME ${name} COMMAND ${target} --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES LABELS ${label}
                       ENVIRONMENT "LIFEGUARD_CACHE=${PROJECT_BINARY_DIR}/cache;${ARGN}")
endfunction()

# A GoogleTest executable that launches searches itself. Like the command, it finds the runtime
# from its own place, one folder below the build folder.
function(lifeguard_add_conformance_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_compile_options(${name} PRIVATE ${LIFEGUARD_WARNINGS} -O0)
  target_link_libraries(${name} PRIVATE GTest::gtest_main lifeguard_test_support ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endfunction()
