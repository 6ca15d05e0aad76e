// Where the job, its facts, tables and functions can get to in a policy's Lua, without running it.
//
// A node stands for a variable, a field or the result of an expression, and holds every such value
// that it may ever have. Numbers, strings and the order of statements are left out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spank/policy/model/policy.hpp"

namespace spolicy {

class LuaFlowGraph {
 public:
  using Node = std::size_t;
  static constexpr Node constant = 0;  // It holds nothing.
  // The name of a field. None if it is computed or a number.
  using Key = std::optional<std::string_view>;

  struct Function;

  // One function's reading of one fact.
  struct Read {
    // If it is computed, only the part that is known: "" for job[x], and "env." for job.env[x].
    std::string name;
    bool computed = false;
    std::optional<Fact> fact;
    const Function* reader = nullptr;
  };

  struct Function {
    const LuaExpression* expression = nullptr;  // The one that it is written in. Null in site.lua.
    std::vector<Node> parameters;
    Node more_arguments = constant;
    Node results = constant;
    std::set<const Function*> calls;
    std::map<std::string, Read> reads;
  };

  struct Call {
    Node callee = constant;
    std::vector<Node> arguments;
    bool last_is_many = false;
  };

  // The policy is used only until solve() returns. The source text must outlive the graph.
  explicit LuaFlowGraph(const Policy& policy);
  LuaFlowGraph(const LuaFlowGraph&) = delete;
  LuaFlowGraph& operator=(const LuaFlowGraph&) = delete;

  Node new_node();
  Node new_table();
  // Stands for all the tables that hold only constants, so that a long list of them costs nothing.
  [[nodiscard]] Node plain_table() const { return plain_table_; }
  std::pair<Node, Function*> new_function(const LuaExpression* expression);
  Node global(std::string_view name) { return field(*globals_, name); }
  Node string_method(std::string_view name) { return field(*strings_, name); }

  void flow(Node from, Node to);
  // For the left side of `or`, which a nil does not get past.
  void flow_unless_nil(Node from, Node to);
  Node load(Function& in, Node table, Key key, Node key_value = constant);
  void store(Node table, Key key, Node value);
  Node call(Function& in, Call call);
  // Notes that `in` may call the functions that the node holds.
  void may_call(Function& in, Node callee);

  // False if it gave up, to keep its time linear in the size of the source.
  bool solve();
  // The readings whose nil the node may hold. A look-up by that nil, or in that list, counts too.
  [[nodiscard]] std::vector<const Read*> reads_in(Node node) const;

 private:
  struct Table {
    std::map<std::string_view, Node> fields;
    Node stored_at_any_key = constant;
    Node all_fields = constant;
  };
  enum class Builtin : std::uint8_t { none, gives_arguments_or_fields, inserts };
  // Exactly one member is set.
  struct Held {
    Table* table = nullptr;
    Function* function = nullptr;
    const Read* read = nullptr;
    const std::string* group = nullptr;  // "" for job, and "env." for job.env.
    Builtin builtin = Builtin::none;

    auto operator<=>(const Held&) const = default;
  };
  struct Listener {
    std::function<void(Held)> notify;
    std::size_t notified = 0;
  };
  struct NodeState {
    std::set<Held> known;
    std::vector<Held> values;  // The same, in the order of their arrival.
    std::vector<Listener*> listeners;
    bool queued = false;
  };

  Table& add_table();
  Node field(Table& table, std::string_view name);
  Node node_of(Held value);
  void add(Node node, Held value);
  void for_each_value(Node node, std::function<void(Held)> notify);
  void enqueue(Node node);
  Held member_of_group(Function& in, const std::string& group, Key key);
  void pass_arguments(const Call& call, const Function& function);

  const Policy& policy_;
  std::deque<NodeState> nodes_;
  std::deque<Listener> listeners_;
  std::deque<Node> queue_;
  std::deque<Table> tables_;
  std::deque<Function> functions_;
  std::set<std::string> groups_;
  Table* globals_ = nullptr;
  Table* strings_ = nullptr;
  Node plain_table_ = constant;
};

}  // namespace spolicy
