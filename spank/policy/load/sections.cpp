// Loads [site], [option.NAME] and [[test]].
#include <fmt/core.h>

#include <algorithm>

#include "spank/policy/facts/stated_site.hpp"
#include "spank/policy/load/keys.hpp"
#include "spank/policy/load/loader.hpp"

namespace spolicy {
namespace {

void load_foreign_options(Loader& loader, const toml::node& node) {
  auto& names = loader.policy.settings.foreign_options;
  for (const auto& name : loader.texts(node, "foreign_options").value_or(List{})) {
    if (!name.starts_with("--") || name.size() == 2) {
      loader.error(node.source(), fmt::format("\"{}\" is not a long option", name),
                   "Write it with its dashes, as \"--container-image\".");
    } else if (std::find(names.begin(), names.end(), name.substr(2)) == names.end()) {
      names.push_back(name.substr(2));
    }
  }
}

void load_lua_files(Loader& loader, const toml::node& node) {
  auto& files = loader.policy.settings.lua;
  for (const toml::node* each : one_or_many(node)) {
    auto file = loader.referenced_file(*each, "lua", FileUse::lua);
    if (file && std::ranges::find(files, file) == files.end()) files.push_back(std::move(file));
  }
}

void load_setting(Loader& loader, std::string_view key, const toml::node& node) {
  SiteSettings& settings = loader.policy.settings;
  if (key == "help_url") settings.help_url = loader.text(node, key);
  if (key == "default_partition") settings.default_partition = loader.text(node, key);
  if (key == "lua") load_lua_files(loader, node);
  if (key == "foreign_options") load_foreign_options(loader, node);
  if (key == "mode") {
    const auto mode = loader.one_of<Mode>(
        node, key, {{"enforce", Mode::enforce}, {"audit", Mode::audit}, {"off", Mode::off}});
    // Whoever mistypes a mode may have meant not to enforce yet.
    settings.mode = mode.value_or(Mode::audit);
  }
  if (key == "notices") {
    const auto notices = loader.one_of<Notices>(
        node, key,
        {{"auto", Notices::automatic}, {"always", Notices::always}, {"never", Notices::never}});
    settings.notices = notices.value_or(Notices::automatic);
  }
  const auto load_flag = [&](bool& flag) {
    if (!node.is_boolean())
      loader.error(node.source(), fmt::format("{} must be true or false", key));
    flag = node.value_exact<bool>().value_or(flag);
  };
  if (key == "audit") load_flag(settings.audit);
  if (key == "explain_refusals") load_flag(settings.explain_refusals);
  if (key == "look_up_defaults") load_flag(settings.look_up_defaults);
  if (key == "rewrite_in_controller") load_flag(settings.rewrite_in_controller);
  if (key == "snapshot_shows_private") load_flag(settings.snapshot_shows_private);
  if (key == "snapshot") settings.snapshot_path = loader.path(node, key);
  if (key == "snapshot_max_age") {
    const auto age = load_value(loader, {.type = Type::time, .name = std::string(key)}, node);
    if (age) settings.snapshot_max_age = std::get<Minutes>(*age);
  }
}

std::optional<std::string> option_name_error(const Policy& policy, std::string_view name) {
  constexpr std::size_t longest_option = 64;
  if (name.empty() || name.size() > longest_option || name.front() < 'a' || name.front() > 'z' ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string_view::npos) {
    return "an option's name is a small letter, then up to 63 small letters, digits, - or _";
  }
  if (name == "rules" || name == "check") return fmt::format("--site-{} is built in", name);
  for (const SiteOption& other : policy.options) {
    if (bare_name(other.name) == bare_name(name)) {
      return fmt::format("--site-{} is declared already", other.name);
    }
  }
  return std::nullopt;
}

void load_option_value(Loader& loader, const toml::table& table, SiteOption& option) {
  if (const auto* node = table.get("value")) {
    option.value_name = loader.text(*node, "value").value_or("VALUE");
  }
  const Fact fact{
      .kind = Fact::Kind::given, .name = "--site-" + option.name, .key = "site-" + option.name};
  for (const std::string_view key : {"match", "default"}) {
    const toml::node* node = table.get(key);
    if (node == nullptr) continue;
    const std::size_t errors_before = loader.policy.errors.size();
    if (!option.value_name) {
      loader.error(node->source(), fmt::format("a flag has no {}", key), "Add value = \"NAME\".");
    } else if (key == "default") {
      if (const auto value = load_value(loader, fact, *node))
        option.default_value = to_text(*value);
    } else {
      Matcher matcher = load_matcher(loader, fact, *node);
      if (loader.policy.errors.size() == errors_before) option.match = std::move(matcher);
    }
  }
}

void load_stated_fact(Loader& loader, const Fact& fact, const Member& stated,
                      const std::string& name, TestCase& test) {
  if (!can_be_stated(fact)) {
    loader.error(
        stated.key.source(), fmt::format("{} does not come from outside", fact.name),
        fact.site() != nullptr ? "State the facts that it is worked out from." : "Give it in run.");
  } else if (fact.type == Type::list) {
    if (auto list = loader.texts(stated.node, fact.name)) test.facts.emplace(name, *list);
  } else if (auto value = load_value(loader, fact, stated.node)) {
    test.facts.emplace(name, *std::move(value));
  }
}

// A table in it holds the facts of one partition.
void load_partition_info(Loader& loader, const toml::table& table, std::string_view partition,
                         TestCase& test) {
  for (const Member& member : members_of(table)) {
    const std::string_view key = member.key.str();
    if (const auto* inner = member.node.as_table(); inner != nullptr && partition.empty()) {
      load_partition_info(loader, *inner, key, test);
      continue;
    }
    const bool is_bare = key == "can_run" && !partition.empty();
    const std::string name = fmt::format("{}{}", is_bare ? "" : "partition_info.", key);
    if (const Fact* fact = loader.fact(name, member.key.source())) {
      load_stated_fact(loader, *fact, member,
                       partition.empty() ? name : name_for_partition(name, partition), test);
    }
  }
}

void load_stated_facts(Loader& loader, const toml::table& table, TestCase& test) {
  for (const Member& member : members_of(table)) {
    if (member.key.str() == "partition_info" && member.node.is_table()) {
      load_partition_info(loader, *member.node.as_table(), {}, test);
      continue;
    }
    for_each_fact(loader, member, [&](const Fact& fact, const Member& stated) {
      load_stated_fact(loader, fact, stated, fact.name, test);
    });
  }
}

}  // namespace

void load_settings(Loader& loader, const toml::table& table) {
  loader.check_keys(table, keys::site);
  for (const auto& [key, node] : table) load_setting(loader, key.str(), node);
}

void load_site_option(Loader& loader, const Member& member) {
  constexpr std::size_t most_options = 256;
  auto error = option_name_error(loader.policy, member.key.str());
  if (loader.policy.options.size() == most_options) {
    error = fmt::format("a policy has at most {} options", most_options);
  }
  if (error) loader.error(member.key.source(), *error);
  const toml::table* table = loader.table(member.node, "an option");
  if (error || table == nullptr) {
    loader.policy.complete = false;
    return;
  }
  const std::size_t errors_before = loader.policy.errors.size();
  loader.check_keys(*table, keys::option);
  const bool has_stray_key = loader.policy.errors.size() > errors_before;
  SiteOption option{.name = std::string(member.key.str()), .where = loader.at(member.key.source())};
  if (const auto* help = table->get("help")) {
    option.help = loader.text(*help, "help").value_or("");
  } else {
    loader.error(member.key.source(), "this option has no help", "Add help = \"...\".");
  }
  load_option_value(loader, *table, option);
  // The unknown key may be a misspelt "value". If the option stays undeclared, the plugin accepts
  // it both with and without a value.
  if (has_stray_key && !option.value_name) {
    loader.policy.complete = false;
    return;
  }
  loader.policy.options.push_back(std::move(option));
}

void load_test(Loader& loader, const toml::table& table) {
  const std::size_t errors_before = loader.policy.errors.size();
  loader.check_keys(table, keys::test);
  TestCase test{.where = loader.at(table.source())};
  for (const std::string_view key : {"run", "rejected_by"}) {
    if (!table.contains(key)) loader.error(table.source(), fmt::format("this test has no {}", key));
  }
  if (const auto* node = table.get("run")) {
    test.run = loader.text(*node, "run").value_or("");
    test.where = loader.at(node->source());
  }
  if (const auto* node = table.get("script")) test.script = loader.text(*node, "script");
  if (const auto* node = table.get("update")) test.update = loader.text(*node, "update");
  if (const auto* node = table.get("rejected_by")) {
    test.rejected_by = loader.texts(*node, "rejected_by").value_or(List{});
  }
  if (const auto* node = table.get("warned_by")) test.warned_by = loader.texts(*node, "warned_by");
  if (const auto* node = table.get("says"))
    test.says = loader.texts(*node, "says").value_or(List{});
  if (const auto* facts = loader.table_at(table, "facts")) load_stated_facts(loader, *facts, test);
  if (const auto* gets = loader.table_at(table, "gets"))
    test.gets = load_clause(loader, *gets, LuaEntry::refused).entries;
  if (loader.policy.errors.size() == errors_before) loader.policy.tests.push_back(std::move(test));
}

}  // namespace spolicy
