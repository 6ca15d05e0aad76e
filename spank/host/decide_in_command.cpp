#include "spank/host/decide_in_command.hpp"

#include <exception>

#include "spank/host/system/changing_lists.hpp"
#include "spank/policy/evaluate/groups.hpp"
#include "spank/policy/fixes/add_fixes.hpp"

namespace spolicy {
namespace {

Decision confirmed_decision(const CommandJob& job, OnError on_error) {
  const auto& [policy, invocation, submission, site, options] = job;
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
    // The verdict must not depend on a hint, such as when the trials run out of memory.
  }
  return decision;
}

}  // namespace spolicy
