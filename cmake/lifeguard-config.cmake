include(CMakeFindDependencyMacro)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/lifeguard-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/LifeguardGate.cmake")
