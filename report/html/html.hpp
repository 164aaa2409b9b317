// Results as web pages that work offline.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "report/result.hpp"

namespace lifeguard::report {

// One self-contained page. It steps through Result::trace, lets the reader play scheduler on
// Result::graph, and does the same for each of Result::scenarios.
std::string to_html(const Result& result);

// One exhibit of the catalogue.
struct CatalogueEntry {
  std::string name;    // "duplicate-take"; the page is <name>.html.
  std::string title;   // One line, in plain text.
  std::string topic;   // The index groups entries by it, in order of first appearance.
  std::string lesson;  // Markdown.
  Result naive;        // With a graph and outcomes, where the exhibit is small enough.
  Result fixed;
  // Files to read beside the lesson, each as its caption and its text.
  std::vector<std::pair<std::string, std::string>> listings;
};

// The entry as one self-contained page.
std::string to_html(const CatalogueEntry& entry);

// Writes index.html and one page an entry into the folder, creating it if need be.
// Throws std::system_error if a file cannot be written.
void write_site(const std::vector<CatalogueEntry>& entries, const std::filesystem::path& folder);

}  // namespace lifeguard::report
