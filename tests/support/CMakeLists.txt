lifeguard_add_library(lifeguard_test_support SOURCES command.cpp PUBLIC lifeguard_launch)
target_compile_options(lifeguard_test_support PRIVATE -O0)
target_compile_definitions(lifeguard_test_support PRIVATE
  LIFEGUARD_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  LIFEGUARD_BINARY_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(lifeguard_test_support lifeguard)
