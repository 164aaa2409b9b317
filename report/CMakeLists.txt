find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(pugixml REQUIRED GLOBAL)

# The record and its stored form: all that the checker's runtime needs.
lifeguard_add_library(lifeguard_report
  SOURCES json.cpp verdict.cpp wording.cpp
  PUBLIC fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json)

lifeguard_add_library(lifeguard_render
  SOURCES junit.cpp merge.cpp schedule.cpp suggest.cpp terminal.cpp text.cpp
  PUBLIC lifeguard_report
  PRIVATE pugixml::pugixml)

# Higher levels cost seconds to build, and save microseconds.
target_compile_options(lifeguard_report PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(lifeguard_render PRIVATE $<$<CONFIG:Release>:-O1>)

if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/html/CMakeLists.txt")
  add_subdirectory(html)
endif()
