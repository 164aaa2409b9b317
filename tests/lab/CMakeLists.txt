lifeguard_add_gtest(lab_test LABEL unit
  SOURCES command_test.cpp sizing_test.cpp trial_test.cpp units_test.cpp
  LIBRARIES lifeguard_lab lifeguard_test_support nlohmann_json::nlohmann_json)
