if(NOT LIFEGUARD_TESTS)
  return()
endif()

# Its own executable: Relacy replaces the global operator new, and has no sized operator delete.
add_executable(lifeguard_relacy_models main.cpp)
target_include_directories(lifeguard_relacy_models PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(lifeguard_relacy_models PRIVATE ${LIFEGUARD_WARNINGS} -O0
                       -fno-sized-deallocation -U_FORTIFY_SOURCE)
