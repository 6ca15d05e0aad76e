#include "spank/cli/compare/mentions.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "parser/options/option_table.hpp"
#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/resources.hpp"
#include "spank/cli/filter/job_fields.hpp"
#include "spank/host/system/users.hpp"
#include "spank/job_desc/field_table.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/option_facts.hpp"
#include "spank/policy/lua/tokens.hpp"
#include "spank/policy/model/regex.hpp"
#include "spank/policy/tables/keys.hpp"

namespace spolicy {
namespace {

constexpr std::size_t most_values_of_topic = 24;
constexpr std::size_t most_tied_names = 64;  // Such as those in a table of partitions.

struct Topic {
  std::string_view name;
  std::string_view options;
  std::string_view fields;      // Of job_desc, beside those of its options.
  std::string_view name_parts;  // A Lua variable with one of these in its name is about it.
};
constexpr auto topics = std::to_array<Topic>({
    {"gpus", GPU_OPTIONS, "gres", "gpu gres tres"},
    {"mem", "mem-per-cpu mem-per-gpu", "pn_min_memory", "mem"},
    {"cpus-per-task", "ntasks ntasks-per-node mincpus cpus-per-gpu", "min_cpus", "cpu task core"},
    {"nodes", "", "", "nodes"},
    {"time", "", "", "time wall hour day minute"},
    {"partition", "", "", "part queue"},
    {"account", "", "default_account", "acc project"},
    {"qos", "", "default_qos", "qos"},
    {"job-name", "", "", "jobname job_name"},
    {"reservation", "", "resv_name reservations", "resv reserv"},
    {"nodelist", "", "", "req_nodes nodelist host"},
    {"wrap", "", "script", "script"},
    {program_topic, "", "argc argv", "argc argv script program"},
    {user_topic, "", "user_name", "user admin uid"},
});

bool takes_names(std::string_view topic) {
  return has_word("gpus user program", topic) || !takes_numbers(topic);
}

// A text that a glob, a regular expression or a pattern of Lua's is likely to match.
std::string example_of_pattern(std::string_view pattern) {
  std::string text;
  for (Cursor rest{pattern}; !rest.done();) {
    const char letter = rest.take(1).front();
    if (letter == '[') {
      const std::string_view set = rest.take_field("]");
      text += set.empty() || Cursor{set}.at_one_of("^!%") ? 'x' : set.front();
    } else if (letter == '(' && rest.rest.find(")?") == rest.rest.find(')') &&
               has_part(rest.rest, ")")) {
      rest.take_field(")");  // The group may be left out.
    } else if (letter == '{') {
      const Count times = leading_number(rest.take_field("}")).number.value_or(1);
      if (!text.empty() && times > 1 && times < 20)
        text.append(static_cast<std::size_t>(times - 1), text.back());
    } else if ((letter == '%' || letter == '\\') && !rest.done()) {
      const char kind = rest.take(1).front();
      if (kind == 'f') rest.take_field("]");
      if (kind != 'f') text += kind == 'd' ? '1' : has_part("alw", {&kind, 1}) ? 'x' : kind;
    } else if (letter == '|') {
      break;
    } else if (!has_part("^$()*+?", {&letter, 1}) && (letter != '.' || !rest.at_one_of("*+-"))) {
      text += letter;
    }
  }
  return text;
}

std::optional<std::string> example_of(const Matcher& matcher) {
  if (!matcher.values.empty()) return to_text(matcher.values.front());
  if (!matcher.globs.empty()) return example_of_pattern(matcher.globs.front());
  if (!matcher.regexes.empty()) return example_of_pattern(matcher.regexes.front()->pattern);
  const auto& bound = matcher.min ? matcher.min : matcher.max;
  const auto* value = bound ? std::get_if<Value>(&*bound) : nullptr;
  return value != nullptr ? std::optional(to_text(*value)) : std::nullopt;
}

bool may_be_name(std::string_view text) {
  constexpr std::size_t longest = 60;
  return text.size() > 1 && text.size() <= longest && !text.starts_with('-') &&
         !text.starts_with(',') && !text.ends_with(',') && !text.ends_with(".lua") &&
         made_of(lower_case(text), "abcdefghijklmnopqrstuvwxyz0123456789_-./:,@=");
}

bool is_field(const std::string& name) {
  return std::ranges::any_of(all_option_fields(),
                             [&name](const OptionField& row) { return name == row.field.name; });
}

template <class Item>
void add_if_new(std::vector<Item>& items, const Item& item,
                std::size_t most = most_values_of_topic) {
  if (items.size() < most && std::ranges::count(items, item) == 0) items.push_back(item);
}

struct LuaLine {
  List identifiers;
  Mentioned literals;
  List texts;  // Those that are no names too, since a script may hold anything.
};

std::vector<LuaLine> lines_of_lua(std::string_view source) {
  std::vector<LuaLine> lines;
  LuaTokens tokens(source);
  int depth = 0;  // Of table constructors. All of one counts as the line where it starts.
  auto last = source.begin();
  bool is_compared = false;
  for (LuaToken token = tokens.next(); token.kind != LuaToken::Kind::end; token = tokens.next()) {
    if (lines.empty() || (depth == 0 && has_part({last, token.text.begin()}, "\n")))
      lines.emplace_back();
    last = token.text.end();
    depth = std::max(0, depth + (token.is("{") ? 1 : token.is("}") ? -1 : 0));
    auto& [identifiers, literals, texts] = lines.back();
    const bool is_key =
        token.kind == LuaToken::Kind::name && depth > 0 && tokens.peek().text == "=";
    if (token.kind == LuaToken::Kind::name) identifiers.push_back(lower_case(token.text));
    // A string after == is a value as it stands. Any other may be a pattern or a message.
    const bool is_value = std::exchange(is_compared, token.is("==") || token.is("~="));
    const std::string_view text = is_key ? token.text : token.plain_string().value_or("");
    const std::string name = is_key || is_value ? std::string(text) : example_of_pattern(text);
    if (is_value ? !name.empty() : may_be_name(name))
      add_if_new(literals.names, name, most_tied_names);
    if (!is_key && !name.empty()) texts.push_back(name);
    // A cli_filter has times and sizes as text.
    if (const auto time = has_part(name, ":") ? parse_time(name) : std::nullopt)
      add_if_new(literals.numbers, time->count);
    if (const auto size = parse_memory(name)) add_if_new(literals.numbers, size->count);
    auto number = token.kind == LuaToken::Kind::number ? parse_integer(token.text) : std::nullopt;
    for (LuaTokens ahead = tokens; number && ahead.next().text == "*"; tokens = ahead) {
      const auto factor = parse_integer(ahead.next().text);
      if (!factor) break;
      number = saturating_product(*number, *factor);
    }
    if (number) add_if_new(literals.numbers, *number);
  }
  return lines;
}

class MentionFinder {
 public:
  MentionFinder(PolicyCache& cache, bool of_cli_filter)
      : cache_(cache), of_cli_filter_(of_cli_filter) {}

