#pragma once

#include <filesystem>

#include "checker/launch/files.hpp"
#include "gate/vocabulary.hpp"

namespace lifeguard::gate {

enum class FileKind { c, cpp, header };

inline FileKind kind_of(const std::filesystem::path& file) {
  if (file.extension() == ".c") return FileKind::c;
  return has_word(file.extension().string(), "cpp cc cxx c cp") ? FileKind::cpp : FileKind::header;
}

}  // namespace lifeguard::gate
