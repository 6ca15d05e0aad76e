#include "spank/cli/check/destination.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>

#include "spank/cli/common/installation.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/host/system/policy_files.hpp"

namespace spolicy {
namespace {

namespace fs = std::filesystem;

// Parses `file`, together with the other files of `folder` if it is being added to a policy folder.
Policy policy_with(const PolicyFile& file, const std::optional<fs::path>& folder) {
  std::vector<PolicyFile> files{file};
  const auto listed = folder ? policy_paths(*folder) : Failure{};
  if (const auto* paths = std::get_if<std::vector<std::string>>(&listed)) {
    for (const auto& path : *paths) {
      if (path != file.path) files.push_back({path, required_text(path)});
    }
  }
  std::ranges::sort(files, {}, &PolicyFile::path);
  return parse_policy(std::move(files), built_for, read_regular_file, WithTests::yes);
}

void warn_of_uncopied_files(const Policy& policy, const fs::path& source, const fs::path& target,
                            CheckResult& result) {
  for (const auto& file : policy.referenced_files) {
    const fs::path place = file->path();
    const fs::path beside = source.parent_path() / place.lexically_relative(target.parent_path());
    const auto text = file_text(beside);
    if (!text || text == file_text(place)) continue;
    result.warnings.push_back(
        {.where = file->named_at(),
         .message =
             fmt::format("the installed policy reads {}, not {}", place.string(), beside.string()),
         .hint = "Copy that file into place first, or keep the policy in a folder."});
  }
}

}  // namespace

fs::path absolute_without_slash(const fs::path& path) {
  const fs::path whole = fs::absolute(path);
  return whole.has_filename() ? whole : whole.parent_path();
}

void point_to_source(CheckResult& result, const std::string& checked, const std::string& source) {
  // Each file is copied once, however many diagnostics it has.
  std::map<std::string, std::shared_ptr<const PolicyFile>> renamed;
  for (auto* list : {&result.errors, &result.test_failures, &result.warnings}) {
    for (auto& diagnostic : *list) {
      auto& file = diagnostic.where.file;
      if (!file || !file->path.starts_with(checked)) continue;
      const std::string path = source + file->path.substr(checked.size());
      auto& copy = renamed[path];
      if (!copy) copy = std::make_shared<PolicyFile>(PolicyFile{path, file->text});
      file = copy;
    }
  }
}

PolicyAtDestination::PolicyAtDestination(fs::path source, fs::path target,
                                         const fs::path& installed)
    : source_(std::move(source)) {
  if (fs::is_directory(target)) target /= source_.filename();
  std::optional<fs::path> folder;
  if (std::error_code absent; fs::equivalent(target.parent_path(), installed, absent)) {
    folder = target.parent_path();
    if (target.extension() != ".toml") {
      throw CannotRun(
          fmt::format("only *.toml files count in {}; name one with --to", folder->string()));
    }
  }
  file = {target, required_text(source_)};
  policy = policy_with(file, folder);
}

void PolicyAtDestination::finish(CheckResult& result) const {
  if (file.text.size() > largest_policy) result.errors.push_back(load_policy(source_).errors.at(0));
  warn_of_uncopied_files(policy, source_, file.path, result);
  point_to_source(result, file.path, source_);
}

}  // namespace spolicy
