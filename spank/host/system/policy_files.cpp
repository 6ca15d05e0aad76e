#include "spank/host/system/policy_files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t largest_referenced_file = 64 * mebibyte;

FileText read_open_file(int descriptor, std::size_t limit) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return Failure{std::strerror(errno)};
  if (!S_ISREG(status.st_mode)) return Failure{"it is not a regular file"};
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size > limit)
    return Failure{fmt::format("it is above the limit of {} MiB", limit / mebibyte)};
  std::string text(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const ssize_t got = TEMP_FAILURE_RETRY(read(descriptor, &text[filled], size - filled));
    if (got < 0) return Failure{std::strerror(errno)};
    if (got == 0) break;
    filled += static_cast<std::size_t>(got);
  }
  text.resize(filled);
  return text;
}

Diagnostic unreadable_policy(const std::string& path, const Failure& failure) {
  return {.where = {std::make_shared<PolicyFile>(PolicyFile{path, {}})},
          .message = "cannot read the policy: " + failure.reason};
}

// slurmd keeps the files that it fetches in SlurmdSpoolDir/conf-cache. sackd keeps them in
// $RUNTIME_DIRECTORY/conf, and insists that this is under /run.
bool is_configless_cache(std::string_view folder) {
  if (folder.starts_with("/var/run/")) folder.remove_prefix(std::strlen("/var"));
  return folder.ends_with("/conf-cache") ||
         (folder.starts_with("/run/") && folder.ends_with("/conf") && folder != "/run/conf");
}

}  // namespace

bool leads_to_configless_cache(const std::string& folder) {
  if (folder.starts_with('/') && is_configless_cache(normal_path(folder))) return true;
  std::array<char, PATH_MAX> real{};
  return realpath((folder + ".").c_str(), real.data()) != nullptr &&
         is_configless_cache(real.data());
}

std::string policy_folder(std::string_view slurm_conf) {
  constexpr const char* configless_folder = "/etc/slurm/";
  // A command that fetches slurm.conf itself keeps it in a memory file, and unsets SLURM_CONF once
  // it has read that.
  if (slurm_conf.empty() || slurm_conf.starts_with("/proc/") ||
      slurm_conf.starts_with("/dev/fd/")) {
    return configless_folder;
  }
  std::string folder(slurm_conf.substr(0, slurm_conf.rfind('/') + 1));
  // A site's own folder may have a name like that of a cache.
  if (access((folder + "site-policy.toml").c_str(), F_OK) == 0) return folder;
  return leads_to_configless_cache(folder) ? configless_folder : folder;
}

FileText read_up_to(const std::string& path, std::size_t limit) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
  if (descriptor < 0) return Failure{std::strerror(errno)};
  FileText text = read_open_file(descriptor, limit);
  close(descriptor);
  return text;
}

FileText read_regular_file(const std::string& path) {
  return read_up_to(path, largest_referenced_file);
}

PolicyPaths policy_paths(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder) return std::vector{path};
  std::vector<std::string> paths;
  while (const dirent* entry = readdir(folder.get())) {
    const std::string_view name = &entry->d_name[0];
    // Hidden names are editors' locks and files still being written.
    if (name.ends_with(".toml") && !name.starts_with('.')) {
      paths.push_back(fmt::format("{}{}{}", path, path.ends_with('/') ? "" : "/", name));
    }
  }
  if (paths.empty()) return Failure{"the folder holds no *.toml file"};
  std::sort(paths.begin(), paths.end());
  return paths;
}

Policy load_policy(const std::string& path, WithTests with_tests, WithIndirectFacts with_indirect) {
  const auto read_own = [](const std::string& each) { return read_up_to(each, largest_policy); };
  return load_policy(path, policy_paths(path), read_own, read_regular_file, with_tests,
                     with_indirect);
}

Policy load_policy(const std::string& path, const PolicyPaths& paths, const FileReader& read_own,
                   const FileReader& read_named, WithTests with_tests,
                   WithIndirectFacts with_indirect) {
  std::vector<PolicyFile> files;
  std::vector<Diagnostic> unread;
  if (const auto* failure = std::get_if<Failure>(&paths)) {
    unread.push_back(unreadable_policy(path, *failure));
  } else {
    std::size_t total = 0;
    for (const auto& each : std::get<std::vector<std::string>>(paths)) {
      FileText text = read_own(each);
      if (const auto* cause = std::get_if<Failure>(&text)) {
        unread.push_back(unreadable_policy(each, *cause));
        continue;
      }
      total += std::get<std::string>(text).size();
      if (total > largest_policy) {
        unread.push_back(unreadable_policy(path, {"its files are above the limit of 4 MiB"}));
        files.clear();
        break;
      }
      files.push_back({each, std::get<std::string>(std::move(text))});
    }
  }
  Policy policy = parse_policy(std::move(files), built_for, read_named, with_tests, with_indirect);
  policy.complete = policy.complete && unread.empty();
  policy.errors.insert(policy.errors.begin(), unread.begin(), unread.end());
  return policy;
}

}  // namespace spolicy
