# A project that takes Lifeguard from a git URL. With LIFEGUARD_TOOLS off it gets only the pool,
# and needs none of the checker's libraries.
cmake_minimum_required(VERSION 3.25)
project(thumbnails LANGUAGES CXX)

set(LIFEGUARD_URL "" CACHE STRING "Lifeguard's git repository")
set(LIFEGUARD_TAG main CACHE STRING "The commit to use")
option(LIFEGUARD_TOOLS "Build the lifeguard command, and gate the pool" ON)

include(FetchContent)
FetchContent_Declare(lifeguard GIT_REPOSITORY "${LIFEGUARD_URL}" GIT_TAG "${LIFEGUARD_TAG}")
FetchContent_MakeAvailable(lifeguard)

add_executable(thumbnails main.cpp)
target_link_libraries(thumbnails PRIVATE lifeguard::pool)

enable_testing()
add_test(NAME thumbnails COMMAND thumbnails)
if(LIFEGUARD_TOOLS)
  lifeguard_add_pool_check(logging_pool SOURCES logging_pool.hpp LIBRARIES lifeguard::pool
                           PROMISES exceptions captures)
endif()
