// string.find, match, gmatch and gsub, on a matcher that keeps to the time limit.
#include <algorithm>
#include <cstring>
#include <new>
#include <type_traits>

#include "spank/policy/lua/pattern.hpp"
#include "spank/policy/lua/run.hpp"

namespace spolicy {
namespace {

// The matches of one pattern in one text, from left to right.
struct PatternSearch {
  LuaPattern pattern;
  std::size_t from = 0;
  bool anchored = false;
  // Of the latest match.
  std::size_t start = 0;
  std::optional<std::size_t> end;
};
static_assert(std::is_trivially_destructible_v<PatternSearch>);

std::string_view text_argument(lua_State* state, int index) {
  std::size_t length = 0;
  const char* text = lua_library().luaL_checklstring(state, index, &length);
  return {text, length};
}

// The optional third argument counts from 1, or back from the end if it is negative.
std::size_t start_argument(lua_State* state, std::string_view text) {
  const lua_Integer given = lua_library().luaL_optinteger(state, 3, 1);
  return static_cast<std::size_t>(
      std::max<lua_Integer>(given > 0 ? given - 1 : (given < 0 ? std::ssize(text) + given : 0), 0));
}

PatternSearch search_for(std::string_view pattern, std::string_view text, std::size_t from) {
  const bool anchored = pattern.starts_with('^');
  return {LuaPattern(pattern.substr(anchored ? 1 : 0), text), from, anchored};
}

bool find_next_match(lua_State* state, PatternSearch& search) {
  if (search.anchored && search.end) return false;
  TimeBudget& budget = *run_of(state).budget;
  const std::size_t last = search.anchored ? search.from : search.pattern.text().size();
  for (std::size_t start = search.from; start <= last; ++start) {
    const auto end = search.pattern.match_at(start, budget);
    if (const char* error = search.pattern.error()) {
      stop_lua_if_out_of_time(state);
      lua_library().luaL_error(state, "%s", error);
    }
    // An empty match right after another does not count.
    if (!end || end == search.end) continue;
    search.start = start;
    search.from = *end;
    search.end = end;
    return true;
  }
  return false;
}

std::string_view whole_match(const PatternSearch& search) {
  return search.pattern.text().substr(search.start, search.from - search.start);
}

void push_offset(lua_State* state, std::size_t offset) {
  lua_library().lua_pushinteger(state, static_cast<lua_Integer>(offset));
}

// In a pattern without captures, the whole match stands for the first.
void push_capture(lua_State* state, const PatternSearch& search, std::size_t index) {
  using Kind = LuaPattern::Capture::Kind;
  const auto captures = search.pattern.captures();
  if (index >= std::max<std::size_t>(captures.size(), 1)) {
    lua_library().luaL_error(state, "invalid capture index %%%d in replacement string",
                             static_cast<int>(index + 1));
  } else if (captures.empty()) {
    push_text(state, whole_match(search));
  } else if (captures[index].kind == Kind::open) {
    lua_library().luaL_error(state, "unfinished capture");
  } else if (captures[index].kind == Kind::position) {
    push_offset(state, captures[index].start + 1);
  } else {
    push_text(state, search.pattern.text().substr(captures[index].start, captures[index].length));
  }
}

int push_captures(lua_State* state, const PatternSearch& search) {
  const std::size_t count = std::max<std::size_t>(search.pattern.captures().size(), 1);
  lua_library().luaL_checkstack(state, static_cast<int>(count), "too many captures");
  for (std::size_t index = 0; index < count; ++index) push_capture(state, search, index);
  return static_cast<int>(count);
}

int push_no_match(lua_State* state) {
  lua_library().lua_pushnil(state);
  return 1;
}

int push_bounds(lua_State* state, std::size_t start, std::size_t end) {
  push_offset(state, start + 1);
  push_offset(state, end);
  return 2;
}

int string_find(lua_State* state) {
  const std::string_view text = text_argument(state, 1);
  const std::string_view pattern = text_argument(state, 2);
  const std::size_t from = start_argument(state, text);
  if (from > text.size()) return push_no_match(state);
  if (lua_library().lua_toboolean(state, 4) != 0 ||
      pattern.find_first_of("^$*+?.([%-") == std::string_view::npos) {
    // memmem takes linear time, whatever the text.
    const auto* found = static_cast<const char*>(
        memmem(text.data() + from, text.size() - from, pattern.data(), pattern.size()));
    if (found == nullptr) return push_no_match(state);
    const auto start = static_cast<std::size_t>(found - text.data());
    return push_bounds(state, start, start + pattern.size());
  }
  PatternSearch search = search_for(pattern, text, from);
  if (!find_next_match(state, search)) return push_no_match(state);
  const int bounds = push_bounds(state, search.start, search.from);
  return bounds + (search.pattern.captures().empty() ? 0 : push_captures(state, search));
}

int string_match(lua_State* state) {
  const std::string_view text = text_argument(state, 1);
  const std::string_view pattern = text_argument(state, 2);
  const std::size_t from = start_argument(state, text);
  if (from > text.size()) return push_no_match(state);
  PatternSearch search = search_for(pattern, text, from);
  return find_next_match(state, search) ? push_captures(state, search) : push_no_match(state);
}

int continue_gmatch(lua_State* state) {
  void* search = lua_library().lua_touserdata(state, lua_upvalueindex(3));
  auto& resumed = *static_cast<PatternSearch*>(search);
  return find_next_match(state, resumed) ? push_captures(state, resumed) : 0;
}

int string_gmatch(lua_State* state) {
  const auto& lua = lua_library();
  const std::string_view text = text_argument(state, 1);
  const std::string_view pattern = text_argument(state, 2);
  const std::size_t from = start_argument(state, text);
  // The iterator holds both strings, so that they outlive the search. A ^ is no anchor here.
  lua.lua_settop(state, 2);
  // Lua 5.4 has a macro of this name, for lua_newuserdatauv.
  new (lua.lua_newuserdata(state, sizeof(PatternSearch)))
      PatternSearch{LuaPattern(pattern, text), from};
  lua.lua_pushcclosure(state, continue_gmatch, 3);
  return 1;
}

constexpr int replacement_argument = 3;

void append_text(luaL_Buffer& result, std::string_view text) {
  lua_library().luaL_addlstring(&result, text.data(), text.size());
}

void append_expanded(lua_State* state, luaL_Buffer& result, const PatternSearch& search) {
  std::string_view rest = text_argument(state, replacement_argument);
  for (std::size_t at = rest.find('%'); at != std::string_view::npos; at = rest.find('%')) {
    stop_lua_if_out_of_time(state);
    append_text(result, rest.substr(0, at));
    const char escaped = at + 1 < rest.size() ? rest[at + 1] : '\0';
    if (escaped == '%' || escaped == '0') {
      append_text(result, escaped == '%' ? "%" : whole_match(search));
    } else if (escaped >= '1' && escaped <= '9') {
      push_capture(state, search, static_cast<std::size_t>(escaped - '1'));
      lua_library().luaL_addvalue(&result);
    } else {
      lua_library().luaL_error(state, "invalid use of '%%' in replacement string");
    }
    rest.remove_prefix(at + 2);
  }
  append_text(result, rest);
}

// For a replacement that is a function or a table.
void append_looked_up(lua_State* state, luaL_Buffer& result, const PatternSearch& search) {
  const auto& lua = lua_library();
  stop_lua_if_out_of_time(state);
  if (lua.lua_type(state, replacement_argument) == LUA_TFUNCTION) {
    lua.lua_pushvalue(state, replacement_argument);
    lua.lua_callk(state, push_captures(state, search), 1, 0, nullptr);
  } else {
    push_capture(state, search, 0);
    lua.lua_gettable(state, replacement_argument);
  }
  const int type = lua.lua_type(state, -1);
  if (type == LUA_TSTRING || type == LUA_TNUMBER) {
    lua.luaL_addvalue(&result);
  } else if (lua.lua_toboolean(state, -1) == 0) {
    lua.lua_settop(state, -2);
    append_text(result, whole_match(search));
  } else {
    lua.luaL_error(state, "invalid replacement value (a %s)", lua.lua_typename(state, type));
  }
}

int string_gsub(lua_State* state) {
  const auto& lua = lua_library();
  const std::string_view text = text_argument(state, 1);
  PatternSearch search = search_for(text_argument(state, 2), text, 0);
  const lua_Integer most = lua.luaL_optinteger(state, 4, LUA_MAXINTEGER);
  const int type = lua.lua_type(state, replacement_argument);
  const bool is_text = type == LUA_TSTRING || type == LUA_TNUMBER;
  if (!is_text && type != LUA_TFUNCTION && type != LUA_TTABLE) {
    // No std::string here, since the error does not return and would leak it.
    return lua.luaL_argerror(state, replacement_argument,
                             lua.lua_pushfstring(state, "string/function/table expected, got %s",
                                                 lua.lua_typename(state, type)));
  }
  luaL_Buffer result;
  lua.luaL_buffinit(state, &result);
  lua_Integer count = 0;
  std::size_t copied = 0;
  for (; count < most && find_next_match(state, search); ++count) {
    append_text(result, text.substr(copied, search.start - copied));
    (is_text ? append_expanded : append_looked_up)(state, result, search);
    copied = search.from;
  }
  if (count == 0) {
    lua.lua_pushvalue(state, 1);
  } else {
    append_text(result, text.substr(copied));
    lua.luaL_pushresult(&result);
  }
  lua.lua_pushinteger(state, count);
  return 2;
}

}  // namespace

void replace_pattern_functions(lua_State* state) {
  replace_lua_function(state, "string", "find", string_find);
  replace_lua_function(state, "string", "match", string_match);
  replace_lua_function(state, "string", "gmatch", string_gmatch);
  replace_lua_function(state, "string", "gsub", string_gsub);
}

}  // namespace spolicy
