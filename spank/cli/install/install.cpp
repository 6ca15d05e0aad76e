#include "spank/cli/install/install.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "spank/cli/check/check.hpp"
#include "spank/cli/common/atomic_replace.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/host/system/built_for.hpp"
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

fs::path absolute_without_slash(const fs::path& path) {
  const fs::path whole = fs::absolute(path);
  return whole.has_filename() ? whole : whole.parent_path();
}

std::string text_of_policy(const fs::path& path) {
  FileText text = read_regular_file(path);
  if (const auto* failure = std::get_if<Failure>(&text)) {
    throw CannotRun(fmt::format("cannot read {}: {}", path.string(), failure->reason));
  }
  return std::get<std::string>(std::move(text));
}

// The policy is checked under its installed path, but messages must name the file to be edited.
void point_to_source(CheckResult& result, const std::string& checked, const std::string& source) {
  for (auto* list : {&result.errors, &result.test_failures, &result.warnings}) {
    for (auto& diagnostic : *list) {
      auto& file = diagnostic.where.file;
      if (!file || !file->path.starts_with(checked)) continue;
      file = std::make_shared<PolicyFile>(
          PolicyFile{source + file->path.substr(checked.size()), file->text});
    }
  }
}

// Parses `file`, together with the other files of `folder` if it is being added to a policy folder.
Policy policy_with(const PolicyFile& file, const std::optional<fs::path>& folder) {
  std::vector<PolicyFile> files{file};
  const auto listed = folder ? policy_paths(*folder) : Failure{};
  if (const auto* paths = std::get_if<std::vector<std::string>>(&listed)) {
    for (const auto& path : *paths) {
      if (path != file.path) files.push_back({path, text_of_policy(path)});
    }
  }
  std::ranges::sort(files, {}, &PolicyFile::path);
  return parse_policy(std::move(files), built_for, read_regular_file, WithTests::yes);
}

void warn_of_uncopied_files(const Policy& policy, const fs::path& source, InstallResult& result) {
  for (const auto& file : policy.referenced_files) {
    const fs::path place = file->path();
    const fs::path beside =
        source.parent_path() / place.lexically_relative(fs::path(result.target).parent_path());
    const auto text = file_text(beside);
    if (!text || text == file_text(place)) continue;
    result.check.warnings.push_back(
        {.where = file->named_at(),
         .message =
             fmt::format("the installed policy reads {}, not {}", place.string(), beside.string()),
         .hint = "Copy that file into place first, or keep the policy in a folder."});
  }
}

InstallResult install_file(const fs::path& source, fs::path target, const fs::path& installed) {
  if (fs::is_directory(target)) target /= source.filename();
  std::optional<fs::path> folder;
  if (std::error_code absent; fs::equivalent(target.parent_path(), installed, absent)) {
    folder = target.parent_path();
    if (target.extension() != ".toml") {
      throw CannotRun(
          fmt::format("only *.toml files count in {}; name one with --to", folder->string()));
    }
  }
  // If the target is a symbolic link, the file that it points to is replaced.
  AtomicReplacement replacement(fs::weakly_canonical(target));
  const PolicyFile file{target, text_of_policy(source)};
  const Policy policy = policy_with(file, folder);
  InstallResult result{.check = check_policy(policy, source), .target = target};
  // Load the staged copy too, since only load_policy applies the limit on a policy's size.
  const Policy staged = load_policy(replacement.stage_text(file.text));
  if (result.check.sound() && !staged.complete) {
    result.check.errors.push_back({.message = staged.errors.front().message});
  }
  warn_of_uncopied_files(policy, source, result);
  point_to_source(result.check, target, source);
  result.changed = result.check.sound() && file_text(target) != file.text;
  if (result.changed) result.previous = replacement.commit();
  return result;
}

// A mistake in --to must not move a folder such as /etc/slurm aside.
bool holds_only_a_policy(const fs::path& folder, const fs::path& installed) {
  if (is_present(folder / "slurm.conf")) return false;
  return folder == installed || fs::is_empty(folder) || !load_policy(folder).rules.empty();
}

InstallResult install_folder(const fs::path& source, const fs::path& target,
                             const fs::path& installed) {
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
  AtomicReplacement replacement(real_target);
  const fs::path staged = replacement.stage_folder(source);
  InstallResult result{.check = check_policy(load_policy(staged, WithTests::yes), source),
                       .target = target};
  point_to_source(result.check, staged, source);
  result.changed = result.check.sound();
  if (result.changed) result.previous = replacement.commit();
  return result;
}

std::string outcome_text(const InstallResult& result) {
  if (!result.check.sound()) return "Nothing was installed.";
  if (!result.changed) return result.target + " is the same already.";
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
  const InstallResult result = fs::is_directory(source) ? install_folder(source, target, installed)
                                                        : install_file(source, target, installed);
  write_output(arguments.has("json") ? to_json(result)
                                     : to_text(result.check, wants_colour(STDOUT_FILENO)) +
                                           printable(outcome_text(result)) + "\n");
  if (result.check.sound() && target != installed && target.parent_path() != installed) {
    print_message(
        "note",
        fmt::format("the plugin on this host reads {}; policy= in plugstack.conf names another",
                    installed.string()));
  }
  return result.check.sound() ? ExitStatus::success : ExitStatus::failure;
}

}  // namespace spolicy
