// Comes before a source that asked for libc++. See checker/launch/libcxx.hpp.
#pragma once

#ifdef LIFEGUARD_FILE_THAT_CAN_TELL
__attribute__((used, section("lifeguard_libcxx"))) static const char lifeguard_libcxx_mark[] =
    LIFEGUARD_FILE_THAT_CAN_TELL;
#endif
