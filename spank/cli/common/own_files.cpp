#include "spank/cli/common/own_files.hpp"

#include <system_error>

namespace spolicy {
namespace {

namespace fs = std::filesystem;

fs::path own_prefix() {
  std::error_code no_proc;
  return fs::read_symlink("/proc/self/exe", no_proc).parent_path().parent_path();
}

}  // namespace

fs::path own_library(std::string_view name) { return own_prefix() / "lib/slurm" / name; }

fs::path own_data_file(std::string_view name) { return own_prefix() / DATA_FOLDER / name; }

fs::path own_state_file(std::string_view name) {
  const fs::path prefix = own_prefix();
  return (prefix == "/usr" ? "/" : prefix) / "var/lib/spank-site-policy" / name;
}

}  // namespace spolicy
