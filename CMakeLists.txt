cmake_minimum_required(VERSION 3.25)
project(lifeguard VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Finds the schedule that breaks a thread pool, explains it, and proves the fix")

option(LIFEGUARD_TOOLS "Build the checker and the lifeguard command" ${PROJECT_IS_TOP_LEVEL})
option(LIFEGUARD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LIFEGUARD_BENCHMARKS "Build the benchmarks" OFF)

include(GNUInstallDirs)
include(cmake/Targets.cmake)

lifeguard_add_parts(queues pool)
if(LIFEGUARD_TOOLS)
  lifeguard_add_parts(report checker models tsan catalogue gate lab course cli)
  if(LIFEGUARD_TESTS)
    enable_testing()
    include(cmake/Testing.cmake)
    lifeguard_add_parts(tests)
  endif()
endif()
if(LIFEGUARD_BENCHMARKS)
  lifeguard_add_parts(bench/pool bench/checker)
endif()
include(cmake/Package.cmake)
