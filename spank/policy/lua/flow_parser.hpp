// Parses a chunk of Lua into a LuaFlowGraph.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "spank/policy/lua/flow_graph.hpp"
#include "spank/policy/lua/nil_error.hpp"

namespace spolicy {

// An operand that must not be nil.
struct LuaUse {
  LuaOperand operand;
  LuaFlowGraph::Node node = LuaFlowGraph::constant;
  // Lua reports its error on one of these lines.
  int first_line = 0;
  int last_line = 0;
};

struct LuaChunk {
  const LuaFlowGraph::Function* main = nullptr;
  std::vector<LuaUse> uses;
};

// `expression` is null for site.lua. Gives nothing for a syntax error.
std::optional<LuaChunk> parse_lua_chunk(LuaFlowGraph& graph, std::string_view source,
                                        const LuaExpression* expression);

}  // namespace spolicy
