find_package(benchmark REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)

# Taskflow and BS::thread_pool join the comparison if their headers are on the include path.
add_executable(pool_bench main.cpp)
target_compile_options(pool_bench PRIVATE ${LIFEGUARD_WARNINGS} -O2)
target_link_libraries(pool_bench PRIVATE lifeguard::pool benchmark::benchmark TBB::tbb fmt::fmt)
