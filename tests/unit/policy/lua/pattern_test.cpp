// Holds the sandbox's pattern functions against Lua's own.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "spank/policy/lua/run.hpp"

namespace spolicy {
namespace {

// It calls one function, and writes out all that comes back.
constexpr std::string_view pattern_driver = R"(
  local call, text, pattern, replacement, number = ...
  number = tonumber(number)
  local function shown(...)
    local all = table.pack(...)
    for at = 1, all.n do all[at] = ('%q'):format(all[at]) end
    return table.concat(all, ',')
  end
  if call == 'plain' then return shown(text:find(pattern, number, true)) end
  if call == 'gsub' then return shown(text:gsub(pattern, replacement, number)) end
  if call == 'function' then return shown(text:gsub(pattern, shown, number)) end
  if call == 'table' then return shown(text:gsub(pattern, { a = 1, b = false, [2] = 'x', ab = {} })) end
  if call ~= 'gmatch' then return shown(string[call](text, pattern, number)) end
  if _VERSION == 'Lua 5.3' then number = nil end -- Its own gmatch takes no start.
  local found, next_match = {}, text:gmatch(pattern, number)
  repeat found[#found + 1] = shown(next_match()) until found[#found] == ''
  return table.concat(found, ';'))";

class PatternState {
 public:
  explicit PatternState(bool with_our_functions) {
    const auto allocate = [](void* run, void* block, std::size_t old_size, std::size_t size) {
      return static_cast<LuaRun*>(run)->memory.resize(block, block != nullptr ? old_size : 0, size);
    };
    const auto& lua = lua_library();
    run_.budget = &budget_;
    run_.state = lua.lua_newstate(allocate, &run_);
    lua.luaL_requiref(run_.state, "_G", lua.luaopen_base, 1);
    lua.luaL_requiref(run_.state, "string", lua.luaopen_string, 1);
    lua.luaL_requiref(run_.state, "table", lua.luaopen_table, 1);
    if (with_our_functions) replace_pattern_functions(run_.state);
    lua.lua_settop(run_.state, 0);
    EXPECT_EQ(
        lua.luaL_loadbufferx(run_.state, pattern_driver.data(), pattern_driver.size(), "=", "t"),
        LUA_OK);
  }

  std::string result(const std::vector<std::string>& arguments) {
    const auto& lua = lua_library();
    const TimeBudget::Running running(budget_);
    lua.lua_settop(run_.state, 1);
    lua.lua_pushvalue(run_.state, 1);
    for (const std::string& argument : arguments) push_text(run_.state, argument);
    const int status =
        lua.lua_pcallk(run_.state, static_cast<int>(arguments.size()), 1, 0, 0, nullptr);
    const std::string text = lua.lua_tolstring(run_.state, -1, nullptr);
    // Lua's releases word this error differently.
    if (text.find("invalid capture index") != std::string::npos) return "invalid capture index";
    return status == LUA_OK ? text : "error: " + text;
  }

 private:
  TimeBudget budget_{std::chrono::hours(1)};
  LuaRun run_;
};

std::string joined_pieces(const std::vector<std::string>& pieces, int most) {
  std::string text;
  for (int left = *rc::gen::resize(100, rc::gen::inRange(0, most + 1)); left > 0; --left) {
    text += *rc::gen::elementOf(pieces);
  }
  return text;
}

void expect_same_as_lua(const std::vector<std::string>& pattern_pieces,
                        const std::vector<std::string>& text_pieces) {
  PatternState ours(true);
  PatternState theirs(false);
  EXPECT_TRUE(rc::check([&] {
    for (int round = 0; round < 10; ++round) {
      const std::string pattern = joined_pieces(pattern_pieces, 6);
      const std::string replacement = joined_pieces({"x", "%0", "%1", "%1", "%2", "%%", "%"}, 2);
      const std::string text = joined_pieces(text_pieces, 14);
      for (const char* call : {"find", "plain", "match", "gmatch", "gsub", "function", "table"}) {
        for (const char* number : {"", "0", "2", "-3", "9", "-99"}) {
          const std::vector<std::string> arguments{call, text, pattern, replacement, number};
          if (ours.result(arguments) == theirs.result(arguments)) continue;
          RC_FAIL(rc::toString(arguments) + " gives " + ours.result(arguments) + ", not " +
                  theirs.result(arguments));
        }
      }
    }
  }));
}

TEST(LuaPatterns, BacktrackAsLuaDoes) {
  expect_same_as_lua({"a",  "b",     "c",     ".",    ".*",   ".-",   ".+",   "a*", "a-", "a+",
                      "a?", "[ab]*", "[^a]-", "(.*)", "(a+)", "(.-)", "(b?)", "()", "%1", "$"},
                     {"a", "a", "b", "c"});
}

TEST(LuaPatterns, AreReadAsLuaReadsThem) {
  const std::string nul(1, '\0');
  expect_same_as_lua(
      {"a",    "b",    ".",    "*",      "+",     "-",        "?",    "^",     "$",      "(",
       ")",    "()",   "[",    "]",      "[^",    "%",        "%a",   "%A",    "%d",     "%s",
       "%S",   "%w",   "%p",   "%l",     "%u",    "%x",       "%c",   "%g",    "%z",     "%.",
       "%1",   "%0",   "%b",   "%f",     nul,     "%b()",     "%baa", "%f[a]", "%f[%W]", "[a-c]",
       "[]a]", "[a-]", "[%]]", "[%a-z]", "[^%s]", "[a-\xff]", "\xe9"},
      {"a", "b", "Z", "1", " ", "\n", "(", ")", "]", "-", "^", "$", "%", ".", nul, "\xe9"});
}

TEST(LuaPatterns, HaveLuasLimits) {
  PatternState ours(true);
  PatternState theirs(false);
  for (const std::string item : {"(a)", "a?"}) {
    std::string pattern;
    for (int count = 0; count < 205; ++count) {
      const std::vector<std::string> arguments{"find", std::string(300, 'a'), pattern += item};
      EXPECT_EQ(ours.result(arguments), theirs.result(arguments)) << item << count;
    }
  }
}

}  // namespace
}  // namespace spolicy
