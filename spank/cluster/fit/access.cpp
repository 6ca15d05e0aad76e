#include "spank/cluster/fit/access.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/model/release_differences.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/wording.hpp"

namespace spolicy {
namespace {

bool lists_name(const Names& names, std::string_view name) {
  return std::ranges::any_of(
      names, [name](const std::string& each) { return equal_ignoring_case(each, name); });
}

// "yours is a", "yours are a and b".
std::string yours(const Names& names) {
  if (names.empty()) return "you have none";
  return (names.size() == 1 ? "yours is " : "yours are ") + names_listed(names);
}

// The job's own account, or else the user's default.
std::optional<std::string> account_of(const FitContext& context, const Component& component) {
  if (const auto named = component.text("account"); named && !named->empty()) {
    return std::string(*named);
  }
  if (context.submitter.default_account) return context.submitter.default_account;
  const UserAccounts* user = accounts_of_user(context);
  return user != nullptr ? user->default_account : std::nullopt;
}

Obstacle account_obstacle(const FitContext& context, const Component& component,
                          const Partition& partition) {
  const UserAccounts* user = accounts_of_user(context);
  const Names names = user != nullptr ? account_names(*user) : Names{};
  const std::string account = account_of(context, component).value_or("");
  Obstacle obstacle{.check = Check::account, .options = "account"};
  // A pasted hint must not charge the job to a project that the user did not mean.
  const auto meant = names.size() == 1 ? names.front() : clearly_meant(account, names);
  if (meant) obstacle.suggestions = {{change_to("account", meant)}};
  if (names.empty()) {
    obstacle.message = "you have no account on this cluster, so ask its administrators for one";
  } else if (account.empty()) {
    obstacle.message = "you have no default account; " + yours(names);
  } else if (!lists_name(names, account)) {
    obstacle.message =
        fmt::format("you have no account {}; {}", quoted_name(account), yours(names));
  } else {
    Names partitions;
    for (const Association& each : user->associations) {
      if (each.partition && equal_ignoring_case(each.account, account)) {
        partitions.push_back(*each.partition);
      }
    }
    obstacle.message = fmt::format("your account {} is not for the {} partition, only for {}",
                                   account, partition.name, names_listed(partitions));
    obstacle.options += " partition";
  }
  return obstacle;
}

std::optional<std::string> why_qos_is_refused(const FitContext& context, const Component& component,
                                              const Placement& placement, const std::string& name) {
  const Association* association = placement.association;
  if (placement.qos == nullptr) {
    return fmt::format("there is no QOS {}; {}", quoted_name(name),
                       association != nullptr
                           ? yours(association->qos)
                           : "the cluster has " + names_listed(context.cluster.qos_names()));
  }
  if (context.cluster.settings().enforces_qos && association != nullptr &&
      !accounts_of_user(context)->is_operator && !lists_name(association->qos, name)) {
    return fmt::format("the QOS {} is not open to you under the account {}; {}",
                       placement.qos->name, association->account, yours(association->qos));
  }
  if (placement.qos->needs_reservation && !component.text("reservation")) {
    return fmt::format("the QOS {} is only for jobs in a reservation", placement.qos->name);
  }
  return std::nullopt;
}

Obstacle qos_obstacle(const FitContext& context, const Placement& placement,
                      const std::string& name, std::string message) {
  const Association* association = placement.association;
  const Names& usable = association != nullptr ? association->qos : context.cluster.qos_names();
  Obstacle obstacle{Check::qos, {}, std::move(message), "qos", fixes_by_name("qos", name, usable)};
  if (association == nullptr) return obstacle;
  Names others;
  for (const Association& other : accounts_of_user(context)->associations) {
    if (other.account != association->account && lists_name(other.qos, name))
      others.push_back(other.account);
  }
  sort_unique(others);
  if (!others.empty()) obstacle.message += "; you have it under " + names_listed(others);
  return obstacle;
}

bool admits_user(const FitContext& context, const Partition& partition) {
  if (partition.groups.empty() || context.submitter.name() == "root") return true;
  const auto& is_in_any = context.submitter.is_in_any;
  const auto is_member = is_in_any ? is_in_any(partition.groups) : std::nullopt;
  if (!is_member) throw NotKnown();
  return *is_member;
}

std::string who_is_admitted(const AccessList& list) {
  return list.allowed.empty() ? "" : "; it takes " + names_listed(list.allowed);
}

// By the partition's access lists. It is true if that cannot be told.
bool admits_account(const FitContext& context, const Placement& placement) {
  const Association* association = placement.association;
  if (association == nullptr || !context.cluster.settings().enforces_associations) return true;
  const auto& [allowed, denied] = placement.partition.accounts;
  const auto parents = by_release::account_lists_cover_children(context.submission.release)
                           ? association->parent_accounts
                           : Names{};
  const auto covers = [&](const std::string& listed) {
    return equal_ignoring_case(listed, association->account) ||
           (parents && lists_name(*parents, listed));
  };
  if (allowed.empty()) return std::ranges::none_of(denied, covers);
  return !parents || std::ranges::any_of(allowed, covers);
}

bool admits_qos(const Partition& partition, std::string_view qos) {
  const auto& [allowed, denied] = partition.qos;
  return allowed.empty() ? !lists_name(denied, qos) : lists_name(allowed, qos);
}

}  // namespace

std::vector<Fix> fixes_by_name(const std::string& option, std::string_view asked,
                               const Names& names) {
  std::vector<Fix> fixes;
  for (std::string& name : by_likeness(asked, names))
    fixes.push_back({change_to(option, std::move(name))});
  return fixes;
}

const UserAccounts* accounts_of_user(const FitContext& context) {
  if (!context.cluster.settings().has_accounting) return nullptr;
  const auto name = context.submitter.name();
  if (!name) throw NotKnown();
  return context.cluster.user(*name);
}

Names account_names(const UserAccounts& user) {
  Names names;
  for (const Association& association : user.associations) names.push_back(association.account);
  sort_unique(names);
  return names;
}

const Association* association_of(const FitContext& context, const Component& component,
                                  std::string_view partition) {
  const UserAccounts* user = accounts_of_user(context);
  if (user == nullptr) return nullptr;
  const std::string account = account_of(context, component).value_or("");
  const Association* general = nullptr;
  for (const Association& each : user->associations) {
    if (!equal_ignoring_case(each.account, account)) continue;
    if (!each.partition) general = &each;
    if (each.partition && equal_ignoring_case(*each.partition, partition)) return &each;
  }
  return general;
}

Placement place_job(const FitContext& context, const Component& component,
                    const Partition& partition, const std::optional<std::string>& qos,
                    std::vector<Obstacle>& found) {
  Placement placement{partition};
  if (!context.cluster.settings().has_accounting) return placement;
  placement.association = association_of(context, component, partition.name);
  if (placement.association == nullptr) {
    if (context.cluster.settings().enforces_associations) {
      found.push_back(account_obstacle(context, component, partition));
    }
    // Where associations are not enforced, Slurm falls back on another account, or on none.
    if (!qos) throw NotKnown();
  }
  const std::string name = qos ? *qos : placement.association->default_qos;
  placement.qos = context.cluster.qos(name);
  if (auto reason = why_qos_is_refused(context, component, placement, name)) {
    found.push_back(qos_obstacle(context, placement, name, *std::move(reason)));
    found.back().is_doubtful = !context.cluster.settings().enforces_qos;
  }
  return placement;
}

bool may_exclude_account(const FitContext& context, const Component& component,
                         const Partition& partition) {
  const Names& allowed = partition.accounts.allowed;
  if (allowed.empty()) return false;
  const Association* association = association_of(context, component, partition.name);
  return association != nullptr && !association->parent_accounts &&
         !lists_name(allowed, association->account);
}

std::optional<Obstacle> partition_access_obstacle(const FitContext& context,
                                                  const Component& component,
                                                  const Placement& placement) {
  const Partition& partition = placement.partition;
  const auto closed = [&](std::string subject, std::string_view reason, std::vector<Fix> fixes) {
    std::string options = subject + " partition";
    return Obstacle{Check::partition_access, std::move(subject),
                    fmt::format("the {} partition {}", partition.name, reason), std::move(options),
                    std::move(fixes)};
  };
  if (partition.needs_reservation && !component.text("reservation")) {
    return closed("reservation", "is only for jobs in a reservation", {});
  }
  if (partition.is_for_root && context.submitter.name() != "root") {
    Obstacle obstacle = closed("root", "is only for root", {});
    obstacle.is_doubtful = true;  // SlurmUser may use it too.
    return obstacle;
  }
  if (!admits_account(context, placement)) {
    return closed("account",
                  fmt::format("does not take the account {}{}; {}", placement.association->account,
                              who_is_admitted(partition.accounts),
                              yours(account_names(*accounts_of_user(context)))),
                  {});
  }
  if (placement.qos != nullptr && !admits_qos(partition, placement.qos->name)) {
    const Association* association = placement.association;
    return closed("qos",
                  fmt::format("does not take the QOS {}{}", placement.qos->name,
                              who_is_admitted(partition.qos)),
                  fixes_by_name("qos", "",
                                association != nullptr ? association->qos : partition.qos.allowed));
  }
  if (admits_user(context, partition)) return std::nullopt;
  return closed("groups",
                fmt::format("is only for the group{} {}", partition.groups.size() == 1 ? "" : "s",
                            names_listed(partition.groups)),
                {});
}

Names partitions_of_user(const FitContext& context, const Component& component) {
  Names names;
  for (const std::string& name : context.cluster.partitions().names) {
    const Partition* partition = context.cluster.partition(name);
    if (partition == nullptr || (partition->is_for_root && context.submitter.name() != "root")) {
      continue;
    }
    const Placement placement{*partition, association_of(context, component, name)};
    const bool has_qos = placement.association == nullptr
                             ? !context.cluster.settings().enforces_associations
                             : !context.cluster.settings().enforces_qos ||
                                   std::ranges::any_of(placement.association->qos, [&](auto& qos) {
                                     return admits_qos(*partition, qos);
                                   });
    if (has_qos && admits_account(context, placement) && admits_user(context, *partition)) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace spolicy
