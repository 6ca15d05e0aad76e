// Reads the modes and owners of files. Access control lists are not read.
#include <fmt/core.h>
#include <pwd.h>
#include <sys/stat.h>

#include "spank/cli/doctor.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

bool is_administrator(uid_t owner, const Installation& installation) {
  if (owner == 0) return true;
  const passwd* slurm_user = getpwnam(installation.setting("slurmuser").c_str());
  return slurm_user != nullptr && slurm_user->pw_uid == owner;
}

// `on_the_way` is for a folder that users only pass through.
void examine_entry(const std::string& path, bool on_the_way, const Installation& installation,
                   Diagnosis& diagnosis) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return;
  const mode_t mode = status.st_mode;
  const bool folder = S_ISDIR(mode);
  if ((!on_the_way && (mode & S_IROTH) == 0) || (folder && (mode & S_IXOTH) == 0)) {
    diagnosis.fail("readable", "users cannot read " + path,
                   fmt::format("Run \"chmod a+{} {}\". Each user's own sbatch reads it.",
                               folder ? "rx" : "r", path));
  }
  // In a sticky folder, nobody can replace another's file.
  const bool shielded = on_the_way && (mode & S_ISVTX) != 0;
  if (!shielded && (mode & S_IWOTH) != 0) {
    diagnosis.fail("writable", "any user can change " + path,
                   fmt::format("Run \"chmod go-w {}\".", path));
  } else if (!shielded && (mode & S_IWGRP) != 0 && status.st_gid != 0) {
    diagnosis.warn("writable", fmt::format("group {} can change {}", status.st_gid, path),
                   fmt::format("Unless they are all administrators, run \"chmod g-w {}\".", path));
  }
  if (!is_administrator(status.st_uid, installation)) {
    diagnosis.warn("writable",
                   fmt::format("user {} owns {}, and can change it", status.st_uid, path),
                   fmt::format("Unless that is an administrator, run \"chown root {}\".", path));
  }
}

}  // namespace

void examine_access(const fs::path& path, const Installation& installation, Diagnosis& diagnosis) {
  std::error_code absent;
  const fs::path real = fs::canonical(path, absent);
  if (absent) return;
  examine_entry(real, false, installation, diagnosis);
  for (fs::path folder : {fs::absolute(path).lexically_normal(), real}) {
    while (folder.has_relative_path()) {
      folder = folder.parent_path();
      examine_entry(folder, true, installation, diagnosis);
    }
  }
}

}  // namespace spolicy
