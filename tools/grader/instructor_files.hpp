// The part of an assignment's folder that its tests need. Solutions and submissions are not in it.
#pragma once

#include <filesystem>
#include <string>

#include "tools/grader/rubric.hpp"

namespace lifeguard::course {

// The rubric and the instructor's files that its tests may read, sorted.
Paths instructor_files(const Rubric& rubric);

bool is_starter_file(const Rubric& rubric, const std::filesystem::path& file);

// Whether the file holds a test's main(). It stays, though a student's file may have its name.
bool is_test_program(const Rubric& rubric, const std::filesystem::path& file);

// Copies those into a folder, with the rubric as rubric.toml.
void copy_assignment(const Rubric& rubric, const std::filesystem::path& folder);

// Changes whenever the rubric, its tests or Lifeguard do.
std::string digest_of_tests(const Rubric& rubric);

}  // namespace lifeguard::course
