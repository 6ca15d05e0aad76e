#include "spank/host/slurm/slurm_conf.hpp"

#include <algorithm>

#include "parser/values/arithmetic.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/host/system/policy_files.hpp"

namespace spolicy {
namespace {

using ConfKeys = std::map<std::string, std::string, std::less<>>;
constexpr std::string_view conf_blanks = " \t\r";

// Appends `written` to `line`, up to its comment. A backslash escapes the next character, as in
// "\#". Returns true if it ends in a backslash, which continues it on the next line.
bool append_without_comment(std::string_view written, std::string& line) {
  for (std::size_t i = 0; i < written.size() && written[i] != '#'; ++i) {
    if (written[i] == '\\') {
      const auto next = written.find_first_not_of(conf_blanks, ++i);
      if (next == std::string_view::npos || (next > i && written[next] == '#')) return true;
    }
    line += written[i];
  }
  return false;
}

std::vector<std::string> logical_lines(std::string_view text) {
  std::vector<std::string> lines(1);
  for (const std::string_view written : split(text, '\n')) {
    if (!append_without_comment(written, lines.back())) lines.emplace_back();
  }
  return lines;
}

// KEY=VALUE, where blanks may stand around the "=", and quotes around the value.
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

// The file of an Include line. Unlike in plugstack.conf, Slurm expands no wildcard in it.
std::optional<std::string> included_file(std::string_view line, std::string_view cluster) {
  const std::string_view word = line.substr(0, line.find_first_of(conf_blanks));
  if (!equal_ignoring_case(word, "include")) return std::nullopt;
  std::string name(trim(line.substr(word.size())));
  for (auto mark = name.find("%c"); mark != std::string::npos;
       mark = name.find("%c", mark + cluster.size())) {
    name.replace(mark, 2, lower_case(cluster));
  }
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

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

// Fills in the defaults that `line` does not override. If `name` is DEFAULT, the result becomes the
// new defaults, and this returns true.
bool apply_defaults(ConfKeys& line, const std::string& name, ConfKeys& defaults) {
  line.insert(defaults.begin(), defaults.end());
  if (!equal_ignoring_case(name, "default")) return false;
  defaults = line;
  return true;
}

}  // namespace

SlurmConf::SlurmConf(const std::string& path, std::string_view cluster)
    : folder_(folder_of(path)), cluster_{{"clustername", std::string(cluster)}} {
  if (!read(path, 0)) whole_ = false;
}

bool SlurmConf::read(const std::string& path, int depth) {
  constexpr int deepest_include = 32;
  if (depth > deepest_include) return false;
  files_.watch(path);
  const FileText file = read_regular_file(path);
  const auto* text = std::get_if<std::string>(&file);
  if (text == nullptr) whole_ = false;
  // A relative Include starts beside slurm.conf. In 22.05 it starts beside the including file.
  const std::string folder = built_for < Release{23, 2} ? folder_of(path) : folder_;
  for (const std::string& line : logical_lines(text == nullptr ? std::string_view() : *text)) {
    const auto name = included_file(trim(line), cluster_["clustername"]);
    if (!name) {
      add_line(keys_of_line(line));
    } else if (!read(name->starts_with('/') ? *name : folder + *name, depth + 1)) {
      return false;
    }
  }
  return true;
}

void SlurmConf::add_line(Keys line) {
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

std::string SlurmConf::cluster_text(std::string_view key) const {
  const auto found = cluster_.find(key);
  return found == cluster_.end() ? "" : found->second;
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
  constexpr std::size_t most_cached = 1024;
  if (const auto known = smallest_.find(nodes); known != smallest_.end()) return known->second;
  if (smallest_.size() >= most_cached) smallest_.clear();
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
