#include "spank/host/slurm/slurm_conf.hpp"

#include <algorithm>

#include "parser/values/arithmetic.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/host/system/policy_files.hpp"

namespace spolicy {
namespace {

using ConfKeys = std::map<std::string, std::string, std::less<>>;
constexpr std::string_view conf_blanks = " \t\r";

// Without comments, and with continued lines joined.
std::vector<std::string> logical_lines(std::string_view text) {
  std::vector<std::string> lines(1);
  for (const std::string_view written : split(text, '\n')) {
    std::string_view line = written.substr(0, written.find('#'));
    line = line.substr(0, line.find_last_not_of(conf_blanks) + 1);
    const bool continues = line.ends_with('\\');
    lines.back() += line.substr(0, line.size() - (continues ? 1 : 0));
    if (!continues) lines.emplace_back();
  }
  return lines;
}

// KEY=VALUE, where blanks may stand around the sign and quotes around the value.
ConfKeys keys_of_line(std::string_view line) {
  ConfKeys keys;
  for (auto sign = line.find('='); sign != std::string_view::npos; sign = line.find('=')) {
    std::string key = lower_case(trim(line.substr(0, sign)));
    line = trim(line.substr(sign + 1));
    const bool quoted = line.starts_with('"');
    if (quoted) line.remove_prefix(1);
    const std::string_view value = line.substr(0, line.find_first_of(quoted ? "\"" : conf_blanks));
    keys[std::move(key)] = value;
    line.remove_prefix(std::min(value.size() + 1, line.size()));
  }
  return keys;
}

std::optional<std::string> included_file(std::string_view line, std::string_view cluster) {
  const std::string_view word = line.substr(0, line.find_first_of(conf_blanks));
  if (!equal_ignoring_case(word, "include")) return std::nullopt;
  std::string name(trim(line.substr(word.size())));
  if (const auto mark = name.find("%c"); mark != std::string::npos) name.replace(mark, 2, cluster);
  return name;
}

std::optional<Count> conf_number(const ConfKeys& keys, std::string_view key) {
  const auto found = keys.find(key);
  return found == keys.end() ? std::nullopt : parse_integer(found->second);
}

NodeSize size_of_node(const ConfKeys& keys) {
  const auto number = [&keys](std::string_view key, Count fallback) {
    return conf_number(keys, key).value_or(fallback);
  };
  const Count sockets =
      number("sockets", saturating_product(number("boards", 1), number("socketsperboard", 1)));
  const Count threads = saturating_product(saturating_product(sockets, number("corespersocket", 1)),
                                           number("threadspercore", 1));
  return {number("cpus", number("procs", threads)),
          Mebibytes::of(number("realmemory", 1) - number("memspeclimit", 0))};
}

// Whether the line is NAME=DEFAULT. Either way, it gains the defaults that it does not state.
bool apply_defaults(ConfKeys& line, const std::string& name, ConfKeys& defaults) {
  line.insert(defaults.begin(), defaults.end());
  if (!equal_ignoring_case(name, "default")) return false;
  defaults = line;
  return true;
}

}  // namespace

SlurmConf::SlurmConf(const std::string& path, std::string_view cluster)
    : folder_(path.substr(0, path.rfind('/') + 1)) {
  read(path, cluster, 0);
}

void SlurmConf::read(const std::string& path, std::string_view cluster, int depth) {
  constexpr int deepest_include = 8;
  files_.watch(path);
  const FileText text = read_regular_file(path);
  if (depth > deepest_include || !std::holds_alternative<std::string>(text)) whole_ = false;
  if (!whole_) return;
  for (const std::string& line : logical_lines(std::get<std::string>(text))) {
    if (const auto name = included_file(trim(line), cluster)) {
      read(name->starts_with('/') ? *name : folder_ + *name, cluster, depth + 1);
    } else {
      take(keys_of_line(line));
    }
  }
}

void SlurmConf::take(Keys line) {
  if (const auto node = line.extract("nodename")) {
    if (apply_defaults(line, node.mapped(), node_defaults_)) return;
    nodes_.emplace_back(node.mapped(), size_of_node(line));
  } else if (const auto partition = line.extract("partitionname")) {
    if (apply_defaults(line, partition.mapped(), partition_defaults_)) return;
    partitions_[partition.mapped()] = std::move(line);
  } else {
    for (auto& [key, value] : line) cluster_[key] = std::move(value);
  }
}

std::optional<Count> SlurmConf::cluster_setting(std::string_view key) const {
  return conf_number(cluster_, key);
}

std::optional<Count> SlurmConf::partition_setting(std::string_view partition,
                                                  std::string_view key) const {
  const auto found = partitions_.find(partition);
  const auto own = found == partitions_.end() ? std::nullopt : conf_number(found->second, key);
  return own ? own : cluster_setting(key);
}

std::optional<NodeSize> SlurmConf::smallest_node(const PartitionNodes& nodes) {
  constexpr std::size_t most_remembered = 1024;
  if (const auto known = smallest_.find(nodes); known != smallest_.end()) return known->second;
  if (smallest_.size() >= most_remembered) smallest_.clear();
  return smallest_[nodes] = find_smallest_node(nodes);
}

std::optional<NodeSize> SlurmConf::find_smallest_node(const PartitionNodes& nodes) const {
  std::optional<NodeSize> smallest;
  PartitionNodes found{nodes.names};
  for (const auto& [names, size] : nodes_) {
    const Count in_both = nodes.count + count_hosts(names).value_or(0) -
                          count_hosts(nodes.names + "," + names).value_or(0);
    if (in_both <= 0) continue;
    found.count += in_both;
    found.cpus = saturating_sum(found.cpus, saturating_product(in_both, size.cpus));
    const NodeSize least = smallest.value_or(size);
    smallest = {std::min(least.cpus, size.cpus), std::min(least.memory, size.memory)};
  }
  return found == nodes ? smallest : std::nullopt;
}

}  // namespace spolicy
