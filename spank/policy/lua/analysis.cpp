#include "spank/policy/lua/analysis.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "spank/policy/lua/flow_parser.hpp"
#include "spank/policy/lua/source.hpp"

namespace spolicy {

struct LuaAnalysis {
  explicit LuaAnalysis(const Policy& policy) : graph(policy) {}

  std::deque<std::string> sources;
  LuaFlowGraph graph;
  // One with a syntax error is missing.
  std::map<const LuaExpression*, LuaChunk> chunks;
  std::map<std::string, LuaChunk> site_files;  // By path.
  bool complete = true;
};

namespace {

std::optional<LuaChunk> add_lua_chunk(LuaAnalysis& analysis, const Policy& policy,
                                      std::string_view source, const LuaExpression* expression) {
  const std::string& runnable = analysis.sources.emplace_back(scan_lua(policy, source).runnable);
  return parse_lua_chunk(analysis.graph, runnable, expression);
}

IndirectFacts facts_reached(const LuaExpression& expression, const LuaFlowGraph::Function& main) {
  IndirectFacts found;
  std::set<std::string_view> names;
  for (const Fact& fact : expression.facts) names.insert(fact.name);
  std::set<const LuaFlowGraph::Function*> seen{&main};
  for (std::vector<const LuaFlowGraph::Function*> pending{&main}; !pending.empty();) {
    const LuaFlowGraph::Function& function = *pending.back();
    pending.pop_back();
    for (const auto& [name, read] : function.reads) {
      if (read.fact && names.insert(read.fact->name).second) found.facts.push_back(*read.fact);
      if (read.computed && !read.fact) found.may_be_more = true;
    }
    for (const auto* callee : function.calls) {
      if (seen.insert(callee).second) pending.push_back(callee);
    }
  }
  std::ranges::sort(found.facts, {}, &Fact::name);
  return found;
}

const LuaAnalysis& lua_analysis(const Policy& policy) {
  if (policy.lua_analysis) return *policy.lua_analysis;
  const auto analysis = std::make_shared<LuaAnalysis>(policy);
  const std::vector<const LuaExpression*> expressions = lua_expressions(policy);
  try {
    for (const auto& file : policy.settings.lua) {
      auto chunk = add_lua_chunk(*analysis, policy, file->text(), nullptr);
      analysis->complete = analysis->complete && chunk;
      if (chunk) analysis->site_files.emplace(file->path(), *std::move(chunk));
    }
  } catch (const RuleFault&) {
    analysis->complete = false;
  }
  for (const LuaExpression* expression : expressions) {
    auto chunk = add_lua_chunk(*analysis, policy, lua_chunk_of(expression->source), expression);
    if (chunk) analysis->chunks.emplace(expression, *std::move(chunk));
  }
  analysis->complete = analysis->graph.solve() && analysis->complete;
  policy.lua_analysis = analysis;
  return *analysis;
}

}  // namespace

void find_indirect_facts(const Policy& policy) {
  if (policy.lua_expression_count == 0 || policy.has_indirect_facts) return;
  policy.has_indirect_facts = true;
  const LuaAnalysis& analysis = lua_analysis(policy);
  for (const auto& [expression, chunk] : analysis.chunks) {
    expression->indirect = facts_reached(*expression, *chunk.main);
    if (!analysis.complete) expression->indirect.may_be_more = true;
  }
}

bool is_caused_by_absent_fact(const Policy& policy, const LuaExpression& expression,
                              std::string_view message, const LuaErrorPlace& place,
                              const std::vector<const Fact*>& absent_facts) {
  const std::optional<LuaOperand> failed = nil_operand(message, place);
  if (!failed) return false;
  const LuaAnalysis& analysis = lua_analysis(policy);
  const auto find = [](const auto& chunks, const auto& key) {
    const auto found = chunks.find(key);
    return found != chunks.end() ? &found->second : nullptr;
  };
  const LuaChunk* chunk = place.site_file.empty() ? find(analysis.chunks, &expression)
                                                  : find(analysis.site_files, place.site_file);
  // Where the source cannot be followed, a good job must not get a fault.
  if (!analysis.complete || chunk == nullptr) {
    return failed->operation != LuaOperation::call;
  }
  const auto was_absent = [&](const LuaFlowGraph::Read* read) {
    const LuaExpression* reader = read->reader->expression;
    return (reader == nullptr || reader == &expression) &&
           std::ranges::any_of(absent_facts, [read](const Fact* fact) {
             if (read->computed) return fact->name.starts_with(read->name);
             return read->fact && fact->name == read->fact->name;
           });
  };
  return std::ranges::any_of(chunk->uses, [&](const LuaUse& use) {
    return use.first_line <= place.line && place.line <= use.last_line &&
           use.operand.may_be(*failed) &&
           std::ranges::any_of(analysis.graph.reads_in(use.node), was_absent);
  });
}

}  // namespace spolicy