  Mentions find(const List& lua_sources, const Policy& policy) && {
    List sources = lua_sources;
    add_value(std::string(user_topic), std::string("root"));
    for (const Rule& rule : policy.rules) add_rule(rule);
    for (const SiteOption& option : policy.options) {
      if (option.match) add_matcher("site-" + option.name, *option.match);
      if (option.value_name) add_value("site-" + option.name, std::string("other"));
      mentions_["site-" + option.name];
    }
    for (const auto& table : policy.tables) add_keys(*table);
    for (const LuaExpression* expression : lua_expressions(policy))
      sources.push_back(expression->source);
    for (const auto& file : policy.settings.lua) sources.emplace_back(cache_.content(*file).text());
    std::vector<LuaLine> lines;
    for (const std::string& source : sources)
      std::ranges::move(lines_of_lua(source), std::back_inserter(lines));
    add_fields_read(lines);
    // job_desc["time_limit"] has a name, but that is no value.
    for (LuaLine& line : lines) std::erase_if(line.literals.names, is_field);
    // The values that a line ties to a topic come first, since a topic takes only so many.
    std::erase_if(lines, [this](const LuaLine& line) { return add_literals(line, true); });
    for (const LuaLine& line : lines) add_literals(line, false);
    add_members_of_groups();
    return std::move(mentions_);
  }

