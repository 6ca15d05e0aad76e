// What a policy names or asks for that a cluster does not have.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "spank/cluster/model/cluster.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// A name that a rule spells out.
struct NameInPolicy {
  NameKind kind;
  std::string name;
  Location where;
  std::string rule;
};
std::vector<NameInPolicy> names_in_policy(const Policy& policy);

// It leaves out what the cluster's records do not show, and groups. Throws LookUpFailed.
std::vector<Diagnostic> cluster_warnings(const Policy& policy,
                                         const std::function<Cluster&()>& cluster);

}  // namespace spolicy
