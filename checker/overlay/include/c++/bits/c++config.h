// Before C++20, std::string's members come compiled in libstdc++, where no race on a string would
// be seen. This value has them instantiated, and so instrumented, with the program.
#pragma once
#pragma GCC system_header

#include_next <bits/c++config.h>

#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1

// Otherwise shared_ptr reads its two counts in one atomic load, which no memory model defines.
#undef _GLIBCXX_TSAN
#define _GLIBCXX_TSAN 1

// clang 16 has all that <expected> needs, but does not say so.
#if __cplusplus > 202002L
#undef __cpp_concepts
#define __cpp_concepts 202002L
#endif
