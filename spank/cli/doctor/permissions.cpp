// Checks the modes and owners of files. Access control lists are not read.
#include <fmt/core.h>
#include <pwd.h>
#include <sys/stat.h>

#include "spank/cli/doctor/doctor.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

bool is_administrator(uid_t owner, const Installation& installation) {
  if (owner == 0) return true;
  const passwd* slurm_user = getpwnam(installation.setting("slurmuser").c_str());
  return slurm_user != nullptr && slurm_user->pw_uid == owner;
}

// `is_parent_folder` marks a folder that users must enter but need not list.
void check_mode_and_owner(const std::string& path, bool is_parent_folder,
                          const Installation& installation, DoctorReport& report) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return;
  const mode_t mode = status.st_mode;
  const bool folder = S_ISDIR(mode);
  if ((!is_parent_folder && (mode & S_IROTH) == 0) || (folder && (mode & S_IXOTH) == 0)) {
    report.error("readable", "users cannot read " + path,
                 fmt::format("Run \"chmod a+{} {}\". Each user's own sbatch reads it.",
                             folder ? "rx" : "r", path));
  }
  // In a sticky folder, nobody can replace another user's file.
  const bool sticky = is_parent_folder && (mode & S_ISVTX) != 0;
  if (!sticky && (mode & S_IWOTH) != 0) {
    report.error("writable", "any user can change " + path,
                 fmt::format("Run \"chmod go-w {}\".", path));
  } else if (!sticky && (mode & S_IWGRP) != 0 && status.st_gid != 0) {
    report.warning("writable", fmt::format("group {} can change {}", status.st_gid, path),
                   fmt::format("Unless they are all administrators, run \"chmod g-w {}\".", path));
  }
  if (!is_administrator(status.st_uid, installation)) {
    report.warning("writable",
                   fmt::format("user {} owns {}, and can change it", status.st_uid, path),
                   fmt::format("Unless that is an administrator, run \"chown root {}\".", path));
  }
}

}  // namespace

void check_permissions(const fs::path& path, const Installation& installation,
                       DoctorReport& report) {
  std::error_code absent;
  const fs::path real = fs::canonical(path, absent);
  if (absent) return;
  check_mode_and_owner(real, false, installation, report);
  for (fs::path folder : {fs::absolute(path).lexically_normal(), real}) {
    while (folder.has_relative_path()) {
      folder = folder.parent_path();
      check_mode_and_owner(folder, true, installation, report);
    }
  }
}

}  // namespace spolicy
