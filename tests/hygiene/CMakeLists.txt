if(NOT LIFEGUARD_SANITIZE_TOOLS)
  add_test(NAME tools_under_sanitizers
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/tools-under-sanitizers" "${PROJECT_SOURCE_DIR}"
                   "${PROJECT_BINARY_DIR}/sanitized")
  set_tests_properties(tools_under_sanitizers PROPERTIES LABELS long TIMEOUT 3600 RUN_SERIAL ON)
endif()
