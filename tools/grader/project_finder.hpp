// Finds a project among a student's files: those that the rubric names, and what they need.
#pragma once

#include <vector>

#include "tools/grader/submission.hpp"
#include "tools/grader/uploads.hpp"

namespace lifeguard::course {

// Whose header an #include means, where there are two of that name.
enum class Headers {
  by_the_rubric,
  // The student's edited copy of the starter's, and the course's <semaphore.h> over the system's.
  as_at_home,
};

// `wanted` is some of the rubric's files. Throws support::UserError, in words for the student.
Project find_project(const Rubric& rubric, const Names& wanted,
                     const std::vector<UploadedFile>& uploads, Headers headers);

}  // namespace lifeguard::course
