// A user's accounts, QOS and partitions, as Slurm picks and checks them. These throw as Cluster
// does.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spank/cluster/fit/obstacle.hpp"

namespace spolicy {

// Null without accounting, and for a user who is not in it.
const UserAccounts* accounts_of_user(const FitContext& context);
Names account_names(const UserAccounts& user);
// The user's association for this partition, or else the one that has no partition.
const Association* association_of(const FitContext& context, const Component& component,
                                  std::string_view partition);

// The association and QOS of a job in one partition. Each pointer is null if there is none.
struct Placement {
  const Partition& partition;
  const Association* association = nullptr;
  const Qos* qos = nullptr;
};

// `qos` is one of the names in --qos. Adds what keeps the user out of the account or the QOS.
Placement place_job(const FitContext& context, const Component& component,
                    const Partition& partition, const std::optional<std::string>& qos,
                    std::vector<Obstacle>& found);

// Whether only a parent account could admit the job's, and PrivateData hides the parents.
bool may_exclude_account(const FitContext& context, const Component& component,
                         const Partition& partition);
// What keeps the user, the account or the QOS out of the partition.
std::optional<Obstacle> partition_access_obstacle(const FitContext& context,
                                                  const Component& component,
                                                  const Placement& placement);
// The partitions that the user may use under the job's account, with some QOS of theirs.
Names partitions_of_user(const FitContext& context, const Component& component);

// One fix for each of the names, the one most like the job's first.
std::vector<Fix> fixes_by_name(const std::string& option, std::string_view asked,
                               const Names& names);

}  // namespace spolicy
