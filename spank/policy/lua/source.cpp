#include "spank/policy/lua/source.hpp"

#include <algorithm>

#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/facts/fact_names.hpp"

namespace spolicy {
namespace {

bool is_name_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_';
}

std::size_t name_length(std::string_view text) {
  return static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_name_letter) -
                                  text.begin());
}

// The length of ".a.b" at the start of `text`.
std::size_t chain_length(std::string_view text) {
  std::size_t length = 0;
  while (text.substr(length).starts_with('.') && name_length(text.substr(length + 1)) > 0) {
    length += 1 + name_length(text.substr(length + 1));
  }
  return length;
}

std::size_t length_through(std::string_view text, std::string_view end) {
  const std::size_t found = text.find(end);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

// The length of the string, comment, dotted name or single character that starts `text`.
std::size_t token_length(std::string_view text) {
  if (text.starts_with("--[[") || text.starts_with("[[")) return length_through(text, "]]");
  if (text.starts_with("--")) return length_through(text, "\n");
  if (text.front() == '"' || text.front() == '\'') {
    std::size_t at = 1;
    while (at < text.size() && text[at] != text.front()) at += text[at] == '\\' ? 2U : 1U;
    return std::min(at + 1, text.size());
  }
  const std::size_t length = name_length(text);
  return length == 0 ? 1 : length + chain_length(text.substr(length));
}

// The NAME of ["NAME"] at the start of `text`.
std::optional<std::string_view> quoted_index(std::string_view text) {
  if (!text.starts_with("[\"") && !text.starts_with("['")) return std::nullopt;
  const std::size_t length = token_length(text.substr(1));
  if (length < 2 || !text.substr(1 + length).starts_with(']')) return std::nullopt;
  return text.substr(2, length - 2);
}

std::optional<std::string_view> global_named(std::string_view token) {
  const std::string_view name = token.substr(0, name_length(token));
  const bool is_number = Cursor{name}.at_one_of(decimal_digits);
  if (name.empty() || is_number || is_keyword(name, {"and", "or", "not", "nil", "true", "false"}))
    return std::nullopt;
  return name;
}

}  // namespace

LuaSource scan_lua(const Policy& policy, std::string_view source) {
  constexpr std::string_view job_dot = "job.";
  LuaSource scanned;
  bool binds_names = false;
  bool at_member = false;
  while (!source.empty()) {
    const std::string_view token = source.substr(0, token_length(source));
    source.remove_prefix(token.size());
    binds_names |= token == "function" || token == "{" || (token == "[" && source.starts_with('='));
    if (const auto global = global_named(token); global && !at_member)
      scanned.globals.emplace_back(*global);
    if (!trim(token).empty()) at_member = token == "." || token == ":";
    if (token.starts_with(job_dot)) {
      const auto& name = scanned.names.emplace_back(token.substr(job_dot.size()));
      if (name.find('.') != std::string::npos && find_fact(policy, name)) {
        scanned.runnable += "job[\"" + name + "\"]";
        continue;
      }
    } else if (token == "job") {
      if (const auto name = quoted_index(source)) scanned.names.emplace_back(*name);
    }
    scanned.runnable += token;
  }
  if (binds_names) scanned.globals.clear();
  return scanned;
}

}  // namespace spolicy
