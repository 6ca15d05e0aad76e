// A pipe can be read only once. What the plugin has read from one, it keeps for sbatch in memory.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace spolicy {

bool write_all(int descriptor, std::string_view bytes);
// The descriptor behind /dev/stdin, a shell's <(...), or a link to either.
std::optional<int> descriptor_named(std::string path);

// These throw std::system_error. The first gives a new descriptor.
int memory_file(std::string_view bytes);
void replace_with_memory_file(int descriptor, std::string_view bytes);

}  // namespace spolicy
