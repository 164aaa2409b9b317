add_executable(stock_relacy stock_relacy.cpp)
target_compile_options(stock_relacy PRIVATE
  ${LIFEGUARD_WARNINGS} -O2 -fno-sized-deallocation -U_FORTIFY_SOURCE)

add_executable(checker_bench main.cpp measure.cpp)
target_compile_options(checker_bench PRIVATE ${LIFEGUARD_WARNINGS})
target_link_libraries(checker_bench PRIVATE lifeguard_launch)
target_compile_definitions(checker_bench PRIVATE
  LIFEGUARD_BENCH_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
  LIFEGUARD_EXECUTABLE="$<TARGET_FILE:lifeguard>"
  LIFEGUARD_STOCK_RELACY="$<TARGET_FILE:stock_relacy>")
add_dependencies(checker_bench lifeguard stock_relacy)
