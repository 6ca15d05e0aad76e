#include "spank/policy/lua/flow_parser.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

#include "spank/policy/lua/tokens.hpp"

namespace spolicy {
namespace {

struct LuaBinaryOperator {
  std::string_view text;
  int precedence;
  std::optional<LuaOperation> operation;
};
constexpr int lua_unary_precedence = 11;

// Associativity makes no difference here.
const LuaBinaryOperator* find_binary_operator(std::string_view text) {
  using enum LuaOperation;
  static constexpr auto operators = std::to_array<LuaBinaryOperator>({{"or", 1},
                                                                      {"and", 2},
                                                                      {"==", 3},
                                                                      {"~=", 3},
                                                                      {"<", 3, compare},
                                                                      {">", 3, compare},
                                                                      {"<=", 3, compare},
                                                                      {">=", 3, compare},
                                                                      {"|", 4, arithmetic},
                                                                      {"~", 5, arithmetic},
                                                                      {"&", 6, arithmetic},
                                                                      {"<<", 7, arithmetic},
                                                                      {">>", 7, arithmetic},
                                                                      {"..", 8, concatenate},
                                                                      {"+", 9, arithmetic},
                                                                      {"-", 9, arithmetic},
                                                                      {"*", 10, arithmetic},
                                                                      {"/", 10, arithmetic},
                                                                      {"//", 10, arithmetic},
                                                                      {"%", 10, arithmetic},
                                                                      {"^", 12, arithmetic}});
  // These are the bulk of a large table.
  if (text.size() == 1 && (text[0] == ',' || text[0] == '}' || text[0] == ']')) return nullptr;
  const auto* found = std::ranges::find(operators, text, &LuaBinaryOperator::text);
  return found != operators.end() ? found : nullptr;
}

// It follows the grammar in section 9 of Lua's manual.
class LuaFlowParser {
 public:
  struct SyntaxError : std::exception {};

  LuaFlowParser(LuaFlowGraph& graph, std::string_view source, const LuaExpression* expression)
      : graph_(graph), tokens_(source), function_(graph.new_function(expression).second) {}

  LuaChunk chunk() && {
    advance();
    block();
    if (token_.kind != Kind::end) throw SyntaxError();
    return {function_, std::move(uses_)};
  }

 private:
  using Kind = LuaToken::Kind;
  using Node = LuaFlowGraph::Node;
  using Key = LuaFlowGraph::Key;
  static constexpr Node constant = LuaFlowGraph::constant;

  struct Term {
    Node node = constant;
    std::string_view name;  // Of the variable or field that it is read from.
    Key text;               // If it is a string.
    bool is_many = false;   // A call or "...".
    bool is_parameter = false;
  };
  // A term, or a field of it that may yet turn out to be assigned to.
  struct Place {
    Term term;
    std::optional<Term> key;
  };
  struct Local {
    std::string_view name;
    Node node;
    const LuaFlowGraph::Function* parameter_of = nullptr;
  };
  // Lua itself takes no deeper nesting.
  struct Nesting {
    explicit Nesting(int& its_depth) : depth(its_depth) {
      constexpr int deepest = 250;
      if (++depth > deepest) throw SyntaxError();
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth; }
    int& depth;
  };

  LuaToken advance() { return std::exchange(token_, tokens_.next()); }
  [[nodiscard]] bool at(std::string_view text) const { return token_.is(text); }
  bool skip(std::string_view text) {
    if (!at(text)) return false;
    advance();
    return true;
  }
  void expect(std::string_view text) {
    if (!skip(text)) throw SyntaxError();
  }
  std::string_view name() {
    if (token_.kind != Kind::name) throw SyntaxError();
    return advance().text;
  }

  void use(LuaOperand operand, Node node, int first_line) {
    if (node != constant) uses_.push_back({operand, node, first_line, token_.line});
  }
  void use(LuaOperation operation, const Term& term, int first_line) {
    use({operation, term.name}, term.node, first_line);
  }
  // Lua may do an operation as late as the end of the expression or statement that holds it.
  void extend_uses(std::size_t from, LuaOperation operation) {
    for (std::size_t index = from; index < uses_.size(); ++index) {
      if (uses_[index].operand.operation == operation) uses_[index].last_line = token_.line;
    }
  }

