#include "spank/policy/lua/source.hpp"

#include <algorithm>
#include <charconv>

#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/lua/tokens.hpp"

namespace spolicy {
namespace {

// The length of ".a.b" at the start of `text`.
std::size_t chain_length(std::string_view text) {
  std::size_t length = 0;
  while (text.substr(length).starts_with('.') && lua_name_length(text.substr(length + 1)) > 0) {
    length += 1 + lua_name_length(text.substr(length + 1));
  }
  return length;
}

// The NAME, if the next tokens are ["NAME"].
std::optional<std::string_view> quoted_index(LuaTokens tokens) {
  if (tokens.next().text != "[") return std::nullopt;
  const auto name = tokens.next().plain_string();
  return tokens.next().text == "]" ? name : std::nullopt;
}

bool starts_branch(std::string_view keyword) {
  return keyword == "and" || keyword == "or" || keyword == "then" || keyword == "else" ||
         keyword == "elseif" || keyword == "do" || keyword == "end";
}

}  // namespace

LuaSource scan_lua(const Policy& policy, std::string_view source) {
  using Kind = LuaToken::Kind;
  LuaSource scanned;
  LuaTokens tokens(source);
  std::size_t copied = 0;
  const auto copy_through_token = [&] {
    const std::size_t end = source.size() - tokens.rest().size();
    if (end > copied) scanned.runnable += source.substr(copied, end - copied);
    copied = std::max(copied, end);
  };
  bool binds_names = false;
  bool at_member = false;
  for (LuaToken token = tokens.next(); token.kind != Kind::end; token = tokens.next()) {
    binds_names = binds_names || token.is("function") || token.is("{");
    const bool is_variable = token.kind == Kind::name && !at_member;
    if (is_variable && !binds_names) scanned.globals.emplace_back(token.text);
    if (token.kind == Kind::keyword && !at_member && starts_branch(token.text)) {
      copy_through_token();
      scanned.runnable += "\n ";  // The space keeps it apart from a CR that follows.
      scanned.added_lines.push_back(token.line + static_cast<int>(scanned.added_lines.size()) + 1);
    } else if (is_variable && token.is("job")) {
      if (const std::size_t length = chain_length(tokens.rest()); length > 0) {
        const auto& name = scanned.names.emplace_back(tokens.rest().substr(1, length - 1));
        if (name.find('.') != std::string::npos && find_fact(policy, name)) {
          copy_through_token();
          scanned.runnable += "[\"" + name + "\"]";
          copied += length;
        }
      } else if (const auto name = quoted_index(tokens)) {
        scanned.names.emplace_back(*name);
      }
    }
    at_member = token.is(".") || token.is(":");
  }
  copy_through_token();
  if (binds_names) scanned.globals.clear();
  return scanned;
}

std::string lua_chunk_of(std::string_view expression) {
  return std::string("return ").append(expression);
}

bool restore_line_number(std::string& message, std::string_view name,
                         const std::vector<int>& added_lines) {
  // Lua shows a long name as "..." and its end.
  if (message.starts_with("...")) {
    while (!name.empty() && message.compare(3, name.size(), name) != 0) name.remove_prefix(1);
  } else if (!message.starts_with(name)) {
    return false;
  }
  const std::size_t colon = message.find(name) + name.size();
  if (name.empty() || message[colon] != ':') return false;
  int line = 0;
  const char* digits = &message[colon + 1];
  const char* end = std::from_chars(digits, message.data() + message.size(), line).ptr;
  if (end == digits || *end != ':') return false;
  const auto added = std::ranges::upper_bound(added_lines, line) - added_lines.begin();
  message.replace(colon + 1, static_cast<std::size_t>(end - digits), std::to_string(line - added));
  return true;
}

}  // namespace spolicy
