#include "spank/controller/live_policy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "spank/host/system/policy_files.hpp"
#include "spank/policy/lua/sandbox.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

constexpr std::size_t most_errors_logged = 10;

Policy load_and_watch(const std::string& path, WatchedFiles& files) {
  const auto reader = [&files](FileKind kind) {
    return [&files, kind](const std::string& each) { return files.text(each, kind); };
  };
  Policy policy = load_policy(path, files.policy_paths(path), reader(FileKind::settings),
                              reader(FileKind::list));
  for (const auto& file : policy.referenced_files) files.text(file->path(), FileKind::list);
  files.forget_unused();
  return policy;
}

// Reads all of a list or a table's file, so that no later request pays for it. False if it has an
// error other than bad rows.
bool prepare_file(const Policy& policy, const ReferencedFile& file, PolicyCache& cache) try {
  if (file.use() == FileUse::list) cache.list(file).build_index();
  for (const auto& table : policy.tables) {
    if (table->file.get() == &file) cache.all_rows(*table);
  }
  return true;
} catch (const RuleFault&) {
  return false;
}

// For a large site, its Lua takes as long to load as its other files do, so they load side by side.
// deferred_errors() reports what goes wrong.
PolicyCache prepared_cache(const Policy& policy) {
  // With both, the work is done later by this thread if no other can be started.
  const auto launch = policy.settings.lua.empty() ? std::launch::deferred
                                                  : std::launch::async | std::launch::deferred;
  PolicyCache cache;
  // Only this thread may ask WatchedFiles for a file.
  for (const auto& file : policy.settings.lua) cache.content(*file);
  auto lua_loaded = std::async(launch, [&] { LuaSandbox(policy).verify_site_file(cache); });
  PolicyCache others;
  for (const auto& file : policy.referenced_files) prepare_file(policy, *file, others);
  lua_loaded.get();
  cache.replace_files(std::move(others));
  return cache;
}

// A fault is known by its place and its rule. Its message may quote the job, and so differ each
// time.
std::string identity_of(const Diagnostic& fault) {
  return fmt::format("{}:{}:{}:{}", fault.where.file ? fault.where.file->path : "",
                     fault.where.line, fault.where.column, fault.rule);
}

LogLines errors_as_lines(const std::vector<Diagnostic>& errors, std::string_view consequence) {
  LogLines lines;
  for (const Diagnostic& error : errors) {
    if (lines.size() < most_errors_logged) lines.push_back(printable(to_text(error)));
  }
  lines.emplace_back(consequence);
  return lines;
}

LogLines waivers_as_lines(const ControllerVisibility& visibility) {
  LogLines lines;
  for (const Rule& rule : visibility.policy().rules) {
    if (!visibility.waives_checks(rule)) continue;
    lines.push_back(printable(fmt::format(
        "the exemption {} is client-only, so its checks are waived for every job that it might "
        "exempt: {}",
        rule.name, visibility.why_client_only(rule).value_or(""))));
  }
  return lines;
}

}  // namespace

PreparedPolicy::PreparedPolicy(Policy read)
    : policy(std::move(read)), cache(prepared_cache(policy)), visibility(policy) {}

PreparedPolicy& LivePolicy::current(const std::string& path, LogLines& log) {
  if (!loaded_ || path != path_) {
    path_ = path;
    good_ = false;
    last_complaints_.clear();
    faulted_.clear();
    reload(log);
  } else if (const List changed = files_.refresh(log); !changed.empty()) {
    faulted_.clear();
    if (!replace_lists(changed)) reload(log);
  } else {
    return *loaded_;
  }
  log_bad_rows(log);
  return *loaded_;
}

void LivePolicy::log_bad_rows(LogLines& log) {
  LogLines lines;
  for (const auto& table : loaded_->policy.tables) {
    if (!table->file || !prepare_file(loaded_->policy, *table->file, loaded_->cache)) continue;
    const std::vector<Diagnostic>& bad_rows = loaded_->cache.all_rows(*table).bad_rows;
    if (bad_rows.empty()) continue;
    const LogLines own = errors_as_lines(
        bad_rows, fmt::format("the other rows of the table {} are in force", table->name));
    lines.insert(lines.end(), own.begin(), own.end());
  }
  if (lines != last_bad_rows_) log.insert(log.end(), lines.begin(), lines.end());
  last_bad_rows_ = std::move(lines);
}

bool LivePolicy::replace_lists(const List& paths) {
  const Policy& policy = loaded_->policy;
  if (!up_to_date_) return false;
  PolicyCache newer;
  std::set<std::string_view> replaced;
  for (const auto& file : policy.referenced_files) {
    if (std::ranges::find(paths, file->path()) == paths.end()) continue;
    if (file->use() == FileUse::lua || !prepare_file(policy, *file, newer)) return false;
    replaced.insert(file->path());
  }
  if (replaced.size() != paths.size()) return false;
  loaded_->cache.replace_files(std::move(newer));
  return true;
}

void LivePolicy::reload(LogLines& log) {
  auto prepared = std::make_unique<PreparedPolicy>(load_and_watch(path_, files_));
  const Policy& policy = prepared->policy;
  std::vector<Diagnostic> errors = deferred_errors(policy, prepared->cache, WithBadRows::no);
  errors.insert(errors.begin(), policy.errors.begin(), policy.errors.end());

  LogLines complaints = waivers_as_lines(prepared->visibility);
  if (!errors.empty()) {
    complaints = errors_as_lines(errors, good_ ? "the last good policy stays in force"
                                               : "the sound rules apply, and on_error decides");
  }
  up_to_date_ = errors.empty();
  if (errors.empty() || !good_) {
    good_ = errors.empty();
    loaded_ = std::move(prepared);
    for (const Diagnostic& error : errors) faulted_.insert(identity_of(error));
  }
  if (complaints != last_complaints_) log.insert(log.end(), complaints.begin(), complaints.end());
  last_complaints_ = std::move(complaints);
}

void LivePolicy::log_new(const std::vector<Diagnostic>& faults, LogLines& log) {
  constexpr std::size_t longest_line = 1024;
  for (const Diagnostic& fault : faults) {
    if (!faulted_.insert(identity_of(fault)).second) continue;
    log.push_back(shortened(printable(to_text(fault)), longest_line));
  }
}

}  // namespace spolicy
