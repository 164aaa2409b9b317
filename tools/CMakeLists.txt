foreach(folder support report catalogue gate project lab grader cli)
  add_subdirectory(${folder})
endforeach()

# Every host tool links one of these two, and nothing that is loaded into a checked program does.
if(LIFEGUARD_SANITIZE_TOOLS)
  foreach(library lifeguard_support lifeguard_render)
    target_compile_options(${library} PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_link_options(${library} PUBLIC -fsanitize=address,undefined)
  endforeach()
endif()
