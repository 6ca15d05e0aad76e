#include "spank/plugin/rewrite/export_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "parser/values/numbers.hpp"
#include "spank/host/system/script_file.hpp"
#include "spank/plugin/command/memory_file.hpp"
#include "spank/policy/rewrite/variables.hpp"

namespace spolicy {
namespace {

std::string path_of_descriptor(Count descriptor) {
  return "/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace

std::string read_export_file(const std::string& name) {
  const Count number = parse_integer(name).value_or(0);
  const bool is_descriptor =
      number > STDERR_FILENO && access(path_of_descriptor(number).c_str(), F_OK) == 0;
  const std::string path = is_descriptor ? path_of_descriptor(number) : name;
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  if (S_ISREG(status.st_mode)) return read_script_bytes({path, true}).bytes;
  const auto pipe = S_ISFIFO(status.st_mode) ? descriptor_named(path) : std::nullopt;
  if (!pipe) return {};
  std::string bytes = read_to_end(*pipe).bytes;
  replace_with_memory_file(*pipe, bytes);
  return bytes;
}

std::vector<Component> with_export_files_filtered(std::vector<Component> components) {
  for (Component& component : components) {
    const auto name = component.text("export-file");
    const auto& changed = component.variables;
    if (!name || std::ranges::all_of(changed, [](auto& each) { return each.second.has_value(); }))
      continue;
    const std::string bytes = read_export_file(std::string(*name));
    std::string kept;
    bool drops_any = false;
    for (const std::string_view entry : export_file_entries(bytes)) {
      const auto found = changed.find(entry.substr(0, entry.find('=')));
      if (found != changed.end() && !found->second) {
        drops_any = true;
      } else {
        kept.append(entry).push_back('\0');
      }
    }
    if (drops_any) component.set({"export-file", path_of_descriptor(memory_file(kept))});
  }
  return components;
}

}  // namespace spolicy
