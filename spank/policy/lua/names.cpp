#include "spank/policy/lua/names.hpp"

#include <optional>
#include <utility>

#include "spank/policy/lua/tokens.hpp"

namespace spolicy {
namespace {

// Takes .NAME or ["NAME"], if that comes next.
std::optional<std::string_view> take_lua_member(LuaTokens& tokens) {
  LuaTokens ahead = tokens;
  const LuaToken first = ahead.next();
  std::optional<std::string_view> member;
  if (first.is(".")) member = ahead.next().text;
  if (first.is("[")) {
    member = ahead.next().plain_string();
    if (!ahead.next().is("]")) member.reset();
  }
  if (member) tokens = ahead;
  return member;
}

LuaPath take_lua_path(LuaTokens& tokens, std::string start) {
  while (const auto member = take_lua_member(tokens)) start.append(".").append(*member);
  return {std::move(start), tokens.peek().is("[")};
}

int change_of_depth(const LuaToken& token) {
  if (token.kind == LuaToken::Kind::symbol) {
    const char first = token.text[0];
    if (first == '(' || first == '[' || first == '{') return 1;
    return first == ')' || first == ']' || first == '}' ? -1 : 0;
  }
  if (token.kind != LuaToken::Kind::keyword) return 0;
  if (token.is("function") || token.is("if") || token.is("do") || token.is("repeat")) return 1;
  return token.is("end") || token.is("until") ? -1 : 0;
}

// Lua needs no separator: a statement starts where a word follows a complete value.
bool starts_lua_statement(const LuaToken& before, const LuaToken& token) {
  using Kind = LuaToken::Kind;
  const bool is_word = token.kind == Kind::name ||
                       (token.kind == Kind::keyword && !token.is("and") && !token.is("or"));
  if (!is_word) return false;
  if (before.kind != Kind::keyword && before.kind != Kind::symbol) return true;
  return change_of_depth(before) < 0 || before.is(";") || before.is("true") || before.is("false") ||
         before.is("nil");
}

LuaStatement split_lua_statement(std::string_view text) {
  LuaTokens tokens(text);
  if (tokens.peek().is("local")) tokens.next();
  const bool is_function = tokens.peek().is("function");
  if (is_function) tokens.next();
  for (LuaToken token = tokens.next(); token.kind != LuaToken::Kind::end; token = tokens.next()) {
    if (token.is(is_function ? "(" : "=")) {
      return {{text.begin(), token.text.begin()}, tokens.rest()};
    }
    if (token.kind == LuaToken::Kind::keyword || token.is("{")) break;
  }
  return {{}, text};
}

}  // namespace

std::vector<LuaPath> lua_paths(std::string_view source) {
  std::vector<LuaPath> paths;
  LuaTokens tokens(source);
  LuaToken before;
  for (LuaToken token = tokens.next(); token.kind != LuaToken::Kind::end; token = tokens.next()) {
    if (token.kind == LuaToken::Kind::name) {
      const bool is_key = (before.is("{") || before.is(",")) && tokens.peek().is("=");
      const bool is_member = before.is(".") || before.is(":");
      if (!is_key) {
        paths.push_back(
            take_lua_path(tokens, std::string(is_member ? "." : "").append(token.text)));
      }
    } else if (token.is(")") && tokens.peek().is("[")) {
      paths.push_back(take_lua_path(tokens, ""));
    }
    before = token;
  }
  return paths;
}

std::vector<std::string> lua_globals(std::string_view expression) {
  for (LuaTokens tokens(expression); !tokens.rest().empty();) {
    if (const LuaToken token = tokens.next(); token.is("function") || token.is("{")) return {};
  }
  std::vector<std::string> globals;
  for (const LuaPath& path : lua_paths(expression)) {
    if (!path.variable().empty()) globals.emplace_back(path.variable());
  }
  return globals;
}

std::vector<LuaStatement> lua_statements(std::string_view source) {
  std::vector<LuaStatement> statements;
  LuaTokens tokens(source);
  auto start = source.begin();
  int depth = 0;
  bool reads_names = false;
  LuaToken before;
  do {
    const LuaToken token = tokens.next();
    if (before.kind == LuaToken::Kind::name && !token.is("=")) reads_names = true;
    if (token.kind == LuaToken::Kind::end || (depth == 0 && starts_lua_statement(before, token))) {
      statements.push_back(split_lua_statement({start, token.text.begin()}));
      statements.back().is_data = !std::exchange(reads_names, false);
      start = token.text.begin();
    }
    depth += change_of_depth(token);
    before = token;
  } while (before.kind != LuaToken::Kind::end);
  return statements;
}

}  // namespace spolicy
