# find_package(lifeguard), and the .deb and tarball that `cpack` makes.
include(CMakePackageConfigHelpers)

set(config_folder lib/cmake/lifeguard)
install(TARGETS lifeguard_queues lifeguard_pool EXPORT lifeguard-targets)
install(DIRECTORY queues/include/ pool/include/ DESTINATION include)
if(TARGET lifeguard)
  install(TARGETS lifeguard EXPORT lifeguard-targets RUNTIME DESTINATION bin)
endif()
install(EXPORT lifeguard-targets NAMESPACE lifeguard:: DESTINATION ${config_folder})
write_basic_package_version_file(lifeguard-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/lifeguard-config.cmake cmake/LifeguardGate.cmake
              "${PROJECT_BINARY_DIR}/lifeguard-config-version.cmake"
        DESTINATION ${config_folder})

if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY docs/ DESTINATION share/doc/lifeguard)
  install(FILES LICENSE DESTINATION share/doc/lifeguard)

  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The Lifeguard project")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-16, g++")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bubblewrap, patch, zip")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, gdb")
  include(CPack)
endif()
