#include "spank/controller/live_policy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <future>

#include "spank/host/system/policy_files.hpp"
#include "spank/policy/lua/sandbox.hpp"
#include "spank/policy/model/printable.hpp"
#include "spank/policy/tables/lookup.hpp"
#include "spank/policy/tables/table_file.hpp"

namespace spolicy {
namespace {

constexpr std::size_t most_errors_logged = 10;

Policy load_and_watch(const std::string& path, WatchedFiles& files) {
  const auto reader = [&files](FileKind kind) {
    return [&files, kind](const std::string& each) { return files.text(each, kind); };
  };
  Policy policy = load_policy(path, files.policy_paths(path), reader(FileKind::settings),
                              reader(FileKind::list));
  for (const auto& file : policy.referenced_files)
    file->replace(files.text(file->path(), FileKind::list));
  files.forget_unused();
  return policy;
}

// So that no later request pays for it.
void index_lists(const Policy& policy) {
  for (const auto& file : policy.referenced_files) {
    if (file->use() == FileUse::list && file->size_read()) file->build_index();
  }
}

// For a large site, each of these takes long. They share nothing, so they run side by side, and
// slurmctld waits only for the longer. What goes wrong is kept, and deferred_errors() reports it.
std::array<std::future<void>, 2> start_loading_files(const Policy& policy) {
  const auto read_tables = [&policy] {
    for (const auto& table : policy.tables) read_all_rows(*table);
  };
  const auto run_site_lua = [&policy] { LuaSandbox(policy).verify_site_file(); };
  const auto launch = [](bool is_needed) {
    // With both, the work is done later by this thread if no other can be started.
    return is_needed ? std::launch::async | std::launch::deferred : std::launch::deferred;
  };
  return {std::async(launch(!policy.tables.empty()), read_tables),
          std::async(launch(!policy.settings.lua.empty()), run_site_lua)};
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
    : policy(std::move(read)), visibility([this] {
        const auto loading = start_loading_files(policy);
        return ControllerVisibility(policy);
      }()) {}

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
    const std::vector<Diagnostic>& bad_rows = table->contents.bad_rows;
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
  std::vector<const ReferencedFile*> lists;
  std::vector<std::pair<const Table*, TableContents>> tables;
  for (const auto& file : policy.referenced_files) {
    if (std::ranges::find(paths, file->path()) == paths.end()) continue;
    ReferencedFile trial(file->path(), {}, {});
    trial.replace(files_.text(file->path(), FileKind::list));
    if (file->use() == FileUse::lua || !trial.size_read()) return false;
    lists.push_back(file.get());
    for (const auto& table : policy.tables) {
      if (table->file != file) continue;
      if (tables.emplace_back(table.get(), read_table_file(*table, trial.text())).second.error)
        return false;
    }
  }
  if (lists.size() != paths.size()) return false;
  for (const auto* list : lists) list->replace(files_.text(list->path(), FileKind::list));
  for (auto& [table, contents] : tables) keep_contents(*table, std::move(contents));
  index_lists(policy);
  return true;
}

void LivePolicy::reload(LogLines& log) {
  auto prepared = std::make_unique<PreparedPolicy>(load_and_watch(path_, files_));
  const Policy& policy = prepared->policy;
  std::vector<Diagnostic> errors = deferred_errors(policy, WithBadRows::no);
  errors.insert(errors.begin(), policy.errors.begin(), policy.errors.end());

  LogLines complaints = waivers_as_lines(prepared->visibility);
  if (!errors.empty()) {
    complaints = errors_as_lines(errors, good_ ? "the last good policy stays in force"
                                               : "the sound rules apply, and on_error decides");
  }
  up_to_date_ = errors.empty();
  if (errors.empty() || !good_) {
    good_ = errors.empty();
    index_lists(policy);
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
