#include "spank/cli/why/inquiry.hpp"

#include <unistd.h>

#include "parser/values/cursor.hpp"
#include "spank/host/live_site.hpp"
#include "spank/host/slurm/cluster_answers.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/system/users.hpp"
#include "spank/policy/facts/stated_site.hpp"

namespace spolicy {
namespace {

bool caller_is_operator(Cluster& cluster) try {
  const auto caller = find_user(getuid());
  const auto* entry = std::get_if<User>(&caller);
  if (entry == nullptr || !cluster.settings().has_accounting) return false;
  const UserAccounts* user = cluster.user(entry->name);
  return user != nullptr && user->is_operator;
} catch (const NotKnown&) {
  return false;
}

}  // namespace

Inquiry::Inquiry(void* libslurm, Policy site_policy)
    : queue(libslurm),
      records(libslurm, std::nullopt),
      policy(std::move(site_policy)),
      hides_other_jobs(records.is_private(PRIVATE_DATA_JOBS) && !caller_is_operator(cluster)) {
  records.load_node_details();
}

Site Inquiry::site_of(const JobInfo& job) {
  Site site;
  site.emplace<StatedFacts>(
      FactValues{{"host", std::string(Cursor{text_of(job.alloc_node)}.take_field("."))},
                 {"workdir", std::string(text_of(job.work_dir))}});
  site.add_function([this](Question question, std::string_view key) {
    return ask_cluster(cluster, question, key);
  });
  const std::string owner = queue.owner_text(job);
  site.add_sources_of(owners_.try_emplace(owner, live_site({.user = owner})).first->second);
  return site;
}

}  // namespace spolicy
