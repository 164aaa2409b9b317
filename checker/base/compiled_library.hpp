// The functions that libstdc++ ships compiled, by the start of their mangled names. Any other that
// has no model in checker/hooks ends a proof.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace lifeguard::checker {

// Skips "_ZN", and a member function's const, & or &&.
inline std::string_view from_class_on(std::string_view member) {
  return member.substr(member.find_first_not_of("KRO", 3));
}

// These read what they take by const reference or pointer, and write the rest, `this` included.
// The compiler pass logs that at each call.
inline bool acts_as_its_signature_says(std::string_view symbol) {
  constexpr std::string_view classes[]{"So",
                                       "Si",
                                       "Sd",
                                       "St8ios_base",
                                       "St9basic_ios",
                                       "St15basic_streambuf",
                                       "St13basic_ostream",
                                       "St13basic_istream",
                                       "St14basic_iostream",
                                       "St13basic_filebuf",
                                       "St13basic_fstream",
                                       "St14basic_ifstream",
                                       "St14basic_ofstream",
                                       "St12__basic_file",
                                       "St7__cxx1115basic_stringbuf",
                                       "St7__cxx1118basic_stringstream",
                                       "St7__cxx1119basic_istringstream",
                                       "St7__cxx1119basic_ostringstream",
                                       "St7__cxx1112basic_string",
                                       "St10filesystem",
                                       "St12__shared_ptrINSt10filesystem",
                                       "St11logic_error",
                                       "St13runtime_error",
                                       "St12domain_error",
                                       "St16invalid_argument",
                                       "St12length_error",
                                       "St12out_of_range",
                                       "St11range_error",
                                       "St14overflow_error",
                                       "St15underflow_error",
                                       "St12system_error",
                                       "St12future_error",
                                       "St11regex_error",
                                       "St3pmr25monotonic_buffer_resource",
                                       "St3pmr26synchronized_pool_resourceC",
                                       "St3pmr26synchronized_pool_resourceD",
                                       "St3pmr28unsynchronized_pool_resource"};
  constexpr std::string_view functions[]{"_ZStls",
                                         "_ZStrs",
                                         "_ZSt7getline",
                                         "_ZSt16__ostream_insert",
                                         "_ZSt17__istream_extract",
                                         "_ZSt4endl",
                                         "_ZSt4ends",
                                         "_ZSt5flush",
                                         "_ZSt2ws",
                                         "_ZSt17__copy_streambufs",
                                         "_ZSt21__copy_streambufs_eof",
                                         "_ZSt11_Hash_bytes",
                                         "_ZSt8to_chars",
                                         "_ZSt10from_chars"};
  const auto begins = [&](std::string_view start) { return symbol.starts_with(start); };
  if (std::ranges::any_of(functions, begins)) return true;
  if (!symbol.starts_with("_ZN")) return false;
  symbol = from_class_on(symbol);
  return std::ranges::any_of(classes, begins);
}

// These touch only constants, the calling thread's own state, or what they hand to a hook.
inline bool shares_nothing_unseen(std::string_view symbol) {
  constexpr std::string_view members[]{"Sa",
                                       "St6thread",
                                       "St18condition_variable",
                                       "St28__atomic_futex_unsigned_base",
                                       "St13__future_base",
                                       "St9exception",
                                       "St9bad_alloc",
                                       "St8bad_cast",
                                       "St10bad_typeid",
                                       "St13bad_exception",
                                       "St12bad_weak_ptr",
                                       "St17bad_function_call",
                                       "St20bad_array_new_length",
                                       "St16nested_exception",
                                       "St15__exception_ptr",
                                       "St9type_info",
                                       "St4hashIe",
                                       "St3_V214error_category",
                                       "St10error_code",
                                       "St19_Sp_make_shared_tag",
                                       "St10_Sp_locker",
                                       "St13random_device",
                                       "St8__detail20_Prime_rehash_policy",
                                       "St6locale",
                                       "St5ctype",
                                       "St7codecvt",
                                       "St7num_",
                                       "St8time_",
                                       "St7__cxx117collate",
                                       "St7__cxx118numpunct",
                                       "St7__cxx118time_get",
                                       "St25__codecvt_utf8",
                                       "St19__codecvt_utf8",
                                       "St3pmr15memory_resource",
                                       "St3pmr26synchronized_pool_resource",
                                       "10__cxxabiv1"};
  constexpr std::string_view functions[]{"_Znw",
                                         "_Zna",
                                         "_Zdl",
                                         "_Zda",
                                         "_ZTh",
                                         "_ZTv",
                                         "__cxa_",
                                         "__gxx_personality",
                                         "_Unwind_",
                                         "__gcc_personality",
                                         "__dynamic_cast",
                                         "__once_proxy",
                                         "_ZSt9terminate",
                                         "_ZSt17current_exception",
                                         "_ZSt17rethrow_exception",
                                         "_ZSt18uncaught_exception",
                                         "_ZSt19uncaught_exceptions",
                                         "_ZSt15future_category",
                                         "_ZSt17iostream_category",
                                         "_ZNSt3_V215system_category",
                                         "_ZNSt3_V216generic_category",
                                         "_ZSt9use_facet",
                                         "_ZSt9has_facet",
                                         "_ZSt25notify_all_at_thread_exit",
                                         "_ZNSt3pmr19new_delete_resource",
                                         "_ZNSt3pmr20get_default_resource",
                                         "_ZNSt3pmr20null_memory_resource"};
  const auto begins = [&](std::string_view start) { return symbol.starts_with(start); };
  if (std::ranges::any_of(functions, begins)) return true;
  if (symbol.starts_with("_ZSt") && symbol.find("__throw_") != std::string_view::npos) return true;
  if (!symbol.starts_with("_ZN")) return false;
  symbol = from_class_on(symbol);
  return std::ranges::any_of(members, begins);
}

}  // namespace lifeguard::checker
