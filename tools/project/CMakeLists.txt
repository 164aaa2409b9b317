find_library(RE2_LIBRARY re2 REQUIRED)
lifeguard_share(cmake project)

lifeguard_add_library(lifeguard_project
  SOURCES cases.cpp check_case.cpp cmake_cache.cpp compiler_command.cpp ctest.cpp
          instrumented_build.cpp link_inputs.cpp long_test.cpp runner.cpp script.cpp suite.cpp
          tool.cpp users_build.cpp wrapper.cpp
  PUBLIC lifeguard_launch lifeguard_render
  PRIVATE nlohmann_json::nlohmann_json ${RE2_LIBRARY})
# Its time goes into waiting for compilers and searches.
target_compile_options(lifeguard_project PRIVATE -O0)

function(add_helper_program name folder source)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE ${LIFEGUARD_WARNINGS} -O0)
  target_link_libraries(${name} PRIVATE lifeguard_project)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  add_dependencies(${name} lifeguard_native lifeguard_pass)
  install(TARGETS ${name} RUNTIME DESTINATION ${folder})
endfunction()

add_helper_program(lifeguard-cc bin wrapper_main.cpp)
add_helper_program(lifeguard-c++ bin wrapper_main.cpp)
add_helper_program(lifeguard-watcher libexec watcher_main.cpp)
target_compile_definitions(lifeguard-c++ PRIVATE LIFEGUARD_WRAPS_CPP)
