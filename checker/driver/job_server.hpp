// One start of a program may serve many jobs: it forks for each. To load and link the program takes
// longer than many a search.
//
// The command puts these files in a folder, which it names in the variable LIFEGUARD_JOB_SERVER.
#pragma once

namespace lifeguard::checker {

namespace job_server {
inline constexpr const char* variable = "LIFEGUARD_JOB_SERVER";
inline constexpr const char* requests = "requests";    // A FIFO: a byte for each job, and 0 to end.
inline constexpr const char* replies = "replies";      // A FIFO: the job's byte, once it is over.
inline constexpr const char* arguments = "arguments";  // The job's, each ended by a zero byte.
}  // namespace job_server

// Returns only in a forked process, once for each job, with the program's arguments replaced.
void serve_jobs(const char* folder);

}  // namespace lifeguard::checker
