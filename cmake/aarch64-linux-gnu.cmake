# Cross-compiles the checker's runtime with Debian's g++-aarch64-linux-gnu. tests/aarch64/run uses it.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

# The runtime links only libdw, which CMAKE_LIBRARY_PATH must lead to. The host's packages satisfy
# the parts that are configured but not built.
set(CMAKE_SYSTEM_PREFIX_PATH "/usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu/cmake")
set(CMAKE_SYSTEM_LIBRARY_PATH "/usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu")
