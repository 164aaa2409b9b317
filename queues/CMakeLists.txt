find_package(Threads REQUIRED)

add_library(lifeguard_queues INTERFACE)
add_library(lifeguard::queues ALIAS lifeguard_queues)
set_target_properties(lifeguard_queues PROPERTIES EXPORT_NAME queues)
target_compile_features(lifeguard_queues INTERFACE cxx_std_20)
target_include_directories(lifeguard_queues INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:share/lifeguard/queues/include>")
target_link_libraries(lifeguard_queues INTERFACE Threads::Threads)

lifeguard_share(include queues/include)
