// The options to try for the names and numbers that were mentioned, in every spelling.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "parser/options/option_table.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "spank/cli/compare/generate.hpp"

namespace spolicy {
namespace {

using Spellings = std::vector<OptionList>;

constexpr Count most_cpus = 10'000;
constexpr Count most_minutes = 1'000'000;
constexpr Count most_mebibytes = Count{1} << 25;

template <class... Parts>
GivenOption spelt(const std::string& option, fmt::format_string<Parts...> form, Parts&&... parts) {
  return {option, fmt::format(form, std::forward<Parts>(parts)...)};
}

// Larger ones are Slurm's marks for "not set", or its error codes and flags.
std::set<Count> numbers_around(std::vector<Count> numbers, Count largest,
                               std::initializer_list<Count> usual) {
  std::set<Count> around(usual);
  std::erase(numbers, 65'534);
  for (const Count number : numbers) {
    for (const Count each : {number - 1, number, number + 1}) {
      if (each > 0 && number <= largest) around.insert(each);
    }
  }
  return around;
}

// A filter may count in hours or in GiB.
std::vector<Count> with_multiples(std::vector<Count> numbers, Count unit, Count largest_in_unit) {
  for (const Count number : std::vector(numbers)) {
    if (number > 1 && number <= largest_in_unit) numbers.push_back(number * unit);
  }
  return numbers;
}

Spellings gpu_spellings(const Mentioned& mentioned) {
  Spellings all{{spelt("gres", "gpu")},
                {spelt("gres", "gpu:0")},
                {spelt("gres", "gpu:a100:0")},
                {spelt("gpus", "0")},
                {spelt("gpus-per-node", "0")}};
  for (const Count count : numbers_around(mentioned.numbers, 64, {1, 2})) {
    all.insert(all.end(),
               {{spelt("gres", "gpu:{}", count)},
                {spelt("gres", "gpu:a100:{}", count)},
                {spelt("gpus", "{}", count)},
                {spelt("gpus-per-node", "{}", count)},
                {spelt("gpus-per-task", "{}", count), spelt("ntasks", "1")},
                {spelt("gpus-per-task", "1"), spelt("ntasks", "{}", count)},
                {spelt("gpus-per-socket", "{}", count), spelt("sockets-per-node", "1")}});
  }
  for (const std::string& name : mentioned.names) {
    if (const auto start = name.find("gpu:"); start != std::string::npos)
      all.push_back({{"gres", name.substr(start)}});
    if (name.starts_with("gpu") || name.starts_with("gres") || name.starts_with("tres") ||
        name.find_first_of("/:") != std::string::npos)
      continue;
    all.insert(all.end(), {{spelt("gres", "gpu:{}:1", name)},
                           {spelt("gpus", "{}:1", name)},
                           {spelt("gres", "{}:1", name)},
                           {spelt("gres", "gpu:1,{}:1", name)}});
  }
  return all;
}

Spellings cpu_spellings(const Mentioned& mentioned) {
  Spellings all{{{"exclusive"}}};
  for (const Count count : numbers_around(mentioned.numbers, most_cpus, {1, 2})) {
    for (const char* option :
         {"cpus-per-task", "ntasks", "ntasks-per-node", "mincpus", "cpus-per-gpu"})
      all.push_back({spelt(option, "{}", count)});
    if (count > 2)
      all.push_back({spelt("ntasks", "2"), spelt("cpus-per-task", "{}", (count + 1) / 2)});
    all.push_back({spelt("ntasks", "{}", 2 * count), spelt("nodes", "2")});
    all.push_back({spelt("ntasks", "{}", 2 * count), spelt("nodelist", "{}2]", made_up_hosts)});
  }
  return all;
}

Spellings memory_spellings(const Mentioned& mentioned) {
  Spellings all{{spelt("mem", "0")}, {spelt("mem-per-cpu", "0")}};
  for (const Count size :
       numbers_around(with_multiples(mentioned.numbers, 1024, 4096), most_mebibytes, {1024})) {
    if (size < 4) continue;
    for (const char* option : {"mem", "mem-per-cpu", "mem-per-gpu"})
      all.push_back({{option, to_text(Mebibytes::of(size))}});
    all.push_back({spelt("mem-per-cpu", "{}M", (size + 1) / 2), spelt("cpus-per-task", "2")});
  }
  return all;
}

Spellings number_spellings(const std::string& option, ValueType type, const Mentioned& mentioned) {
  Spellings all;
  if (type == ValueType::time) {
    all.push_back({spelt(option, "UNLIMITED")});
    for (const Count minutes :
         numbers_around(with_multiples(mentioned.numbers, 60, 1000), most_minutes, {10}))
      all.push_back({spelt(option, "{}", minutes)});
    return all;
  }
  all.push_back({spelt(option, "0")});
  for (const Count count : numbers_around(mentioned.numbers, 100'000, {1, 2})) {
    all.push_back({option == "array" ? spelt(option, "1-{}", count) : spelt(option, "{}", count)});
    if (option == "array")
      all.insert(all.end(), {{spelt(option, "0-{}", count)}, {spelt(option, "1-{}%2", count)}});
    if (option == "nodes" && count > 1) all.push_back({spelt(option, "1-{}", count)});
    if (option == "nodes" && count <= 1024)
      all.push_back({spelt("nodelist", "{}{}]", made_up_hosts, count)});
  }
  return all;
}

Spellings name_spellings(const std::string& option, const Mentioned& mentioned) {
  const bool is_path = is_keyword(option, {"chdir", "output", "error", "input"});
  List names = mentioned.names;
  std::erase_if(names, [&](const std::string& name) {
    return !option.starts_with("site-") && option != "wrap" && is_path != name.starts_with('/');
  });
  if (option != "partition" && !option.starts_with("site-"))
    names.emplace_back(is_path ? "/tmp" : option == "mail-type" ? "ALL" : "other");
  if (option == "nodelist") names.push_back(fmt::format("{}2]", made_up_hosts));
  Spellings all;
  for (const std::string& name : names) {
    all.push_back({{option, is_path ? normal_path(name + "/x") : name}});
    std::string capitals = name;
    std::ranges::transform(name, capitals.begin(),
                           [](unsigned char letter) { return std::toupper(letter); });
    if (is_keyword(option, {"account", "qos"})) all.push_back({{option, capitals}});
    if (option == "licenses")
      all.insert(all.end(), {{spelt(option, "{}:0", name)}, {spelt(option, "{}:2", name)}});
    if (option == "job-name" || option == "comment") all.push_back({spelt(option, "x{}x", name)});
    const std::string& other = names[&name == &names.front() ? names.size() - 1 : 0];
    if (other == name) continue;
    if (is_keyword(option, {"partition", "licenses"}))
      all.push_back({spelt(option, "{},{}", name, other)});
    if (option == "constraint")
      all.insert(all.end(),
                 {{spelt(option, "{}&{}", name, other)}, {spelt(option, "{}|{}", name, other)}});
  }
  return all;
}

}  // namespace

GivenOption NumberOption::with(Count other) const {
  return spelt(name, "{}{}{}", prefix, other, topic_of(name) == "mem" ? "M" : "");
}

std::optional<NumberOption> number_option(const GivenOption& given) {
  std::string text = given.text.value_or("");
  if (const auto size = topic_of(given.name) == "mem" ? parse_memory(text) : std::nullopt)
    return NumberOption{given.name, "", size->count, most_mebibytes};
  if (given.name == "gres") text.erase(text.find_last_not_of("KMGT") + 1);
  const std::size_t start = text.find_last_not_of("0123456789") + 1;
  const auto number = parse_integer(text.substr(start));
  if (!number || !takes_numbers(topic_of(given.name))) return std::nullopt;
  // A GRES other than a GPU may count bytes.
  const Count largest = given.name.starts_with("time")                ? most_minutes
                        : has_part(text, ",") && given.name == "gres" ? Count{1} << 50
                                                                      : most_cpus;
  return NumberOption{given.name, text.substr(0, start), *number, largest};
}

std::vector<List> programs_for(const Mentioned& mentioned) {
  const std::string script = "./job.sh";
  std::vector<List> all{{script}};
  for (const std::string& name : mentioned.names)
    all.insert(all.end(), {{script, name}, {name.starts_with('/') ? name + "/job.sh" : name}});
  // A number may be that of the arguments, or their length.
  for (const Count count : numbers_around(mentioned.numbers, 10'000, {1})) {
    const auto size = static_cast<std::size_t>(count);
    all.push_back({script, std::string(size, 'x')});
    if (count <= 200) all.emplace_back(size + 1, "x").front() = script;
  }
  return all;
}

std::vector<OptionList> spellings_of(const std::string& topic, const Mentioned& mentioned) {
  if (topic == "gpus") return gpu_spellings(mentioned);
  if (topic == "cpus-per-task") return cpu_spellings(mentioned);
  if (topic == "mem") return memory_spellings(mentioned);
  if (topic == "exclusive") return {{{topic}}, {{topic, "user"}}};
  if (topic == "begin") return {{{topic, "now+1hour"}}};
  if (topic == "dependency") return {{{topic, "singleton"}}};
  const Option* option = find_option(topic);
  if (option == nullptr ? mentioned.names.empty() : option->type == ValueType::flag)
    return {{{topic}}};
  Spellings all = option != nullptr && (option->type != ValueType::text || topic == "array")
                      ? number_spellings(topic, option->type, mentioned)
                      : name_spellings(topic, mentioned);
  if (option != nullptr && option->arity == Arity::optional) all.push_back({{topic}});
  return all;
}

}  // namespace spolicy