  void statements() {
    const Nesting nesting(depth_);
    while (token_.kind != Kind::end && !at("end") && !at("else") && !at("elseif") && !at("until")) {
      statement();
    }
  }

  void block() {
    const std::size_t outer = locals_.size();
    statements();
    locals_.resize(outer);
  }

  void block_and_end() {
    block();
    expect("end");
  }

  void statement() {
    if (token_.kind == Kind::name || at("(")) return assignment_or_call();
    const std::string_view word = advance().text;
    if (word == "if") return if_statement();
    if (word == "for") return for_statement();
    if (word == "local") return local_statement();
    if (word == "function") return function_statement();
    if (word == "return") return return_statement();
    if (word == "do") return block_and_end();
    if (word == "while") {
      expression();  // The block follows as a `do` statement.
    } else if (word == "repeat") {
      const std::size_t outer = locals_.size();
      statements();
      expect("until");
      expression();
      locals_.resize(outer);
    } else if (word == "goto" || word == "::") {
      name();
      if (word == "::") expect("::");
    } else if (word != ";" && word != "break") {
      throw SyntaxError();
    }
  }

  void if_statement() {
    do {
      expression();
      expect("then");
      block();
    } while (skip("elseif"));
    if (skip("else")) block();
    expect("end");
  }

  void for_statement() {
    const int line = token_.line;
    std::vector<std::string_view> names{name()};
    while (skip(",")) names.push_back(name());
    const bool is_numeric = skip("=");
    if (!is_numeric) expect("in");
    const bool walks_table = at("pairs") || at("ipairs") || at("next");
    const std::vector<Term> terms = expressions();
    const Node values = graph_.new_node();
    for (const Term& term : terms) {
      use({is_numeric ? LuaOperation::arithmetic : LuaOperation::library_call}, term.node, line);
      if (!is_numeric) graph_.flow(term.node, values);
    }
    Node each = values;
    if (!is_numeric && !walks_table) {
      graph_.may_call(*function_, terms[0].node);
      each = graph_.call(*function_, {terms[0].node, {values}, true});
    } else if (walks_table && terms.size() > 1) {
      each = graph_.load(*function_, values, std::nullopt);
    }
    const std::size_t outer = locals_.size();
    for (const std::string_view variable : names) graph_.flow(each, declare(variable));
    expect("do");
    block_and_end();
    locals_.resize(outer);
  }

  Node declare(std::string_view variable) {
    return locals_.emplace_back(Local{variable, graph_.new_node()}).node;
  }

  static Node value_at(const std::vector<Term>& values, std::size_t index) {
    if (index < values.size()) return values[index].node;
    return !values.empty() && values.back().is_many ? values.back().node : constant;
  }

  void local_statement() {
    if (skip("function")) {
      const Node variable = declare(name());
      graph_.flow(function_body(false), variable);
      return;
    }
    std::vector<std::string_view> names;
    do {
      names.push_back(name());
      if (skip("<")) {
        name();
        expect(">");
      }
    } while (skip(","));
    const std::vector<Term> values = skip("=") ? expressions() : std::vector<Term>();
    for (std::size_t index = 0; index < names.size(); ++index) {
      assign({{declare(names[index])}}, value_at(values, index));
    }
  }

  void function_statement() {
    Place place{variable(name())};
    bool is_method = false;
    while (at(".") || at(":")) {
      is_method = advance().text == ":";
      place = {read(place), Term{.text = name()}};
    }
    assign(place, function_body(is_method));
  }

  void return_statement() {
    if (token_.kind == Kind::end || at("end") || at("else") || at("elseif") || at("until") ||
        at(";")) {
      return;
    }
    for (const Term& term : expressions()) graph_.flow(term.node, function_->results);
  }

