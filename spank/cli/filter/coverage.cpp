#include "spank/cli/filter/coverage.hpp"

#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/policy/lua/tokens.hpp"

namespace spolicy {

std::vector<UnreachedLine> unreached_lines(std::string_view source, const FileCoverage& coverage) {
  std::vector<UnreachedLine> unreached;
  std::vector<long long> functions{0};  // For each open block, the function that it belongs to.
  LuaTokens tokens(source);
  long long line = 1;
  long long last_line = 0;
  long long line_of_then = 0;
  std::string_view rest;  // From the start of the line.
  auto counted_to = source.begin();
  for (LuaToken token = tokens.next(); token.kind != LuaToken::Kind::end; token = tokens.next()) {
    line += std::count(counted_to, token.text.begin(), '\n');
    counted_to = token.text.begin();
    bool is_unreached = false;
    // These do nothing of their own, or are jumps that Lua makes without coming to their line.
    if (line != last_line && !has_word("end else then do break goto } )", token.text)) {
      last_line = line;
      rest = {counted_to, source.end()};
      is_unreached = !coverage.run.contains(line) && (coverage.with_code.contains(line) ||
                                                      !coverage.called.contains(functions.back()));
    }
    if (token.is("then")) line_of_then = line;
    // `if x then return end` runs whether or not x holds.
    if (token.is("return") && line == line_of_then) is_unreached = !coverage.left.contains(line);
    if (is_unreached && (unreached.empty() || unreached.back().number != line))
      unreached.push_back({line, std::string(trim(rest.substr(0, rest.find('\n'))))});
    if (token.is("function")) functions.push_back(line);
    if (has_word("if do repeat", token.text)) functions.push_back(functions.back());
    if (has_word("end until", token.text) && functions.size() > 1) functions.pop_back();
  }
  return unreached;
}

}  // namespace spolicy
