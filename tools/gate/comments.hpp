// What a pool's own comments promise.
#pragma once

#include <string>

namespace lifeguard::gate {

// The sentence, if there is one, that lets several threads call the function at once. It is in the
// function's comment, or in its class's and about every member. Any reservation cancels it.
std::string promise_of_thread_safety(const std::string& function, const std::string& own_comment,
                                     const std::string& class_comment);

// Whether a function's comment says that it is not for just any thread at any time.
bool warns_against_threads(const std::string& comment);

// Whether a comment in this source text asks for a power of two, which the code may not check.
bool asks_for_power_of_two(const std::string& text);

// As in "at most 8 threads" or "workers: between 1 and 8". 0 if none says.
int most_workers_in_comments(const std::string& text);

}  // namespace lifeguard::gate
