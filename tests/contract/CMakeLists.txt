lifeguard_add_gtest(gate_test LABEL unit SOURCES detection_test.cpp LIBRARIES lifeguard_gate)
# Like the command, it looks for lib/ beside its own folder.
set_target_properties(gate_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
set_property(TEST gate_test PROPERTY ENVIRONMENT "LIFEGUARD_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")
lifeguard_add_gtest(check_test LABEL model SOURCES check_test.cpp programs_test.cpp queue_test.cpp
  tours_test.cpp
  LIBRARIES lifeguard_test_support GTest::gmock)
set_property(TEST check_test PROPERTY ENVIRONMENT "GTEST_FILTER=-Long*")
add_test(NAME check_long_test COMMAND check_test --gtest_filter=Long*)
set_property(TEST check_long_test PROPERTY LABELS long)

# The same scenarios on real threads.
function(add_contract_on_real_threads label)
  set(contract "${PROJECT_SOURCE_DIR}/models/contract")
  add_library(contract_${label} OBJECT "${contract}/client.cpp" "${contract}/lifecycle.cpp")
  target_include_directories(contract_${label} PUBLIC
    "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/checker/include")
  target_compile_options(contract_${label} PUBLIC ${LIFEGUARD_WARNINGS} -O0 ${ARGN})
  target_link_options(contract_${label} PUBLIC ${ARGN})
  foreach(pool SimplePool ThreadPool)
    set(name contract_${label}_${pool})
    add_executable(${name} real_threads.cpp)
    target_compile_definitions(${name} PRIVATE POOL=${pool})
    target_link_libraries(${name} PRIVATE contract_${label} lifeguard_programs lifeguard::pool)
    add_test(NAME ${name} COMMAND setarch -R $<TARGET_FILE:${name}>)
    set_property(TEST ${name} PROPERTY LABELS ${label})
  endforeach()
endfunction()

add_contract_on_real_threads(unit)
add_contract_on_real_threads(tsan -fsanitize=thread)

foreach(scenario failure-count late-get self-wait)
  lifeguard_add_model_test(simple_pool_${scenario} REQUIRE_VERIFIED OPTIONS --arg ${scenario}
    SOURCES "${PROJECT_SOURCE_DIR}/models/simple_pool/scenarios.cpp"
    LIBRARIES lifeguard::pool FLAGS "-I${PROJECT_SOURCE_DIR}")
  set_property(TEST simple_pool_${scenario}
    PROPERTY ENVIRONMENT "LIFEGUARD_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()
