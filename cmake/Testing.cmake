find_package(GTest REQUIRED)

# One GoogleTest executable, registered as one ctest test under LABEL.
function(lifeguard_add_gtest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  # Tests run for moments and compile for much longer.
  target_compile_options(${name} PRIVATE ${LIFEGUARD_WARNINGS} -O0)
  target_link_libraries(${name} PRIVATE GTest::gtest_main ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS ${arg_LABEL})
endfunction()
