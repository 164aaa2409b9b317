// The form in which a job travels from the command to the instrumented program.
#pragma once

#include <string>
#include <string_view>

#include "checker/driver/job.hpp"

namespace lifeguard::checker {

std::string to_json(const Job& job);
Job job_from_json(std::string_view text);

}  // namespace lifeguard::checker
