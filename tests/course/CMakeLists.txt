lifeguard_add_gtest(course_test LABEL model
  SOURCES answers_test.cpp course_test.cpp grade_test.cpp input_test.cpp
  LIBRARIES lifeguard_course lifeguard_test_support nlohmann_json::nlohmann_json pugixml::pugixml)
set_tests_properties(course_test PROPERTIES ENVIRONMENT "GTEST_FILTER=-Long*")

add_test(NAME course_long_test COMMAND course_test --gtest_filter=Long*)
set_tests_properties(course_long_test PROPERTIES LABELS long)
