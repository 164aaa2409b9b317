find_package(Threads REQUIRED)

add_library(lifeguard_pool INTERFACE)
add_library(lifeguard::pool ALIAS lifeguard_pool)
set_target_properties(lifeguard_pool PROPERTIES EXPORT_NAME pool)
target_compile_features(lifeguard_pool INTERFACE cxx_std_20)
target_include_directories(lifeguard_pool INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:share/lifeguard/pool/include>")
target_link_libraries(lifeguard_pool INTERFACE lifeguard::queues Threads::Threads)

lifeguard_share(include pool/include)
