#include "spank/host/slurm/slurm_conf.hpp"

#include <algorithm>
#include <vector>

#include "parser/model/release_differences.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/host/system/built_for.hpp"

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

// Takes the next line off `text`, with those that continue it. Few lines need `joined`.
std::string_view take_logical_line(std::string_view& text, std::string& joined) {
  joined.clear();
  for (bool first = true; !text.empty(); first = false) {
    const std::string_view written = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(written.size() + 1, text.size()));
    if (first && written.find('\\') == std::string_view::npos) {
      return written.substr(0, written.find('#'));
    }
    if (!written.empty() && !append_without_comment(written, joined)) break;
  }
  return joined;
}

bool is_conf_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_conf_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_conf_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view first_word(std::string_view text) {
  return {text.begin(),
          std::ranges::find_if(text, [](char letter) { return is_conf_blank(letter); })};
}

// KEY=VALUE, where blanks may stand around the "=", and quotes around the value.
void split_settings(std::string_view line, std::vector<ConfSetting>& settings) {
  settings.clear();
  for (auto sign = line.find('='); sign != std::string_view::npos; sign = line.find('=')) {
    const std::string_view key = without_blanks(line.substr(0, sign));
    line = without_blanks(line.substr(sign + 1));
    const bool quoted = line.starts_with('"');
    if (quoted) line.remove_prefix(1);
    const std::string_view value = quoted ? line.substr(0, line.find('"')) : first_word(line);
    settings.push_back({key, value});
    line.remove_prefix(std::min(value.size() + 1, line.size()));
  }
}

// The file of an Include line. Unlike in plugstack.conf, Slurm expands no wildcard in it.
std::optional<std::string> included_file(std::string_view line, std::string_view cluster) {
  const std::string_view word = first_word(line);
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

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

}  // namespace

SlurmConf::SlurmConf(const std::string& path, std::string_view cluster, const FileReader& read_file)
    : folder_(folder_of(path)), cluster_{{"clustername", std::string(cluster)}} {
  if (!read(path, read_file, 0)) whole_ = false;
}

bool SlurmConf::read(const std::string& path, const FileReader& read_file, int depth) {
  constexpr int deepest_include = 32;
  if (depth > deepest_include) return false;
  const FileText file = read_file(path);
  const auto* text = std::get_if<std::string>(&file);
  if (text == nullptr) whole_ = false;
  // A relative Include starts beside slurm.conf. In 22.05 it starts beside the including file.
  const std::string folder =
      by_release::include_starts_at_including_file(built_for) ? folder_of(path) : folder_;
  const std::string& cluster = cluster_["clustername"];
  std::string joined;
  std::vector<ConfSetting> settings;
  for (std::string_view rest = text == nullptr ? std::string_view() : *text; !rest.empty();) {
    const std::string_view line = without_blanks(take_logical_line(rest, joined));
    const auto name = included_file(line, cluster);
    if (!name) {
      split_settings(line, settings);
      if (!settings.empty()) add_line(settings);
    } else if (!read(name->starts_with('/') ? *name : folder + *name, read_file, depth + 1)) {
      return false;
    }
  }
  return true;
}

void SlurmConf::add_line(std::span<const ConfSetting> settings) {
  const auto [kind, name] = settings.front();
  if (equal_ignoring_case(kind, "nodename")) return nodes_.add_line(settings);
  Keys* keys = &cluster_;
  if (equal_ignoring_case(kind, "partitionname")) {
    const bool is_default = equal_ignoring_case(name, "default");
    keys =
        is_default ? &partition_defaults_ : &(partitions_[std::string(name)] = partition_defaults_);
  }
  for (const auto& [key, value] : settings) (*keys)[lower_case(key)] = value;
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

}  // namespace spolicy
