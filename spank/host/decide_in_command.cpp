#include "spank/host/decide_in_command.hpp"

#include <algorithm>
#include <chrono>
#include <exception>
#include <thread>

#include "spank/host/system/file_state.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/policy/evaluate/groups.hpp"
#include "spank/policy/facts/policy_cache.hpp"
#include "spank/policy/fixes/add_fixes.hpp"

namespace spolicy {
namespace {

bool may_be_unfinished(const std::optional<FileState>& state) {
  return state &&
         state->written_within(state->size == 0 ? empty_file_settles : changing_file_settles);
}

FileText read_when_finished(const std::string& path,
                            std::chrono::steady_clock::time_point deadline) {
  constexpr std::chrono::milliseconds pause{20};
  while (true) {
    const auto state = state_of_file(path);
    if (!may_be_unfinished(state)) {
      FileText text = read_regular_file(path);
      if (state_of_file(path) == state) return text;
    }
    if (std::chrono::steady_clock::now() >= deadline) return Failure{"it is being rewritten"};
    std::this_thread::sleep_for(pause);
  }
}

// A command has no earlier copy of a list file that is being rewritten in place. So it waits up to
// two seconds for the lists that were read while they were empty or changing, and reads them again.
// One that is still unfinished becomes a fault. Returns whether there was any such list.
bool reread_changing_lists(const Policy& policy, PolicyCache& cache) {
  const auto deadline = std::chrono::steady_clock::now() + 2 * changing_file_settles;
  bool any = false;
  for (const auto& file : policy.referenced_files) {
    const FileContent* content = cache.content_if_read(*file);
    if (content == nullptr || !content->size()) continue;
    const auto state = state_of_file(file->path());
    if (!state || (state->size == content->size() && !may_be_unfinished(state))) continue;
    cache.replace(*file, read_when_finished(file->path(), deadline));
    any = true;
  }
  return any;
}

Decision confirmed_decision(const CommandJob& job, OnError on_error) {
  const auto& [policy, invocation, submission, site, options, fix_time] = job;
  Decision decision = decide(policy, submission, site, options);
  if (!refuses(decision, on_error)) return decision;
  const bool for_groups = is_refused_for_groups(policy, decision);
  if (for_groups) site.recheck_groups();
  const bool for_cluster = site.recheck_cluster();
  const bool for_lists = options.cache != nullptr && reread_changing_lists(policy, *options.cache);
  if (!for_groups && !for_cluster && !for_lists) return decision;
  return decide(policy, submission, site, options);
}

}  // namespace

Decision decide_in_command(const CommandJob& job, OnError on_error) {
  Decision decision = confirmed_decision(job, on_error);
  try {
    add_fixes(decision, job);
  } catch (const std::exception&) {
    // The verdict must not depend on a hint, such as when the search runs out of memory.
  }
  return decision;
}

bool only_warns_by_can_run(const Policy& policy) {
  const auto is_can_run = [](const Fact* fact) {
    return fact->row != nullptr && fact->row->source.question == Question::can_run;
  };
  const auto is_first_fit = [](const Edit& edit) {
    return std::holds_alternative<FirstFit>(edit.value);
  };
  const auto needs_it = [&](const Rule& rule) {
    return !gives_only_warnings(rule) &&
           (std::ranges::any_of(rule.edits, is_first_fit) ||
            std::ranges::any_of(facts_read_with_edits(rule), is_can_run));
  };
  return std::ranges::none_of(policy.rules, needs_it) &&
         std::ranges::none_of(lua_expressions(policy),
                              [](auto* lua) { return lua->indirect.may_be_more; });
}

}  // namespace spolicy
