# The command compiles the exhibits when it needs them, from these folders.
lifeguard_share(. models/exhibits)
foreach(folder queues/naive queues/textbook pool/naive pool/textbook)
  lifeguard_share("${PROJECT_SOURCE_DIR}/${folder}" ${folder})
endforeach()

# This puts them all before the compiler's warnings and the linter.
if(LIFEGUARD_TESTS)
  file(GLOB scenarios CONFIGURE_DEPENDS */scenario.hpp)
  list(TRANSFORM scenarios PREPEND "SHELL:-include ")
  add_library(lifeguard_exhibits OBJECT main.cpp)
  target_include_directories(lifeguard_exhibits PRIVATE "${PROJECT_SOURCE_DIR}"
                             "${PROJECT_SOURCE_DIR}/checker/include")
  target_compile_options(lifeguard_exhibits PRIVATE ${LIFEGUARD_WARNINGS} -O0 ${scenarios})
  target_link_libraries(lifeguard_exhibits PRIVATE lifeguard::pool)
endif()
