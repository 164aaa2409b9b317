add_executable(mutation_run main.cpp mutate.cpp)
# Like the command, it looks for share/ and lib/ beside its own folder.
set_target_properties(mutation_run PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_compile_options(mutation_run PRIVATE ${LIFEGUARD_WARNINGS} -O0)
target_link_libraries(mutation_run PRIVATE lifeguard_gate lifeguard_test_support)

foreach(subject queues simple-pool thread-pool)
  add_test(NAME mutation_${subject} COMMAND mutation_run ${subject})
  set_tests_properties(mutation_${subject} PROPERTIES LABELS long
    ENVIRONMENT "LIFEGUARD_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()
