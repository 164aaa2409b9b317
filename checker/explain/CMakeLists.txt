find_library(DW_LIBRARY dw REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)

lifeguard_add_library(lifeguard_explain
  SOURCES clues_access.cpp clues_calls.cpp clues_causes.cpp clues_condition.cpp clues_guards.cpp
          clues_lifetime.cpp clues_locks.cpp clues_outdated.cpp clues_semaphore.cpp clues_wake.cpp
          code_text.cpp containers.cpp contrast.cpp debug_info.cpp essentials.cpp explainer.cpp
          flow.cpp history.cpp lines.cpp location.cpp names.cpp objects.cpp rows.cpp sentences.cpp
          short_names.cpp sleeper.cpp story.cpp stuck.cpp suspects.cpp thread_names.cpp types.cpp
          wrappers.cpp
  PUBLIC lifeguard_report
  PRIVATE fmt::fmt-header-only ${DW_LIBRARY} ${ELF_LIBRARY})
target_compile_options(lifeguard_explain PRIVATE $<$<CONFIG:Release>:-O1>)