 private:
  static std::optional<std::string> topic_of_fact(const Fact& fact) {
    if (has_word("user uid", fact.name)) return std::string(user_topic);
    if (has_word("group groups", fact.name)) return "groups";
    if (has_word("argv script_args", fact.name)) return std::string(program_topic);
    if (fact.name == "script") return "wrap";
    const auto options = options_behind(fact);
    return options.empty() ? std::nullopt : std::optional(topic_of(options.front()));
  }

  void add_value(const std::string& topic, const Value& value) {
    Mentioned& known = mentions_[topic];
    if (const auto* text = std::get_if<std::string>(&value); text != nullptr && !text->empty())
      add_if_new(known.names, *text, most_tied_names);
    if (const auto* count = std::get_if<Count>(&value)) add_if_new(known.numbers, *count);
    if (const auto* time = std::get_if<Minutes>(&value)) add_if_new(known.numbers, time->count);
    if (const auto* size = std::get_if<Mebibytes>(&value)) add_if_new(known.numbers, size->count);
  }

  // A group that lists nobody may be that of the user of the same name.
  void add_members_of_groups() {
    const auto groups = mentions_.extract("groups");
    for (const std::string& name : groups ? groups.mapped().names : List()) {
      const auto entry = find_group(name);
      if (const auto* group = std::get_if<Group>(&entry))
        add_value(std::string(user_topic), group->members.empty() ? name : group->members.front());
    }
  }

  void add_column(const std::string& topic, const Fact& fact) {
    const SiteFact* own = fact.site();
    if (own == nullptr || own->table == nullptr) return;
    for (const auto& [key, row] : cache_.all_rows(*own->table).rows) {
      if (const auto& cell = row.cells[own->column]) add_value(topic, *cell);
    }
  }

  void add_keys(const Table& table) {
    for (const auto& [keys, row] : cache_.all_rows(table).rows) {
      Cursor rest{keys};
      for (const Fact& key : table.keys) {
        const std::string_view text = rest.take_field({&key_end, 1});
        const auto topic = topic_of_fact(key);
        const auto value = parse_value(key.type == Type::list ? Type::text : key.type, text);
        if (topic && value && !is_key_pattern(key, text)) add_value(*topic, *value);
        if (topic) mentions_[*topic].is_key = true;
      }
    }
  }

  void add_matcher(const std::string& topic, const Matcher& matcher) {
    constexpr std::size_t lines_of_list = 2;
    for (const Value& value : matcher.values) add_value(topic, value);
    for (const Fact& fact : matcher.facts) add_column(topic, fact);
    for (const auto* bound : {&matcher.min, &matcher.max}) {
      if (const auto* value = *bound ? std::get_if<Value>(&**bound) : nullptr)
        add_value(topic, *value);
      if (const auto* fact = *bound ? std::get_if<Fact>(&**bound) : nullptr)
        add_column(topic, *fact);
    }
    for (const std::string& glob : matcher.globs) add_value(topic, example_of_pattern(glob));
    for (const auto& regex : matcher.regexes) add_value(topic, example_of_pattern(regex->pattern));
    const auto lines =
        matcher.file ? cache_.list(*matcher.file).lines() : std::vector<std::string_view>();
    for (std::size_t at = 0; at < std::min(lines.size(), lines_of_list); ++at)
      add_value(topic, std::string(lines[at]));
  }

  void add_rule(const Rule& rule) {
    for (const Fact* fact : facts_read(rule)) {
      const auto topic = fact->site() == nullptr ? topic_of_fact(*fact) : std::nullopt;
      if (topic) mentions_[*topic];
      // The NAME of gres.NAME.
      if (topic && fact->row != nullptr && !fact->key.empty()) add_value(*topic, fact->key);
    }
    for (const Clause* clause : clauses_of(rule)) {
      for (const Entry& entry : clause->entries) {
        if (const auto topic = topic_of_fact(entry.fact)) add_matcher(*topic, entry.matcher);
      }
    }
    for (const Edit& edit : rule.edits) {
      if (variable_named(edit.option)) continue;
      mentions_[topic_of(edit.option)];
      const auto text = constant_value(edit);
      if (const auto value =
              text ? option_value({edit.option, text}, RangeEnd::least) : std::nullopt)
        add_value(topic_of(edit.option), *value);
    }
  }

