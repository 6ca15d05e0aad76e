// `spolicy install`: checks a policy and puts it in place.
#include <fmt/core.h>
#include <unistd.h>

#include "spank/cli/check/check.hpp"
#include "spank/cli/check/destination.hpp"
#include "spank/cli/common/atomic_replace.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/host/system/process.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

struct InstallResult {
  CheckResult check;  // Nothing is installed unless the check passes.
  std::string target;
  bool changed = false;
  std::optional<std::string> previous;
};

InstallResult install_file(const fs::path& source, const fs::path& to, const fs::path& installed,
                           bool is_dry_run) {
  const PolicyAtDestination placed(source, to, installed);
  InstallResult result{.check = check_policy(placed.policy, source), .target = placed.file.path};
  placed.finish(result.check);
  result.changed = result.check.sound() && file_text(result.target) != placed.file.text;
  if (!result.changed || is_dry_run) return result;
  // If the target is a symbolic link, the file that it points to is replaced.
  AtomicReplacement replacement(fs::weakly_canonical(result.target));
  replacement.stage_text(placed.file.text);
  result.previous = replacement.commit();
  return result;
}

// A mistake in --to must not move a folder such as /etc/slurm aside.
bool holds_only_a_policy(const fs::path& folder, const fs::path& installed) {
  if (is_present(folder / "slurm.conf")) return false;
  return folder == installed || fs::is_empty(folder) || !load_policy(folder).rules.empty();
}

InstallResult install_folder(const fs::path& source, const fs::path& target,
                             const fs::path& installed, bool is_dry_run) {
  if (is_present(target) && !fs::is_directory(target)) {
    throw CannotRun(
        fmt::format("{} is a folder and {} is a file. Install the folder with --to, "
                    "then name it with policy= in plugstack.conf",
                    source.string(), target.string()));
  }
  if (is_present(target) && !holds_only_a_policy(target, installed)) {
    throw CannotRun(
        fmt::format("{} is no policy's folder, and would be replaced whole. Give the "
                    "policy a folder of its own with --to",
                    target.string()));
  }
  const fs::path real_target = fs::weakly_canonical(target);
  if (real_target.string().starts_with((fs::canonical(source) / "").string())) {
    throw CannotRun(fmt::format("{} cannot be installed inside itself", source.string()));
  }
  std::optional<AtomicReplacement> replacement;
  const fs::path staged =
      is_dry_run ? source : replacement.emplace(real_target).stage_folder(source);
  InstallResult result{.check = check_policy(load_policy(staged, WithTests::yes), source),
                       .target = target};
  point_to_source(result.check, staged, source);
  result.changed = result.check.sound();
  if (result.changed && replacement) result.previous = replacement->commit();
  return result;
}

std::string outcome_text(const InstallResult& result, bool is_dry_run) {
  if (!result.check.sound())
    return is_dry_run ? "Nothing would be installed." : "Nothing was installed.";
  if (!result.changed) return result.target + " is the same already.";
  if (is_dry_run) return fmt::format("It would be installed as {}.", result.target);
  return fmt::format("Installed as {}.{}", result.target,
                     result.previous ? " The one before is " + *result.previous + "." : "");
}

std::string to_json(const InstallResult& result) {
  Json json = check_json(result.check);
  json["target"] = result.target;
  json["changed"] = result.changed;
  if (result.previous) json["previous"] = *result.previous;
  return json_line(json);
}

}  // namespace

ExitStatus run_install(const Arguments& arguments) {
  const fs::path source = policy_path(arguments.operands.front());
  const fs::path installed = absolute_without_slash(find_installation().policy());
  const fs::path target = absolute_without_slash(arguments.value("to").value_or(installed));
  const bool is_dry_run = arguments.has("dry-run");
  const InstallResult result = fs::is_directory(source)
                                   ? install_folder(source, target, installed, is_dry_run)
                                   : install_file(source, target, installed, is_dry_run);
  write_output(arguments.has("json") ? to_json(result)
                                     : to_text(result.check, wants_colour(STDOUT_FILENO)) +
                                           printable(outcome_text(result, is_dry_run)) + "\n");
  if (result.check.sound() && target != installed && target.parent_path() != installed) {
    print_message(
        "note",
        fmt::format("the plugin on this host reads {}; policy= in plugstack.conf names another",
                    installed.string()));
  }
  return result.check.sound() ? ExitStatus::success : ExitStatus::failure;
}

}  // namespace spolicy
