# A target of its own, so that Relacy's macros reach no other file.
lifeguard_add_library(lifeguard_referee SOURCES relacy_referee.cpp)
# Relacy replaces operator new, and of the operators delete only those that take no size.
target_compile_options(lifeguard_referee PRIVATE -O1 -U_FORTIFY_SOURCE -fno-sized-deallocation)
