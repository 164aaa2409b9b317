lifeguard_add_gtest(project_test LABEL unit
  SOURCES frameworks_test.cpp habits_test.cpp layouts_test.cpp parts_test.cpp project_test.cpp
  LIBRARIES lifeguard_project lifeguard_test_support)
target_compile_definitions(project_test PRIVATE LIFEGUARD_BIN="${PROJECT_BINARY_DIR}/bin")
set_property(TEST project_test PROPERTY ENVIRONMENT "GTEST_FILTER=-Long*")

add_test(NAME project_test_long COMMAND project_test "--gtest_filter=Long*")
set_property(TEST project_test_long PROPERTY LABELS long)
