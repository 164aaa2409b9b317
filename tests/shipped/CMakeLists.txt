# Holds the shipped queues and pools to the contract, to stock Relacy and to rapidcheck.
find_package(rapidcheck REQUIRED)

foreach(pool simple_pool thread_pool)
  set(subject PROMISES all LIBRARIES lifeguard::pool
    SOURCES "${PROJECT_SOURCE_DIR}/pool/include/lifeguard/${pool}.hpp")
  lifeguard_add_pool_check(contract_gate_${pool} ${subject} EXECUTIONS 2000)
  lifeguard_add_pool_check(contract_gate_${pool}_long ${subject})
  set_property(TEST contract_gate_${pool}_long PROPERTY LABELS long)
  set_property(TEST contract_gate_${pool} contract_gate_${pool}_long
    PROPERTY ENVIRONMENT "LIFEGUARD_CACHE=${PROJECT_BINARY_DIR}/cache")
endforeach()

# It lives one folder below the build's root, as the command does, to find lib/ in the same way.
add_executable(shipped_test mutation_test.cpp property_test.cpp relacy_test.cpp)
set_target_properties(shipped_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_compile_options(shipped_test PRIVATE ${LIFEGUARD_WARNINGS} -O0)
target_compile_definitions(shipped_test PRIVATE
  CTEST_COMMAND="${CMAKE_CTEST_COMMAND}" TEST_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(shipped_test PRIVATE
  GTest::gmock GTest::gtest_main lifeguard_catalogue lifeguard_test_support rapidcheck)

# A further argument is rapidcheck's number of cases.
function(add_shipped_test name label filter)
  add_test(NAME ${name} COMMAND shipped_test --gtest_filter=${filter})
  set(environment "LIFEGUARD_CACHE=${PROJECT_BINARY_DIR}/cache")
  if(ARGN)
    list(APPEND environment "RC_PARAMS=seed=1 max_success=${ARGN}")
  endif()
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT "${environment}")
endfunction()

add_shipped_test(relacy_queues model "Queues/*.Relacy*")
add_shipped_test(relacy_simple_pool model "SimplePool/*.Relacy*")
add_shipped_test(relacy_thread_pool model "ThreadPool/*.Relacy*")
add_shipped_test(relacy_long long "*.LongSearches*:*.FastPaths*")

add_shipped_test(rapidcheck_thread_pool_checker property "Property.*Checker" 100)
add_shipped_test(rapidcheck_thread_pool_relacy property "Property.*Relacy" 50)
add_shipped_test(rapidcheck_thread_pool_tsan tsan "Property.*Tsan" 50)
add_shipped_test(rapidcheck_thread_pool_long long "Property.*" 3000)

add_shipped_test(classic_bugs_apply unit "*.CanStillBePlanted*")
add_shipped_test(classic_bugs_are_caught long "*.FailsUnder*")
