# A target of its own, so that Relacy's macros reach no other file.
lifeguard_add_library(lifeguard_referee SOURCES relacy_referee.cpp)
target_compile_options(lifeguard_referee PRIVATE -O1 -U_FORTIFY_SOURCE)
