// Parses lists of resources with counts: --gres, the --gpus options, --tres-per-task and
// --licenses.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/release.hpp"
#include "parser/model/units.hpp"

namespace spolicy {

struct Resource {
  std::string name;
  std::optional<std::string> type;
  Count count = 1;
  std::string text;  // The element as written.
};

// "none" is an empty list. Elements that Slurm's controller would refuse are kept, with count 1.
std::vector<Resource> parse_gres(std::string_view text);
// The value of --gpus, --gpus-per-node, --gpus-per-socket or --gpus-per-task.
std::vector<Resource> parse_gpus(std::string_view text);
// One element of --gres, and one element of a --gpus option.
Resource gres_element(std::string_view element);
Resource gpus_element(std::string_view element);
// The CPUs in --tres-per-task. Before 24.05, Slurm reads "cpu:2" and ignores "cpu=2".
std::optional<Count> cpus_in_tres(std::string_view text, Release release);
// The elements of --tres-per-task that are of one kind: "gres", "license" or "cpu".
std::vector<Resource> parse_tres(std::string_view text, std::string_view kind);
std::vector<Resource> parse_licenses(std::string_view text);

}  // namespace spolicy
