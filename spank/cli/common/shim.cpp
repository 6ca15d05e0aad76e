#include "spank/cli/common/shim.hpp"

#include <string>

#include "parser/values/text.hpp"
#include "spank/cli/common/installation.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

// A site's own job_submit.lua can load the shim from another file, and then change its settings.
void read_shim_settings(const fs::path& file, bool follow_includes, ShimSettings& shim) {
  const std::string text = file_text(file).value_or("");
  for (const auto line : split(text, '\n')) {
    if (trim(line).starts_with("--")) continue;
    const auto open = line.find_first_of("\"'");
    if (open == std::string_view::npos) continue;
    const auto quoted = line.substr(open + 1, line.find(line[open], open + 1) - open - 1);
    std::string before(line.substr(0, open));
    std::erase_if(before, [](char letter) { return letter == ' ' || letter == '\t'; });
    if (quoted.ends_with("site_policy_controller.so")) shim.module = quoted;
    if (before == "policy=" || before == "site_policy.policy=") shim.policy = quoted;
    if (follow_includes && quoted.ends_with(".lua")) {
      read_shim_settings(file.parent_path() / quoted, false, shim);
    }
  }
}

}  // namespace

ShimSettings shim_settings(const fs::path& script) {
  ShimSettings shim;
  read_shim_settings(script, true, shim);
  return shim;
}

bool is_only_the_shim(std::string_view text) {
  std::string_view last;
  for (const auto line : split(text, '\n')) {
    if (!trim(line).empty() && !trim(line).starts_with("--")) last = trim(line);
  }
  return last == "slurm_job_submit, slurm_job_modify = site_policy.submit, site_policy.modify";
}

}  // namespace spolicy
