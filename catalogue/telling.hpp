// Exhibits for a terminal, a handout or a web page.
#pragma once

#include <string>
#include <vector>

#include "catalogue/story.hpp"
#include "report/html/html.hpp"
#include "report/terminal.hpp"

namespace lifeguard::catalogue {

std::string list_text(const std::vector<Exhibit>& exhibits, const report::Terminal& terminal);

std::string story_text(const Story& story, const report::TextOptions& options);

std::string story_markdown(const Story& story, report::Detail detail);

report::CatalogueEntry story_page(const Story& story);

}  // namespace lifeguard::catalogue
