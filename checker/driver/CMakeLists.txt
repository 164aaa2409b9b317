# The library that a checked program is linked with.
set(checker "${PROJECT_SOURCE_DIR}/checker")
file(GLOB machine_sources CONFIGURE_DEPENDS "${checker}/memory/*.cpp" "${checker}/search/*.cpp"
     "${checker}/port/*.cpp" "${checker}/machine/*.cpp" "${checker}/machine/steps/*.cpp")
file(GLOB_RECURSE hooks_sources CONFIGURE_DEPENDS "${checker}/hooks/*.cpp")

# One unit, so that the search's virtual calls into the machine can be inlined.
set(LIFEGUARD_RUNTIME_UNITY ON CACHE BOOL "Off only for scripts/lint")
add_library(lifeguard_machine OBJECT ${machine_sources})
add_library(lifeguard_hooks OBJECT ${hooks_sources})
add_library(lifeguard_runtime SHARED child.cpp coverage.cpp debug.cpp evidence.cpp examine.cpp
            explore.cpp findings.cpp job_server.cpp look_alikes.cpp narrate.cpp order_edits.cpp
            order_search.cpp reruns.cpp session.cpp single_execution.cpp supervise.cpp token.cpp)

foreach(target lifeguard_machine lifeguard_hooks lifeguard_runtime)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  # The checker is only useful when fast, so it is optimised in every build type.
  target_compile_options(${target} PRIVATE ${LIFEGUARD_WARNINGS} -Wno-missing-field-initializers
                         -O2 -ftree-vectorize -fvisibility=hidden -ftls-model=initial-exec
                         -fno-stack-protector -fno-semantic-interposition -U_FORTIFY_SOURCE)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LIFEGUARD_RUNTIME_UNITY}
                        UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${target} PRIVATE fmt::fmt-header-only)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(${target} PRIVATE -mno-red-zone -march=x86-64-v2)
  endif()
endforeach()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  find_library(ZYDIS_LIBRARY Zydis REQUIRED)
  target_link_libraries(lifeguard_machine PUBLIC ${ZYDIS_LIBRARY})
endif()
# The hooks' frames are on the checked stacks, so the liveness analysis must be able to follow them.
target_compile_options(lifeguard_hooks PRIVATE -fno-jump-tables
                       $<$<CXX_COMPILER_ID:GNU>:-fno-reorder-blocks-and-partition>)
# Leftovers in their locals would tell equal states apart.
target_compile_options(lifeguard_hooks PRIVATE -ftrivial-auto-var-init=zero)
# The guard of a static in a hook would be a step that only the first execution takes.
target_compile_options(lifeguard_hooks PRIVATE -fno-threadsafe-statics)
target_compile_options(lifeguard_hooks PRIVATE -fno-builtin -fno-strict-aliasing -Wno-missing-attributes -Wno-ignored-attributes)
target_compile_options(lifeguard_runtime PRIVATE -O1)
target_compile_options(lifeguard_machine PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=max-inline-insns-auto=60>)

# Its own libstdc++ keeps the checker apart from the program's, whose state is rolled back.
target_link_libraries(lifeguard_runtime PRIVATE lifeguard_machine lifeguard_hooks
                      lifeguard_explain lifeguard_referee lifeguard_job lifeguard_report)
target_link_options(lifeguard_runtime PRIVATE -static-libstdc++
                    "LINKER:--version-script=${checker}/hooks/exports.map,--exclude-libs=ALL"
                    "LINKER:-z,now,-z,defs,-Bsymbolic-functions")
# Most of that copy is never used.
target_link_options(lifeguard_runtime PRIVATE LINKER:--gc-sections)
set_target_properties(lifeguard_runtime PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${LIFEGUARD_LIB_DIR}")
install(TARGETS lifeguard_runtime LIBRARY DESTINATION lib/lifeguard)
