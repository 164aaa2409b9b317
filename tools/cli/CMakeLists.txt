find_package(CLI11 REQUIRED)

# Each subcommand's file registers itself: see subcommand.hpp.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lifeguard ${sources})
add_executable(lifeguard::lifeguard ALIAS lifeguard)
set_target_properties(lifeguard PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
target_compile_definitions(lifeguard PRIVATE LIFEGUARD_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and optimising CLI11 would double the time to build it.
target_compile_options(lifeguard PRIVATE ${LIFEGUARD_WARNINGS} -O0)
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(lifeguard PRIVATE <CLI/CLI.hpp> <fmt/format.h> <filesystem>)
endif()

# The linker keeps the first copy of each template that it meets, and these are optimised.
foreach(library report html launch)
  target_link_options(lifeguard PRIVATE $<TARGET_OBJECTS:lifeguard_${library}>)
endforeach()
target_link_libraries(lifeguard PRIVATE
  CLI11::CLI11
  lifeguard_course
  lifeguard_catalogue
  lifeguard_gate
  lifeguard_lab
  lifeguard_launch
  lifeguard_project
  lifeguard_html
  lifeguard_render)
add_dependencies(lifeguard lifeguard_runtime lifeguard_pass lifeguard-cc lifeguard-c++
                 lifeguard-watcher)
