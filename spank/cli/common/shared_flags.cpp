#include "spank/cli/common/shared_flags.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "parser/values/text.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/host/system/process.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/facts/stated_site.hpp"
#include "spank/policy/messages/messages.hpp"

namespace spolicy {
namespace {

std::string_view example_of(Type type) {
  constexpr std::array<std::string_view, 7> examples{"true",       "4",    "2-00:00:00", "64G",
                                                     "2030-01-31", "text", "a,b"};
  return examples.at(static_cast<std::size_t>(type));
}

Fact statable_fact(const std::string& name, const Policy& policy) {
  const auto fact = find_fact(policy, name);
  if (!fact) {
    std::vector<std::string> names{"partition", "account", "qos"};
    for (const auto& row : all_facts()) names.emplace_back(row.name);
    const auto meant = nearest(name, names);
    throw CannotRun(fmt::format("--fact: there is no fact \"{}\"{}", name,
                                meant ? fmt::format("; the nearest is \"{}\"", *meant) : ""));
  }
  if (!can_be_stated(*fact)) {
    throw CannotRun(fmt::format("--fact: \"{}\" comes from the job's own options", name));
  }
  return *fact;
}

}  // namespace

std::string policy_path(const std::optional<std::string>& named) {
  std::string path = named ? *named : find_installation().policy().string();
  if (access(path.c_str(), R_OK) != 0) {
    throw CannotRun(fmt::format("cannot read {} {}: {}",
                                named ? "the policy" : "the installed policy", path,
                                std::strerror(errno)));
  }
  return path;
}

Policy valid_policy(const std::string& path, PolicyCache& cache) {
  Policy policy = load_policy(path);
  const auto errors = policy.errors.empty() ? deferred_errors(policy, cache) : policy.errors;
  for (const auto& error : errors) {
    write_error(render_diagnostic(error, "error", wants_colour(STDERR_FILENO)));
  }
  if (!errors.empty())
    throw CannotRun(fmt::format("{} has {}", path, counted(errors.size(), "error")));
  return policy;
}

std::vector<ExtraOption> plugins_options(const Policy& policy) {
  std::vector<ExtraOption> options = site_options(policy);
  for (const auto& name : policy.settings.foreign_options)
    options.push_back({name, Arity::optional});
  return options;
}

FactValues stated_facts(const Arguments& arguments, const Policy& policy) {
  FactValues facts;
  for (const auto& each : arguments.values("fact")) {
    const auto equals = each.find('=');
    if (equals == std::string::npos) {
      throw CannotRun(fmt::format("--fact takes NAME=VALUE, not \"{}\"", each));
    }
    const Fact fact = statable_fact(each.substr(0, equals), policy);
    const auto value = parse_value(fact.type, each.substr(equals + 1));
    if (!value) {
      throw CannotRun(fmt::format("--fact: {} takes a value such as {}, not \"{}\"", fact.name,
                                  example_of(fact.type), each.substr(equals + 1)));
    }
    facts.insert_or_assign(fact.name, *value);
  }
  return facts;
}

std::size_t users_to_list(const Arguments& arguments) {
  const std::string text = arguments.value("top").value_or("20");
  const auto number = parse_value(Type::count, text);
  if (!number || std::get<Count>(*number) < 0) {
    throw CannotRun(fmt::format("--top takes a count, not \"{}\"", text));
  }
  return static_cast<std::size_t>(std::get<Count>(*number));
}

}  // namespace spolicy
