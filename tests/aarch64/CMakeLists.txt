if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  add_test(NAME programs_aarch64 COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" "${PROJECT_BINARY_DIR}")
  set_tests_properties(programs_aarch64 PROPERTIES LABELS long TIMEOUT 3600)
endif()
