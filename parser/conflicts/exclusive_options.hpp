// Options that exclude each other. One table says which of them Slurm refuses together, which
// overwrite each other, and which a rewrite drops.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parser/model/submission.hpp"

namespace spolicy {

// An option, or one element of its list: {"gres", "gpu"} is the "gpu:2" of --gres=gpu:2,nvme:1.
struct OptionOrElement {
  std::string_view option;
  std::string_view element;  // Empty for the whole option.
  friend bool operator==(const OptionOrElement&, const OptionOrElement&) = default;
};

// The command's message, if the component has two options that it refuses to take together.
// `component` is `in_effect` plus the options that Slurm has reset but still marks as set.
std::optional<std::string> find_exclusion(const Component& component, const Component& in_effect,
                                          Command command, Release release);

// The other ways to ask for the same thing: --mem-per-cpu and --mem-per-gpu for --mem.
std::vector<OptionOrElement> alternatives_to(const OptionOrElement& given);
// The long names of the other options that setting `option`, or any element of it, may drop or
// change.
std::vector<std::string_view> alternative_options(std::string_view option);

// The option that Slurm stores in the same place, so that the later of the two wins: --no-requeue
// for --requeue.
std::optional<std::string_view> option_sharing_storage(std::string_view option);

}  // namespace spolicy
