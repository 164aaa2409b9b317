add_executable(mutation_run main.cpp exhibits.cpp mutate.cpp)
add_executable(coverage_run coverage.cpp mark.cpp mutate.cpp)
foreach(target mutation_run coverage_run)
  # Like the command, it looks for share/ and lib/ beside its own folder.
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  target_compile_options(${target} PRIVATE ${LIFEGUARD_WARNINGS} -O0)
  target_link_libraries(${target} PRIVATE lifeguard_gate lifeguard_test_support)
endforeach()

target_link_libraries(mutation_run PRIVATE lifeguard_catalogue)

add_test(NAME suspect_rates COMMAND mutation_run quick)
set_tests_properties(suspect_rates PROPERTIES LABELS model COST 100
  ENVIRONMENT "LIFEGUARD_CACHE=${PROJECT_BINARY_DIR}/cache")

add_test(NAME coverage_thread-pool COMMAND coverage_run)
set_tests_properties(coverage_thread-pool PROPERTIES LABELS long
  ENVIRONMENT "LIFEGUARD_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")

foreach(subject queues simple-pool thread-pool)
  add_test(NAME mutation_${subject} COMMAND mutation_run ${subject})
  set_tests_properties(mutation_${subject} PROPERTIES LABELS long
    ENVIRONMENT "LIFEGUARD_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()
