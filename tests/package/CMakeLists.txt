function(add_package_test case label)
  add_test(NAME package_${case} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh" ${case}
           "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
  set_property(TEST package_${case} PROPERTY LABELS ${label})
endfunction()

add_package_test(installed model)
add_package_test(fetched_pool unit)
add_package_test(fetched_tools long)
add_package_test(archives long)
