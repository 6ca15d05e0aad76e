// Parses lists of resources with counts, as slurmctld does: --gres, the --gpus options,
// --tres-per-task and --licenses. An element that slurmctld would refuse is kept, with count 1.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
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

// The options that ask for GPUs or other generic resources. If two ask for a type in the same way,
// Slurm takes the one that comes first here. They are macros so that other lists can include them.
#define GRES_OPTIONS "gres gpus-per-node gpus gpus-per-task gpus-per-socket tres-per-task"
#define GPU_OPTIONS GRES_OPTIONS " ntasks-per-gpu"

// Those of GRES_OPTIONS, in the order that Slurm reads them. Before them come two that no command
// has, which hold what a client of the API asks for per job and per socket.
inline constexpr auto options_for_gres = [] {
  constexpr std::string_view words = GRES_OPTIONS " tres-per-job tres-per-socket ";
  std::array<std::string_view, static_cast<std::size_t>(std::ranges::count(words, ' '))> options;
  std::size_t start = 0;
  for (std::size_t at = options.size(); at-- > 0; start = words.find(' ', start) + 1)
    options.at(at) = words.substr(start, words.find(' ', start) - start);
  return options;
}();
// Whether the option's value is a list of [TYPE:]COUNT.
constexpr bool counts_gpus(std::string_view option) {
  return option == "gpus" || option.starts_with("gpus-per-");
}
// What one of those options asks for.
std::vector<Resource> gres_in_option(std::string_view option, std::string_view text,
                                     Release release);

// The value of --gres. "none" is an empty list.
std::vector<Resource> parse_gres(std::string_view text, Release release);
// NAME[:TYPE][:COUNT], or from 23.11 NAME[:TYPE]=COUNT.
Resource gres_element(std::string_view element, Release release);
// "a100:2" or "2", as an element of --gpus.
std::string gpus_text(const Resource& gpus);
// What Slurm allocates for a list: a count of 0 is ignored, and a later count of a type replaces an
// earlier one.
std::vector<Resource> without_repeats(std::vector<Resource> resources);
// Slurm tells types apart only by this sum of their bytes, so "01001" gets the GPUs of "a100".
std::uint32_t gres_type_id(std::string_view type);

// "gres:" or "gres/", which starts an element of a TRES list.
std::string_view gres_element_prefix(Release release);
// "gpu:2" from "gres/gpu:2". Slurm looks for `kind` anywhere in the element, and ignores an element
// that lacks it.
std::optional<std::string_view> after_tres_kind(std::string_view element, std::string_view kind,
                                                Release release);
// From 23.11, Slurm silently drops an element with no name, such as "5", and all GRES after it.
bool ends_gres_list(std::string_view element, Release release);
// The TRES list that a command sends for one of the --gpus options.
std::string gpus_as_tres(std::string_view option, std::string_view text, Release release);
// The elements of --tres-per-task that are of one kind: "gres" or "license".
std::vector<Resource> parse_tres(std::string_view text, std::string_view kind, Release release);
// The CPUs in --tres-per-task. Before 24.05, Slurm reads "cpu:2" and ignores "cpu=2".
std::optional<Count> cpus_in_tres(std::string_view text, Release release);

std::vector<Resource> parse_licenses(std::string_view text);

}  // namespace spolicy
