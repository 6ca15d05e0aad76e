#include "spank/cli/rules/page.hpp"

#include <fmt/core.h>

#include "parser/values/cursor.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/policy/messages/wrap.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

constexpr std::string_view page_style =
    "body{font:16px/1.5 system-ui,sans-serif;max-width:58rem;margin:2rem auto;padding:0 1rem;"
    "overflow-wrap:break-word}:root{color-scheme:light dark}div{overflow-x:auto}"
    "table{border-collapse:collapse}th,td{border-bottom:1px solid #8886;padding:.3rem .8rem;"
    "text-align:left}td{white-space:nowrap}"
    "th:first-child,td:first-child{padding-left:0}li{margin:.3rem 0}"
    "small{opacity:.7}code{font-size:.95em;white-space:nowrap}";

// Any other scheme, such as javascript:, is shown as text.
bool is_web_address(std::string_view url) {
  return (url.starts_with("https://") || url.starts_with("http://")) &&
         url.find_first_of(" <>\"\\") == std::string_view::npos && printable(url) == url;
}

std::string html_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '<')
      escaped += "&lt;";
    else if (letter == '>')
      escaped += "&gt;";
    else if (letter == '&')
      escaped += "&amp;";
    else if (letter == '"')
      escaped += "&quot;";
    else
      escaped += letter;
  }
  return escaped;
}

// Not every Markdown takes a backslash before the characters of HTML. Sites that are built with
// Jekyll or MkDocs read braces too.
std::string markdown_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (has_part("<>&", {&letter, 1})) {
      escaped += html_escaped({&letter, 1});
    } else if (has_part("~$", {&letter, 1})) {
      escaped += fmt::format("&#{};", int{letter});
    } else {
      if (has_part("\\`*_[]{}|#", {&letter, 1})) escaped += '\\';
      escaped += letter;
    }
  }
  return escaped;
}

// Sets each option, such as --time, as code. Markdown would otherwise turn its dashes into one.
std::string marked_up(std::string_view raw, std::string (*escape)(std::string_view),
                      std::string_view open, std::string_view close) {
  const std::string text = printable(raw);
  std::string marked;
  for (Cursor rest{text}; !rest.done();) {
    const std::string_view before = rest.take(rest.rest.find("--"));
    marked += escape(before);
    const std::string_view option = rest.take_while("-abcdefghijklmnopqrstuvwxyz0123456789");
    const bool is_option = option.size() > 2 && (marked.empty() || marked.ends_with(' '));
    marked += is_option ? fmt::format("{}{}{}", open, option, close) : std::string(option);
  }
  return marked;
}

std::string in_html(std::string_view text) {
  return marked_up(text, html_escaped, "<code>", "</code>");
}

std::string in_markdown(std::string_view text) {
  std::string marked = marked_up(trim(text), markdown_escaped, "`", "`");
  // These would start a list inside the list.
  const std::size_t mark = marked.find_first_not_of(decimal_digits);
  if (mark != std::string::npos &&
      Cursor{std::string_view(marked).substr(mark)}.at_one_of(mark == 0 ? "+-" : ".)"))
    marked.insert(mark, "\\");
  return marked;
}

}  // namespace

std::string page_as_text(const Page& page) {
  constexpr std::size_t width = 80;
  std::string text = fmt::format("{}\n\n{}\n", page.title, wrapped(page.introduction, 0, 0, width));
  for (const auto& [heading, table, items] : page.sections) {
    text +=
        fmt::format("\n{}\n{}{}", printable(heading), table_text(table), items.empty() ? "" : "\n");
    for (const auto& [sentence, rule] : items) {
      const std::string item = rule.empty() ? sentence : fmt::format("{} [{}]", sentence, rule);
      text += fmt::format("  - {}\n", wrapped(printable(item), 4, 4, width));
    }
  }
  return page.help_url.empty() ? text : text + fmt::format("\nSee {}\n", printable(page.help_url));
}

std::string page_as_markdown(const Page& page) {
  std::string text = fmt::format("# {}\n\n{}\n", page.title, in_markdown(page.introduction));
  for (const auto& [heading, table, items] : page.sections) {
    text += fmt::format("\n## {}\n{}", in_markdown(heading), table.empty() ? "" : "\n");
    for (const Row& row : table) {
      for (const std::string& cell : row) text += fmt::format("| {} ", in_markdown(cell));
      text += "|\n";
      if (&row != &table.front()) continue;
      for (std::size_t column = 0; column < row.size(); ++column) text += "|---";
      text += "|\n";
    }
    if (!items.empty()) text += '\n';
    for (const auto& [sentence, rule] : items) {
      text += fmt::format("- {}{}\n", in_markdown(sentence),
                          rule.empty() ? "" : " " + in_markdown("[" + rule + "]"));
    }
  }
  const std::string& url = page.help_url;
  if (url.empty()) return text;
  return text + fmt::format("\nSee {}\n", is_web_address(url) ? "<" + url + ">" : in_markdown(url));
}

std::string page_as_html(const Page& page) {
  std::string text = fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<title>{0}</title>\n<style>{1}</style>\n</head>\n<body>\n<h1>{0}</h1>\n<p>{2}</p>\n",
      page.title, page_style, in_html(page.introduction));
  for (const auto& [heading, table, items] : page.sections) {
    text += fmt::format("<h2>{}</h2>\n", in_html(heading));
    if (!table.empty()) text += "<div><table>\n";
    for (const Row& row : table) {
      text += "<tr>";
      for (const std::string& cell : row)
        text += fmt::format("<{0}>{1}</{0}>", &row == &table.front() ? "th" : "td", in_html(cell));
      text += "</tr>\n";
    }
    if (!table.empty()) text += "</table></div>\n";
    if (!items.empty()) text += "<ul>\n";
    for (const auto& [sentence, rule] : items) {
      text += fmt::format("<li>{}{}</li>\n", in_html(sentence),
                          rule.empty() ? "" : " <small>[" + in_html(rule) + "]</small>");
    }
    if (!items.empty()) text += "</ul>\n";
  }
  const std::string url = html_escaped(printable(page.help_url));
  if (is_web_address(page.help_url)) {
    text += fmt::format("<p>See <a href=\"{0}\">{0}</a></p>\n", url);
  } else if (!url.empty()) {
    text += fmt::format("<p>See {}</p>\n", url);
  }
  return text + "</body>\n</html>\n";
}

std::string page_as_json(const Page& page) {
  Json sections = Json::array();
  for (const auto& [heading, table, items] : page.sections) {
    Json listed = Json::array();
    for (const auto& [sentence, rule] : items)
      listed.push_back({{"text", sentence}, {"rule", rule}});
    sections.push_back({{"heading", heading}, {"table", Json::array()}, {"items", listed}});
    for (const Row& row : table) sections.back()["table"].push_back(row);
  }
  return json_line({{"title", page.title},
                    {"introduction", page.introduction},
                    {"sections", sections},
                    {"help_url", page.help_url}});
}

}  // namespace spolicy