  void add_fields_read(const std::vector<LuaLine>& lines) {
    std::set<std::string, std::less<>> names;
    for (const LuaLine& line : lines) {
      names.insert(line.identifiers.begin(), line.identifiers.end());
      names.insert(line.literals.names.begin(), line.literals.names.end());
    }
    const auto is_read = [&names](std::string_view field) { return names.contains(field); };
    for (const Option& option : all_options()) {
      if (of_cli_filter_ ? is_read(option.name)
                         : std::ranges::any_of(lua_fields_for(option.name), is_read))
        mentions_[topic_of(option.name)];
    }
    for (const Topic& topic : topics) {
      if (std::ranges::any_of(split(topic.fields, ' '), is_read))
        mentions_[std::string(topic.name)];
    }
  }

  static bool is_about(const LuaLine& line, const std::string& topic) {
    if (std::ranges::any_of(line.texts, [&](auto& text) { return topic_of(text) == topic; }))
      return true;
    const auto* known = std::ranges::find(topics, topic, &Topic::name);
    return std::ranges::any_of(line.identifiers, [&](const std::string& name) {
      if (known == topics.end())
        return name == topic || std::ranges::count(lua_fields_for(topic), name) > 0;
      // slurm.log_user is about no user.
      return !name.starts_with("log_") &&
             std::ranges::any_of(split(known->name_parts, ' '),
                                 [&](auto part) { return has_part(name, part); });
    });
  }

  // Returns whether any topic took them.
  bool add_literals(const LuaLine& line, bool only_where_tied) {
    bool is_taken = false;
    for (auto& [topic, known] : mentions_) {
      if (only_where_tied ? !is_about(line, topic) : has_word("user groups wrap", topic)) continue;
      const Mentioned& found = line.literals;
      for (const std::string& name : topic == "wrap"      ? line.texts
                                     : takes_names(topic) ? found.names
                                                          : List())
        add_if_new(known.names, name, only_where_tied ? most_tied_names : most_values_of_topic);
      for (const Count number : takes_numbers(topic) ? found.numbers : std::vector<Count>())
        add_if_new(known.numbers, number);
      is_taken = is_taken || (takes_names(topic) && found.numbers.empty()) ||
                 (takes_numbers(topic) && found.names.empty());
    }
    return is_taken;
  }

  Mentions mentions_;
  PolicyCache& cache_;
  bool of_cli_filter_;
};

}  // namespace

std::string topic_of(std::string_view option) {
  for (const Topic& topic : topics) {
    if (has_word(topic.options, option)) return std::string(topic.name);
  }
  return std::string(option);
}

bool takes_numbers(std::string_view topic) {
  const Option* option = find_option(topic);
  return has_word("gpus array user program", topic) ||
         (option != nullptr && option->type != ValueType::text && option->type != ValueType::flag);
}

std::string topic_of_field(std::string_view field) {
  for (const Topic& topic : topics) {
    if (has_word(topic.fields, field)) return std::string(topic.name);
  }
  for (const Option& option : all_options()) {
    if (std::ranges::count(lua_fields_for(option.name), field) > 0) return topic_of(option.name);
  }
  return topic_of(field);
}

std::vector<OptionList> options_for_conditions(const Policy& policy) {
  std::vector<OptionList> all;
  for (const Rule& rule : policy.rules) {
    for (const Clause& clause : rule.when) {
      OptionList options;
      for (const auto& [fact, matcher, where] : clause.entries) {
        const auto behind = options_behind(fact);
        const auto text = example_of(matcher);
        if (behind.empty() || !text) continue;
        options.push_back({fact.row != nullptr ? topic_of(behind.front()) : fact.key, text});
      }
      if (options.size() > 1) all.push_back(std::move(options));
    }
  }
  return all;
}

Mentions mentions_in(const List& lua_sources, const Policy& policy, PolicyCache& cache,
                     bool of_cli_filter) {
  return MentionFinder(cache, of_cli_filter).find(lua_sources, policy);
}

}  // namespace spolicy
