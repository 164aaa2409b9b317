set(portable_tests continuations_test.cpp fairness_test.cpp group_test.cpp lifecycle_test.cpp
    loops_test.cpp nesting_test.cpp operating_test.cpp overload_test.cpp submitting_test.cpp)
lifeguard_add_gtest(pool_test LABEL unit
  SOURCES ${portable_tests} process_test.cpp scarcity_test.cpp
  LIBRARIES lifeguard::pool ${CMAKE_DL_LIBS})

add_library(pool_plugin MODULE plugin.cpp)
target_compile_options(pool_plugin PRIVATE ${LIFEGUARD_WARNINGS} -O0 -fvisibility=hidden)
target_link_libraries(pool_plugin PRIVATE lifeguard::pool)
add_dependencies(pool_test pool_plugin)
target_compile_definitions(pool_test PRIVATE POOL_PLUGIN="$<TARGET_FILE:pool_plugin>")

function(add_soak name label tasks)
  add_executable(${name} soak.cpp)
  target_compile_options(${name} PRIVATE ${LIFEGUARD_WARNINGS} ${ARGN})
  target_link_options(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE lifeguard::pool)
  # Older sanitizer runtimes cannot start under 32 bits of address randomisation.
  add_test(NAME ${name} COMMAND setarch -R $<TARGET_FILE:${name}> ${tasks})
  set_tests_properties(${name} PROPERTIES LABELS ${label})
endfunction()

add_soak(pool_soak unit 1000000 -O1)
add_soak(pool_soak_portable unit 100000 -O0 -DLIFEGUARD_PORTABLE)
add_soak(pool_soak_tsan tsan 100000 -O0 -g1 -fsanitize=thread)
add_soak(pool_soak_asan unit 100000 -O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)

add_test(NAME pool_soak_long COMMAND pool_soak 100000000)
set_tests_properties(pool_soak_long PROPERTIES LABELS long)

# Each C++ example in the README and the manual becomes the body of one test.
set(text "")
foreach(page README.md docs/pool-api.md docs/pool-features.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${page}")
  file(READ "${PROJECT_SOURCE_DIR}/${page}" page_text)
  string(APPEND text "${page_text}")
endforeach()
string(REGEX MATCHALL "#include <[^>]+>" includes "#include <cassert>${text}")
list(REMOVE_DUPLICATES includes)
list(JOIN includes "\n" examples)
string(REGEX REPLACE "#include <[^>]+>" "" text "${text}")
set(number 0)
while(text MATCHES "```cpp([^`]+)```(.*)")
  math(EXPR number "${number} + 1")
  string(APPEND examples "\nTEST(Manual, Example${number}) {${CMAKE_MATCH_1}}")
  set(text "${CMAKE_MATCH_2}")
endwhile()
file(CONFIGURE OUTPUT manual_test.cpp @ONLY
     CONTENT "#include <gtest/gtest.h>\n@examples@\n")
target_sources(pool_test PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/manual_test.cpp")
target_compile_options(pool_test PRIVATE -UNDEBUG)

add_test(NAME pool_short_errors COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/short_errors" "${CMAKE_CXX_COMPILER}")
set_tests_properties(pool_short_errors PROPERTIES LABELS unit)

list(TRANSFORM portable_tests PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
foreach(toolchain libc++ mingw)
  add_test(NAME pool_ported_${toolchain} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run_ported"
           ${toolchain} "${CMAKE_CURRENT_BINARY_DIR}/${toolchain}" ${portable_tests})
  set_tests_properties(pool_ported_${toolchain} PROPERTIES LABELS long)
endforeach()

# One test for each line of proofs.txt.
set(proofs "${PROJECT_SOURCE_DIR}/models/thread_pool/proofs.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${proofs}")
file(STRINGS "${proofs}" proofs REGEX "^[a-z]")
foreach(proof IN LISTS proofs)
  string(REGEX MATCHALL "[^ ]+" words "${proof}")
  list(POP_FRONT words program system label)
  list(JOIN words _ name)
  set(name thread_pool_${name})
  set(flags "-I${PROJECT_SOURCE_DIR}")
  if(system STREQUAL portable)
    string(APPEND name _portable)
    list(APPEND flags -DLIFEGUARD_PORTABLE)
  endif()
  list(TRANSFORM words PREPEND --arg=)
  lifeguard_add_model_test(${name} REQUIRE_VERIFIED EXECUTIONS 20000000 OPTIONS ${words}
    SOURCES "${PROJECT_SOURCE_DIR}/models/thread_pool/${program}.cpp"
    LIBRARIES lifeguard::pool FLAGS ${flags})
  set_tests_properties(${name} PROPERTIES LABELS ${label})
  # A program's first proof compiles it. The others wait for that, and find it in the cache.
  if(DEFINED first_of_${program}_${system})
    set_tests_properties(${name} PROPERTIES DEPENDS ${first_of_${program}_${system}})
  else()
    set(first_of_${program}_${system} ${name})
  endif()
endforeach()
