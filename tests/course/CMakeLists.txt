lifeguard_add_gtest(course_test LABEL model
  SOURCES answers_test.cpp class_test.cpp course_test.cpp deductions_test.cpp grade_test.cpp
          input_test.cpp layout_test.cpp marks_test.cpp queue_rubric_test.cpp
          rubric_command_test.cpp sandbox_test.cpp
  LIBRARIES lifeguard_course lifeguard_test_support nlohmann_json::nlohmann_json pugixml::pugixml)

# Each C++ answer takes seconds to compile, so every run tries only some of the assignments.
set(long_tests "*SelfTest/03*:*SelfTest/04*:*SelfTest/05*:*SelfTest/08*:*/06*:*/07*:*/09*")
string(APPEND long_tests ":*ManualsRubric*")
set_property(TEST course_test PROPERTY ENVIRONMENT "GTEST_FILTER=-${long_tests}")
add_test(NAME course_long_test COMMAND course_test "--gtest_filter=${long_tests}")
set_property(TEST course_long_test PROPERTY LABELS long)
