#include "spank/cli/enable/plan.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <sstream>
#include <tuple>
#include <utility>

#include "spank/cli/common/atomic_replace.hpp"
#include "spank/cli/common/installation.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

// Whatever the umask is, every user's sbatch must get through them.
void create_public_folders(const fs::path& folder) {
  if (is_present(folder)) return;
  create_public_folders(folder.parent_path());
  fs::create_directory(folder);
  fs::permissions(folder, fs::perms{0755});
}

void replace_file(const fs::path& path, std::string_view text) {
  const fs::path real = fs::weakly_canonical(path);
  create_public_folders(real.parent_path());
  AtomicReplacement replacement(real);
  const fs::path staged = replacement.stage_text(text);
  if (struct stat old{}; stat(real.c_str(), &old) == 0) {
    // Only root can give a file away, and anyone else's copy is as readable.
    std::ignore = chown(staged.c_str(), old.st_uid, old.st_gid);
    fs::permissions(staged, fs::status(real).permissions());
    // slurmctld reads job_submit.lua again only if its time is a later second.
    const auto later = fs::last_write_time(real) + std::chrono::seconds(1);
    fs::last_write_time(staged, std::max(later, fs::last_write_time(staged)));
  }
  replacement.commit_without_backup();
}

}  // namespace

std::string Plan::text_of(const fs::path& path) const {
  const auto planned = std::find_if(changes_.rbegin(), changes_.rend(),
                                    [&path](const FileChange& each) { return each.path == path; });
  if (planned != changes_.rend()) return planned->text.value_or("");
  return is_present(path) ? required_text(path) : "";
}

std::vector<std::string> Plan::lines(const fs::path& path) const {
  std::vector<std::string> found;
  std::istringstream text(text_of(path));
  for (std::string line; std::getline(text, line);) {
    if (line.ends_with('\r')) line.pop_back();
    found.push_back(line);
  }
  return found;
}

void Plan::replace_line(const fs::path& path, std::size_t number,
                        const std::optional<std::string>& line) {
  const std::string old = lines(path).at(number - 1);
  if (line == old) return;
  std::string text = text_of(path);
  std::size_t start = 0;
  while (--number > 0) start = text.find('\n', start) + 1;
  const std::size_t whole = std::min(text.find('\n', start), text.size()) + 1 - start;
  text.replace(start, line ? old.size() : whole, line.value_or(""));
  changes_.push_back({.path = path, .text = std::move(text), .removed = {old}});
  if (line) changes_.back().added = {*line};
}

void Plan::append_line(const fs::path& path, const std::string& line) {
  std::string text = text_of(path);
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  changes_.push_back({.path = path, .text = text + line + "\n", .added = {line}});
}

void Plan::apply() const {
  for (const FileChange& change : changes_) {
    if (change.text) {
      replace_file(change.path, *change.text);
    } else {
      fs::remove(change.path);
    }
  }
}

void plan_policy(const Installation& installation, const fs::path& path, bool was_named,
                 Plan& plan) {
  if (is_present(path) || fs::is_symlink(path) || was_named) {
    check_installed_policy(path, installation, plan.checks);
  } else {
    plan.change_file({path, required_text(own_data_file("site-policy.toml")),
                      "the starter policy, which only warns"});
  }
}

}  // namespace spolicy
