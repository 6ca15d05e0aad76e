// sbatch reads --export-file after the plugin's last call. So to drop a variable from it, the
// plugin gives sbatch a copy that lacks the variable.
#pragma once

#include <string>
#include <vector>

#include "parser/model/submission.hpp"

namespace spolicy {

// `name` is a path or the number of a descriptor. sbatch can still read it afterwards. Gives
// nothing if it cannot be read, or is a named pipe.
std::string read_export_file(const std::string& name);

// The components, with such a copy as the --export-file of each that needs one.
std::vector<Component> with_export_files_filtered(std::vector<Component> components);

}  // namespace spolicy