  void assignment_or_call() {
    const int line = token_.line;
    const std::size_t first_use = uses_.size();
    std::vector<Place> places{suffixed()};
    if (places[0].term.is_many && !places[0].key) return;
    while (skip(",")) places.push_back(suffixed());
    const std::size_t uses_in_places = uses_.size();
    expect("=");
    const std::vector<Term> values = expressions();
    for (std::size_t index = first_use; index < uses_in_places; ++index) {
      uses_[index].last_line = token_.line;
    }
    for (std::size_t index = 0; index < places.size(); ++index) {
      if (const auto& key = places[index].key) use(LuaOperation::store_at_key, *key, line);
      assign(places[index], value_at(values, index));
    }
  }

  void assign(const Place& place, Node value) {
    if (place.key) return graph_.store(place.term.node, place.key->text, value);
    if (place.term.node == constant) throw SyntaxError();
    // A table in a variable may get functions later, which must not be mixed up with another's.
    if (value == graph_.plain_table()) {
      value = graph_.new_table();
      graph_.store(value, std::nullopt, graph_.plain_table());
    }
    graph_.flow(value, place.term.node);
    if (place.term.is_parameter) graph_.may_call(*function_, value);
  }

  Node function_body(bool is_method) {
    const auto [node, function] = graph_.new_function(function_->expression);
    LuaFlowGraph::Function* const outer_function = std::exchange(function_, function);
    const std::size_t outer = locals_.size();
    const auto add_parameter = [this](std::string_view parameter) {
      function_->parameters.push_back(declare(parameter));
      locals_.back().parameter_of = function_;
    };
    if (is_method) add_parameter("self");
    expect("(");
    while (!skip(")")) {
      if (!skip("...")) add_parameter(name());
      skip(",");
    }
    block_and_end();
    locals_.resize(outer);
    function_ = outer_function;
    return node;
  }

  std::vector<Term> expressions() {
    std::vector<Term> terms{expression()};
    while (skip(",")) terms.push_back(expression());
    return terms;
  }

  // It takes only the operators that bind tighter than `precedence`.
  Term expression(int precedence = 0) {
    const Nesting nesting(depth_);
    const int first_line = token_.line;
    Term left = operand();
    for (const auto* found = find_binary_operator(token_.text);
         found != nullptr && found->precedence > precedence;
         found = find_binary_operator(token_.text)) {
      const int operator_line = advance().line;
      const Term right = expression(found->precedence);
      Term result;
      if (found->operation) {
        // Lua does a chain of concatenations at once, on the line of the first.
        const bool is_chain = found->operation == LuaOperation::concatenate;
        use(*found->operation, left, is_chain ? first_line : operator_line);
        use(*found->operation, right, is_chain ? first_line : operator_line);
      } else if (found->text == "and" || found->text == "or") {
        result.node = graph_.new_node();
        if (found->text == "or") graph_.flow_unless_nil(left.node, result.node);
        if (found->text == "and") graph_.flow(left.node, result.node);
        graph_.flow(right.node, result.node);
      }
      left = result;
    }
    return left;
  }

  Term operand() {
    if (token_.kind == Kind::name || at("(")) return read(suffixed());
    if (at("{")) return {table()};
    const LuaToken token = advance();
    if (token.kind == Kind::string || token.kind == Kind::number) {
      return {.text = token.plain_string()};
    }
    const std::string_view word = token.text;
    if (word == "true" || word == "false" || word == "nil") return {};
    if (word == "function") return {function_body(false)};
    if (word == "...") return {.node = function_->more_arguments, .is_many = true};
    if (word != "not" && word != "#" && word != "-" && word != "~") throw SyntaxError();
    const Term term = expression(lua_unary_precedence);
    if (word != "not") {
      use(word == "#" ? LuaOperation::length : LuaOperation::arithmetic, term, token.line);
    }
    return {};
  }

  Term variable(std::string_view wanted) {
    const auto local = std::find_if(locals_.rbegin(), locals_.rend(),
                                    [wanted](const Local& each) { return each.name == wanted; });
    if (local == locals_.rend()) return {graph_.global(wanted), wanted};
    return {.node = local->node, .name = wanted, .is_parameter = local->parameter_of == function_};
  }

