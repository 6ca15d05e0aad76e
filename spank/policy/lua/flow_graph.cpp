#include "spank/policy/lua/flow_graph.hpp"

#include "spank/policy/facts/fact_names.hpp"

namespace spolicy {

LuaFlowGraph::LuaFlowGraph(const Policy& policy) : policy_(policy), nodes_(1) {
  globals_ = &add_table();
  strings_ = &add_table();
  Table& tables = add_table();
  Table& math = add_table();
  add(global("_G"), {.table = globals_});
  add(global("_ENV"), {.table = globals_});
  add(global("string"), {.table = strings_});
  add(global("table"), {.table = &tables});
  add(global("math"), {.table = &math});
  add(global("utf8"), {.table = &add_table()});
  add(global("job"), {.group = &*groups_.emplace().first});

  const Held passes_on{.builtin = Builtin::gives_arguments_or_fields};
  for (const char* name : {"assert", "ipairs", "next", "pairs", "rawget", "select", "tonumber"}) {
    add(global(name), passes_on);
  }
  for (const char* name : {"remove", "unpack"}) add(field(tables, name), passes_on);
  for (const char* name : {"tointeger", "type"}) add(field(math, name), passes_on);
  for (const char* name : {"insert", "move", "pack"}) {
    add(field(tables, name), {.builtin = Builtin::inserts});
  }

  plain_table_ = new_table();
  store(plain_table_, std::nullopt, plain_table_);
}

LuaFlowGraph::Node LuaFlowGraph::new_node() {
  nodes_.emplace_back();
  return nodes_.size() - 1;
}

LuaFlowGraph::Node LuaFlowGraph::node_of(Held value) {
  const Node node = new_node();
  add(node, value);
  return node;
}

LuaFlowGraph::Table& LuaFlowGraph::add_table() {
  Table& table = tables_.emplace_back(Table{{}, new_node(), new_node()});
  flow(table.stored_at_any_key, table.all_fields);
  return table;
}

LuaFlowGraph::Node LuaFlowGraph::new_table() { return node_of({.table = &add_table()}); }

std::pair<LuaFlowGraph::Node, LuaFlowGraph::Function*> LuaFlowGraph::new_function(
    const LuaExpression* expression) {
  Function& function = functions_.emplace_back(
      Function{.expression = expression, .more_arguments = new_node(), .results = new_node()});
  return {node_of({.function = &function}), &function};
}

LuaFlowGraph::Node LuaFlowGraph::field(Table& table, std::string_view name) {
  const auto [entry, is_new] = table.fields.try_emplace(name);
  if (is_new) {
    entry->second = new_node();
    flow(table.stored_at_any_key, entry->second);
    flow(entry->second, table.all_fields);
  }
  return entry->second;
}

void LuaFlowGraph::enqueue(Node node) {
  NodeState& state = nodes_[node];
  if (!state.values.empty() && !std::exchange(state.queued, true)) queue_.push_back(node);
}

void LuaFlowGraph::add(Node node, Held value) {
  if (!nodes_[node].known.insert(value).second) return;
  nodes_[node].values.push_back(value);
  enqueue(node);
}

void LuaFlowGraph::for_each_value(Node node, std::function<void(Held)> notify) {
  if (node == constant) return;
  nodes_[node].listeners.push_back(&listeners_.emplace_back(Listener{std::move(notify)}));
  enqueue(node);
}

void LuaFlowGraph::flow(Node from, Node to) {
  for_each_value(from, [this, to](Held value) { add(to, value); });
}

void LuaFlowGraph::flow_unless_nil(Node from, Node to) {
  for_each_value(from, [this, to](Held value) {
    const Read* read = value.read;
    if (read == nullptr || (read->fact && read->fact->type == Type::list)) add(to, value);
  });
}

LuaFlowGraph::Held LuaFlowGraph::member_of_group(Function& in, const std::string& group, Key key) {
  const std::string name = group + std::string(key.value_or(""));
  if (key && is_fact_group(policy_, name)) return {.group = &*groups_.insert(name + ".").first};
  const auto [entry, is_new] = in.reads.try_emplace(name);
  if (is_new) {
    // All the members of a family, such as env.NAME, are alike to the controller and the audit.
    entry->second = {name, !key, find_fact(policy_, key ? name : name + "NAME"), &in};
  }
  return {.read = &entry->second};
}

LuaFlowGraph::Node LuaFlowGraph::load(Function& in, Node table, Key key, Node key_value) {
  if (table == constant && key_value == constant) return constant;
  const Node result = new_node();
  for_each_value(table, [this, &in, key, result](Held value) {
    if (value.table != nullptr) {
      flow(key ? field(*value.table, *key) : value.table->all_fields, result);
    } else if (value.group != nullptr) {
      add(result, member_of_group(in, *value.group, key));
    } else if (value.read != nullptr && (!key || !value.read->fact)) {
      add(result, value);
    }
  });
  for_each_value(key_value, [this, result](Held value) {
    if (value.read != nullptr) add(result, value);
  });
  return result;
}

void LuaFlowGraph::store(Node table, Key key, Node value) {
  if (value == constant) return;
  for_each_value(table, [this, key, value](Held held) {
    if (held.table == nullptr) return;
    flow(value, key ? field(*held.table, *key) : held.table->stored_at_any_key);
  });
}

void LuaFlowGraph::pass_arguments(const Call& call, const Function& function) {
  const auto& parameters = function.parameters;
  for (std::size_t at = 0; at < call.arguments.size(); ++at) {
    flow(call.arguments[at], at < parameters.size() ? parameters[at] : function.more_arguments);
  }
  if (!call.last_is_many) return;
  for (std::size_t at = call.arguments.size(); at < parameters.size(); ++at) {
    flow(call.arguments.back(), parameters[at]);
  }
  flow(call.arguments.back(), function.more_arguments);
}

LuaFlowGraph::Node LuaFlowGraph::call(Function& in, Call call) {
  const Node result = new_node();
  const Node callee = call.callee;
  for_each_value(callee, [this, &in, made = std::move(call), result](Held value) {
    if (value.function != nullptr) {
      pass_arguments(made, *value.function);
      flow(value.function->results, result);
    } else if (value.builtin == Builtin::gives_arguments_or_fields) {
      for (const Node argument : made.arguments) {
        flow(argument, result);
        flow(load(in, argument, std::nullopt), result);
      }
    } else if (value.builtin == Builtin::inserts && !made.arguments.empty()) {
      const Node packed = new_table();
      flow(packed, result);
      for (const Node argument : made.arguments) store(packed, std::nullopt, argument);
      store(made.arguments.front(), std::nullopt, made.arguments.back());
    }
  });
  return result;
}

void LuaFlowGraph::may_call(Function& in, Node callee) {
  for_each_value(callee, [&in](Held value) {
    if (value.function != nullptr) in.calls.insert(value.function);
  });
}

bool LuaFlowGraph::solve() {
  constexpr std::size_t steps_for_any_source = 200'000;
  constexpr std::size_t steps_per_listener = 16;
  std::size_t steps_left = steps_for_any_source + steps_per_listener * listeners_.size();
  for (; !queue_.empty(); queue_.pop_front()) {
    NodeState& node = nodes_[queue_.front()];
    node.queued = false;
    // NOLINTNEXTLINE(modernize-loop-convert): a listener may add listeners and values.
    for (std::size_t at = 0; at < node.listeners.size(); ++at) {
      Listener& listener = *node.listeners[at];
      const std::size_t steps = 1 + node.values.size() - listener.notified;
      if (steps > steps_left) return false;
      steps_left -= steps;
      for (std::size_t step = 1; step < steps; ++step) {
        listener.notify(node.values[listener.notified++]);
      }
    }
  }
  return true;
}

std::vector<const LuaFlowGraph::Read*> LuaFlowGraph::reads_in(Node node) const {
  std::vector<const Read*> reads;
  for (const Held& value : nodes_[node].values) {
    if (value.read != nullptr) reads.push_back(value.read);
  }
  return reads;
}

}  // namespace spolicy
