find_library(ELF_LIBRARY elf REQUIRED)
find_library(RE2_LIBRARY re2 REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

lifeguard_add_library(lifeguard_job
  SOURCES ../driver/job_json.cpp ../driver/suppressions.cpp
  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)

lifeguard_add_library(lifeguard_launch
  SOURCES binary.cpp cache.cpp compile.cpp debugger.cpp file_kind.cpp flags.cpp frameworks.cpp
          libcxx.cpp search.cpp search_series.cpp toolchain.cpp
  PUBLIC lifeguard_job lifeguard_report lifeguard_support
  PRIVATE ${RE2_LIBRARY} ${ELF_LIBRARY} ${XXHASH_LIBRARY})
target_compile_definitions(lifeguard_launch PRIVATE LIFEGUARD_CLANG_VERSION=${LIFEGUARD_CLANG_VERSION})

# Higher levels cost seconds to build, and this code waits for compilers.
target_compile_options(lifeguard_job PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(lifeguard_launch PRIVATE $<$<CONFIG:Release>:-O1>)
