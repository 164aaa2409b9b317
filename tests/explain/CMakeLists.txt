# Like the command, it looks for share/ and lib/ beside its own folder.
add_executable(explain_test account_test.cpp rates_test.cpp)
set_target_properties(explain_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_compile_options(explain_test PRIVATE ${LIFEGUARD_WARNINGS} -O0)
target_link_libraries(explain_test PRIVATE GTest::gtest_main lifeguard_gate lifeguard_test_support)

add_test(NAME explain_test COMMAND explain_test --gtest_filter=-*Long*)
add_test(NAME explain_long COMMAND explain_test --gtest_filter=*Long*)
set_tests_properties(explain_test explain_long PROPERTIES
  ENVIRONMENT "LIFEGUARD_CACHE=${PROJECT_BINARY_DIR}/cache")
set_tests_properties(explain_test PROPERTIES LABELS model)
set_tests_properties(explain_long PROPERTIES LABELS long)
