// A page of the site's rules, before it is written as text, Markdown or HTML.
#pragma once

#include <string>
#include <vector>

#include "spank/cli/common/terminal.hpp"

namespace spolicy {

struct PageItem {
  std::string text;
  std::string rule;  // Its name, which users see in a refusal. It may be empty.
};

struct PageSection {
  std::string heading;
  std::vector<Row> table;  // The first row is the heading.
  std::vector<PageItem> items;
};

struct Page {
  std::string title;
  std::string introduction;
  std::vector<PageSection> sections;
  std::string help_url;
};

// In each, the page's texts stay text, whatever characters they hold.
std::string page_as_text(const Page& page);
std::string page_as_markdown(const Page& page);
std::string page_as_html(const Page& page);
std::string page_as_json(const Page& page);

}  // namespace spolicy
