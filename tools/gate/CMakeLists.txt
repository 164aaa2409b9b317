find_package(rapidcheck REQUIRED)
find_library(RE2_LIBRARY re2 REQUIRED)
find_path(LIBCLANG_HEADERS clang-c/Index.h HINTS /usr/lib/llvm-16/include REQUIRED)
find_library(LIBCLANG_LIBRARY NAMES clang-16 REQUIRED)

add_executable(lifeguard_parser parser/cursors.cpp parser/main.cpp)
set_target_properties(lifeguard_parser PROPERTIES
  OUTPUT_NAME lifeguard-parser RUNTIME_OUTPUT_DIRECTORY "${LIFEGUARD_LIB_DIR}")
target_include_directories(lifeguard_parser SYSTEM PRIVATE "${LIBCLANG_HEADERS}")
target_compile_options(lifeguard_parser PRIVATE ${LIFEGUARD_WARNINGS} -O0)
target_link_libraries(lifeguard_parser PRIVATE
  lifeguard_support nlohmann_json::nlohmann_json "${LIBCLANG_LIBRARY}")
install(TARGETS lifeguard_parser RUNTIME DESTINATION lib/lifeguard)

# Writes the client programs, thousands a second.
set(models "${PROJECT_SOURCE_DIR}/models")
lifeguard_add_library(lifeguard_programs
  SOURCES sketches.cpp "${models}/contract/grammar.cpp" "${models}/contract/long_runs.cpp"
          "${models}/contract/scenarios.cpp" "${models}/contract/tours.cpp"
          "${models}/queues/plan.cpp" "${models}/queues/programs.cpp"
          "${models}/queues/tours.cpp"
  PRIVATE rapidcheck)
target_compile_options(lifeguard_programs PRIVATE -O1)

lifeguard_add_library(lifeguard_gate
  SOURCES adapter_draft.cpp backlog.cpp baseline.cpp budget.cpp build.cpp c_functions.cpp
          c_interface.cpp c_members.cpp c_queue.cpp check_pool.cpp comments.cpp contract.cpp
          declarations.cpp generated.cpp hints.cpp other_uses.cpp pool_build.cpp pool_calls.cpp
          pool_contract.cpp pool_source.cpp pool_type.cpp queue_build.cpp queue_contract.cpp
          queue_long_runs.cpp queue_other_calls.cpp queue_source.cpp queue_usage.cpp
          queue_vocabulary.cpp searches.cpp source_text.cpp subject_source.cpp summary.cpp tours.cpp
          usage.cpp vocabulary.cpp
  PUBLIC lifeguard_launch lifeguard_programs
  PRIVATE nlohmann_json::nlohmann_json ${RE2_LIBRARY})
add_dependencies(lifeguard_gate lifeguard_parser)
# Its time goes into waiting for compilers and searches.
target_compile_options(lifeguard_gate PRIVATE -O0)