  Term read(const Place& place) {
    if (!place.key) return place.term;
    const Key key = place.key->text;
    return {graph_.load(*function_, place.term.node, key, place.key->node), key.value_or("")};
  }

  Place suffixed() {
    const int first_line = token_.line;
    Place place;
    if (skip("(")) {
      place.term = expression();
      place.term.is_many = false;
      expect(")");
    } else {
      place.term = variable(name());
    }
    const std::size_t first_use = uses_.size();
    while (true) {
      if (at("(") || at("{") || token_.kind == Kind::string) {
        place = {call(read(place), {}, first_line)};
        continue;
      }
      if (!at(".") && !at("[") && !at(":")) break;
      const Term indexed = read(place);
      const LuaToken sign = advance();
      use(LuaOperation::index, indexed, sign.line);
      place = {indexed, sign.text == "[" ? expression() : Term{.text = name()}};
      if (sign.text == "[") expect("]");
      if (sign.text != ":") continue;
      const Term method{graph_.new_node(), place.key->text.value_or("")};
      graph_.flow(read(place).node, method.node);
      graph_.flow(graph_.string_method(method.name), method.node);
      place = {call(method, {indexed.node}, first_line)};
    }
    extend_uses(first_use, LuaOperation::index);
    return place;
  }

  // `passed` holds the object, for a method.
  Term call(const Term& callee, std::vector<Node> passed, int first_line) {
    std::vector<Term> arguments;
    if (!skip("(")) {
      arguments.push_back(operand());
    } else if (!skip(")")) {
      arguments = expressions();
      expect(")");
    }
    use(LuaOperation::call, callee, first_line);
    // A function that is passed counts as called by the one that passes it, and not by the one that
    // takes it. So two rules that share a helper do not share what they pass to it.
    if (!callee.is_parameter) graph_.may_call(*function_, callee.node);
    int position = 0;
    for (const Term& argument : arguments) {
      ++position;
      use({LuaOperation::library_call, callee.name,
           argument.is_many ? std::nullopt : std::optional(position)},
          argument.node, first_line);
      if (!argument.is_parameter) graph_.may_call(*function_, argument.node);
      passed.push_back(argument.node);
    }
    const bool last_is_many = !arguments.empty() && arguments.back().is_many;
    return {.node = graph_.call(*function_, {callee.node, std::move(passed), last_is_many}),
            .is_many = true};
  }

  Node table() {
    // An empty table is often filled with functions later, but a long list of them is only data.
    constexpr int most_empty_tables = 64;
    expect("{");
    if (skip("}")) {
      return ++empty_tables_ <= most_empty_tables ? graph_.new_table() : graph_.plain_table();
    }
    Node made = constant;
    bool holds_plain_table = false;
    while (!skip("}")) {
      const int line = token_.line;
      Term key;
      if (skip("[")) {
        key = expression();
        expect("]");
        expect("=");
      } else if (token_.kind == Kind::name && tokens_.peek().text == "=") {
        key.text = name();
        advance();
      }
      const Node value = expression().node;
      use(LuaOperation::store_at_key, key, line);
      if (value == graph_.plain_table()) {
        holds_plain_table = true;
      } else if (value != constant) {
        if (made == constant) made = graph_.new_table();
        graph_.store(made, key.text, value);
      }
      if (!skip(",") && !skip(";") && !at("}")) throw SyntaxError();
    }
    if (made == constant) return graph_.plain_table();
    if (holds_plain_table) graph_.store(made, std::nullopt, graph_.plain_table());
    return made;
  }

  LuaFlowGraph& graph_;
  LuaTokens tokens_;
  LuaToken token_;
  LuaFlowGraph::Function* function_;
  std::vector<Local> locals_;
  std::vector<LuaUse> uses_;
  int depth_ = 0;
  int empty_tables_ = 0;
};

}  // namespace

std::optional<LuaChunk> parse_lua_chunk(LuaFlowGraph& graph, std::string_view source,
                                        const LuaExpression* expression) {
  try {
    return LuaFlowParser(graph, source, expression).chunk();
  } catch (const LuaFlowParser::SyntaxError&) {
    return std::nullopt;
  }
}

}  // namespace spolicy
