#include "spank/cluster/fit/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/obstacles.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/cluster/request/request.hpp"

namespace spolicy {
namespace {

constexpr std::array shared_scopes{&JobLimits::per_user, &JobLimits::per_account,
                                   &JobLimits::per_group};

bool counts_jobs(std::string_view key) {
  return key == limit_on::running_jobs || key == limit_on::submitted_jobs;
}

Count jobs_in(const Component& component) {
  return array_size(component.text("array").value_or("")).value_or(1);
}

// The name of the element in a list such as --gres.
std::string element_of(const std::string& resource) {
  return resource.substr(0, resource.find(':')).substr(resource.find('/') + 1);
}

template <class Key>
const Tres* use_by(const std::map<Key, Tres>& uses, const Key& key) {
  static const Tres nothing;
  const auto found = uses.find(key);
  return found != uses.end() ? &found->second : &nothing;
}

// Options that would give the job `least` of the resource.
std::vector<Fix> fixes_to_reach(const std::string& resource, Count least, const Demand& demand) {
  const auto share = [least](Count parts) { return std::to_string(largest_share(least, parts)); };
  const std::string each = share(demand.least_nodes);
  if (resource == "node") {
    const OptionChange nodes = change_to("nodes", share(1));
    return {{nodes}, {nodes, change_to("ntasks", share(1))}};
  }
  if (resource == "cpu") return {{change_to("cpus-per-task", share(demand.tasks))}};
  if (resource == "mem")
    return {{change_to("mem", to_text(Mebibytes::of(largest_share(least, demand.least_nodes))))}};
  if (!resource.starts_with("gres/")) return {};
  const auto asked = std::ranges::find(demand.gres, element_of(resource), &GresDemand::name);
  std::string name = resource.substr(resource.find('/') + 1);
  if (asked == demand.gres.end() && name == "gpu") return {{change_to("gpus-per-node", each)}};
  if (asked != demand.gres.end() && asked->asked.type && !has_part(name, ":"))
    name += ":" + *asked->asked.type;
  if (asked == demand.gres.end() || asked->asked.per_job == 0)
    return {{change_to("gres", name + ":" + each)}};
  return {{change_to("gpus", (name + ":" + share(1)).substr(asked->name.size() + 1))}};
}

}  // namespace

AccountingLimits::AccountingLimits(const FitContext& context, const Placement& placement)
    : context_(context), placement_(placement) {
  if (!context.cluster.settings().enforces_limits) return;
  const auto& own = placement.partition.own_qos;
  const Qos* of_job = placement.qos;
  std::array order{own ? context.cluster.qos(*own) : nullptr, of_job};
  if (of_job != nullptr && of_job->overrides_partition_qos) std::swap(order[0], order[1]);
  for (const Qos* qos : order) {
    if (qos != nullptr) add_qos(*qos, qos == of_job);
  }
  scales_time_ = of_job != nullptr && of_job->scales_time;
  const Association* association = placement.association;
  if (association == nullptr) return;
  const auto add = [&](const auto& record) {
    const char* whose = record.account == association->account ? "your" : "the";
    const Tres* used = record.in_use ? &*record.in_use : nullptr;
    owners_.push_back({&record.limits, fmt::format("{} account {}", whose, record.account),
                       "account", used, used, used});
  };
  add(*association);
  for (const AccountLimits& above : association->limits_above) add(above);
}

void AccountingLimits::add_qos(const Qos& qos, bool is_of_job) {
  Owner& owner = owners_.emplace_back(
      is_of_job
          ? Owner{&qos.limits, "the QOS " + qos.name, "qos"}
          : Owner{&qos.limits, fmt::format("the {} partition's QOS", placement_.partition.name),
                  "partition"});
  scales_limits_ = scales_limits_ || qos.scales_limits;
  fits_time_to_limits_ = fits_time_to_limits_ || qos.denies_on_limit;
  const Association* association = placement_.association;
  if (!qos.in_use || association == nullptr) return;
  if (association->uid) owner.by_user = use_by(qos.in_use->by_uid, *association->uid);
  owner.by_account = use_by(qos.in_use->by_account, lower_case(association->account));
  owner.in_all = &qos.in_use->in_all;
}

std::optional<Count> AccountingLimits::Limit::in_use(std::string_view of_key) const {
  const Tres* used = scope == &JobLimits::per_user      ? owner->by_user
                     : scope == &JobLimits::per_account ? owner->by_account
                     : scope == &JobLimits::per_group   ? owner->in_all
                                                        : nullptr;
  if (used == nullptr) return std::nullopt;
  const auto found = used->find(of_key);
  return found != used->end() ? found->second : 0;
}

std::string AccountingLimits::Limit::text() const {
  const std::string_view whose = scope == &JobLimits::per_job       ? "for each job"
                                 : scope == &JobLimits::per_node    ? "on each node"
                                 : scope == &JobLimits::per_user    ? "for each user"
                                 : scope == &JobLimits::per_account ? "for each account"
                                                                    : "in all";
  return fmt::format("{} allows {} {}", owner->name, tres_text(key, amount), whose);
}

Obstacle AccountingLimits::Limit::too_many(Count jobs) const {
  return {Check::accounting_limit, std::string(key),
          text() + (jobs > 1 ? fmt::format(", and this submission has {}", jobs) : ""),
          jobs > 1 ? "array qos" : "qos"};
}

Obstacle AccountingLimits::Limit::full(Count used, Count needed) const {
  const std::string_view who = scope == &JobLimits::per_user      ? "you have"
                               : scope == &JobLimits::per_account ? "your account has"
                                                                  : "it has";
  return {.check = Check::accounting_limit,
          .subject = std::string(key),
          .message = counts_jobs(key)
                         ? fmt::format("{}, and {} {}", text(), who, used)
                         : fmt::format("{}; {} {} in use, and the job needs {}", text(), who,
                                       tres_text(key, used), tres_text(key, needed)),
          .is_doubtful = true,
          .waiting_helps = true,
          .shared_option = scope == &JobLimits::per_user ? owner->option : ""};
}

std::vector<AccountingLimits::Limit> AccountingLimits::find(LimitScope scope,
                                                            std::string_view key) const {
  std::vector<Limit> all;
  for (const Owner& owner : owners_) {
    const auto found = (owner.limits->*scope).find(key);
    if (found == (owner.limits->*scope).end()) continue;
    if (!owner.is_qos() && scales_limits_ && !counts_jobs(key)) break;
    // A QOS's limit on an account's jobs also takes the place of an association's on a user's.
    if (!owner.is_qos() && scope == &JobLimits::per_user &&
        !find(&JobLimits::per_account, key).empty()) {
      break;
    }
    all.push_back({&owner, scope, found->first, found->second});
    if (owner.is_qos()) break;
  }
  return all;
}

std::optional<Count> AccountingLimits::most_nodes() const {
  std::optional<Count> most;
  for (const auto scope : {&JobLimits::per_job, &JobLimits::per_user, &JobLimits::per_group}) {
    for (const Limit& limit : find(scope, "node"))
      most = std::min(limit.amount, most.value_or(limit.amount));
  }
  return most;
}

const AccountingLimits::Owner* AccountingLimits::owner_of_max_time() const {
  const auto owner =
      std::ranges::find_if(owners_, [](auto& each) { return each.limits->max_time.has_value(); });
  return owner != owners_.end() && !scales_time_ ? &*owner : nullptr;
}

std::optional<Minutes> AccountingLimits::max_time() const {
  const Owner* owner = owner_of_max_time();
  return owner != nullptr ? owner->limits->max_time : std::nullopt;
}

void AccountingLimits::check_job_counts(const Component& component,
                                        std::vector<Obstacle>& found) const {
  for (const LimitScope scope : shared_scopes) {
    for (const Limit& limit : find(scope, limit_on::submitted_jobs)) {
      const Count jobs = jobs_in(component);
      if (!context_.is_queued && jobs > limit.amount) found.push_back(limit.too_many(jobs));
    }
    for (const Limit& limit : find(scope, limit_on::running_jobs)) {
      if (limit.amount == 0) {
        found.push_back(limit.too_many(1));
      } else if (const auto used = limit.in_use(limit.key);
                 context_.is_queued && used >= limit.amount) {
        found.push_back(limit.full(used.value(), 1));
      }
    }
  }
}

void AccountingLimits::check_queue(QueueLimit kind, Count jobs,
                                   std::vector<Obstacle>& found) const {
  for (const Limit& limit : find(kind.scope, limit_on::submitted_jobs)) {
    const auto used = limit.in_use(limit.key);
    if (limit.owner->is_qos() != kind.is_of_qos || (used && *used + jobs <= limit.amount)) continue;
    if (jobs > limit.amount) {
      found.push_back(limit.too_many(jobs));
      continue;
    }
    Obstacle& full = found.emplace_back(limit.full(used.value_or(0), jobs));
    if (!used) full.message = limit.text();
    if (jobs > 1) full.message += fmt::format(", which leaves no room for {} more", jobs);
  }
}

void AccountingLimits::check_amount(const Usage& usage, const Demand& demand,
                                    std::vector<Obstacle>& found) const {
  for (const LimitScope scope : {&JobLimits::per_job, &JobLimits::per_node, shared_scopes[0],
                                 shared_scopes[1], shared_scopes[2]}) {
    const bool is_per_node = scope == &JobLimits::per_node;
    const Count needed = is_per_node ? usage.per_node : usage.in_job;
    for (const Limit& limit : find(scope, usage.resource)) {
      if (needed <= limit.amount) {
        const auto used = context_.is_queued && needed > 0 ? limit.in_use(limit.key) : std::nullopt;
        if (used > limit.amount - needed) found.push_back(limit.full(used.value(), needed));
        continue;
      }
      Obstacle& over = found.emplace_back(Obstacle{
          Check::accounting_limit, element_of(usage.resource),
          fmt::format("{}, and the job needs {}", limit.text(), tres_text(limit.key, needed)),
          usage.options + " qos"});
      over.is_doubtful = usage.is_doubtful;
      if (usage.resource == "mem" && (!demand.memory || demand.memory->is_default)) {
        const Count each = limit.amount / (is_per_node ? 1 : demand.least_nodes);
        over.suggestions = {{change_to("mem", to_text(Mebibytes::of(std::max<Count>(each, 1))))}};
      }
    }
  }
}

// The limits on a resource times the job's time. Those on the time alone come with the nodes.
void AccountingLimits::check_minutes(const Usage& usage, const Demand& demand, bool has_sure_time,
                                     std::vector<Obstacle>& found) const {
  if (usage.in_job == 0 || scales_time_) return;
  const std::string running = std::string(limit_on::running_minutes) + usage.resource;
  std::vector<Limit> limits = find(&JobLimits::minutes_per_job, usage.resource);
  const auto add = [&](LimitScope scope, std::string_view key) {
    for (const Limit& limit : find(scope, key)) limits.push_back(limit);
  };
  add(&JobLimits::per_group, std::string(limit_on::minutes) + usage.resource);
  for (const LimitScope scope : shared_scopes) add(scope, running);
  if (usage.resource == "node") add(&JobLimits::per_group, limit_on::wall_minutes);

  for (const Limit& limit : limits) {
    const bool is_per_job = limit.scope == &JobLimits::minutes_per_job;
    const bool is_wall = limit.key == limit_on::wall_minutes;
    // Without "safe", a job starts as long as any of a budget is left.
    const bool needs_all =
        is_per_job || limit.key == running || context_.cluster.settings().enforces_safe_limits;
    const Count rate = is_wall ? 1 : usage.in_job;
    const bool is_endless = !demand.time || demand.time->unlimited;
    const Count needed = is_endless ? std::numeric_limits<Count>::max()
                                    : saturating_product(rate, demand.time->count);
    if (needed > limit.amount) {
      const Minutes longest = Minutes::of(limit.amount / rate);
      const std::string holder =
          is_per_job ? fmt::format("for {}, {}", tres_text(usage.resource, rate), limit.owner->name)
          : is_wall
              ? "for all jobs together, " + limit.owner->name
              : fmt::format("{}, so for {} it", limit.text(), tres_text(usage.resource, rate));
      Obstacle& over =
          found.emplace_back(time_obstacle(Check::accounting_limit, demand, holder, longest));
      over.subject = "minutes";
      if (!is_wall) over.options += " " + usage.options;
      if (longest.count == 0) over.suggestions.clear();
      // A large budget would last for years.
      constexpr Count day = Count{24} * 60;
      if (is_endless && longest.count > day)
        over.suggestions = {{change_to("time", to_text(Minutes::of(day)))}};
      over.is_doubtful = (usage.is_doubtful && !is_wall) || !needs_all || !has_sure_time;
      if (!over.is_doubtful) continue;
    }
    auto used = context_.is_queued ? limit.in_use(limit.key) : std::nullopt;
    // What running jobs may yet use counts against a budget too.
    if (used && needs_all && !is_wall && limit.key != running)
      *used += limit.in_use(running).value_or(0);
    if (used &&
        (*used >= limit.amount || (needs_all && !is_endless && needed > limit.amount - *used)))
      found.push_back(limit.full(*used, is_endless ? 1 : needed));
  }
}

// The scheduler may give the job more than it asks for, but DenyOnLimit goes by what it asks for.
void AccountingLimits::check_least(const Limit& least, const Usage& usage, const Demand& demand,
                                   const NodeGroups& nodes, std::vector<Obstacle>& found) const {
  if (usage.in_job >= least.amount) return;
  const auto most = most_given(usage.resource, demand, placement_.partition, nodes);
  Obstacle& under = found.emplace_back(Obstacle{
      Check::accounting_limit, "least",
      fmt::format("{} is for jobs with at least {}, and the job asks for {}", least.owner->name,
                  tres_text(least.key, least.amount),
                  usage.in_job == 0 ? "none" : tres_text(least.key, usage.in_job)),
      usage.options + " qos partition", fixes_to_reach(usage.resource, least.amount, demand),
      !most || most >= least.amount});
  if (placement_.association == nullptr) return;
  for (Fix& other : fixes_by_name("qos", "", placement_.association->qos))
    under.suggestions.push_back(std::move(other));
}

void AccountingLimits::check(const Component& component, const Demand& demand,
                             const NodeGroups& nodes, const Tres& licenses,
                             std::vector<Obstacle>& found) const {
  if (owners_.empty()) return;
  const Partition& partition = placement_.partition;
  check_job_counts(component, found);
  if (const auto longest = max_time(); longest && demand.time > longest) {
    found.push_back(
        time_obstacle(Check::accounting_limit, demand, owner_of_max_time()->name, *longest));
  }
  std::vector<Usage> usages =
      usages_of(demand, partition, nodes, licenses, context_.submission.release);
  if (auto billing =
          billing_of(usages, partition, context_.cluster.settings().bills_largest_resource)) {
    billing->per_node = billing->in_job / demand.most_nodes;
    usages.push_back(*std::move(billing));
  }
  // Slurm may pick a time that fits, for a job that has none.
  const bool has_sure_time = demand.asked.time || partition.default_time ||
                             (!fits_time_to_limits_ && component.find("deadline") == nullptr &&
                              find(&JobLimits::per_group, limit_on::wall_minutes).empty());
  for (const Usage& usage : usages) {
    check_amount(usage, demand, found);
    check_minutes(usage, demand, has_sure_time, found);
  }
  for (const Owner& owner : owners_) {
    for (const auto& [resource, amount] : owner.limits->least_per_job) {
      const Limit least = find(&JobLimits::least_per_job, resource).front();
      const auto usage = std::ranges::find(usages, resource, &Usage::resource);
      if (least.owner != &owner || (usage == usages.end() && resource == "billing")) continue;
      check_least(least, usage != usages.end() ? *usage : Usage{resource}, demand, nodes, found);
    }
  }
}

std::optional<Obstacle> why_queue_is_full(const FitContext& context, const Component& component,
                                          QueueLimit kind) {
  Cluster& cluster = context.cluster;
  const UserAccounts* user = accounts_of_user(context);
  if (user == nullptr) return std::nullopt;
  std::vector<Obstacle> found;
  // Each component of a heterogeneous job counts as a job.
  const auto is_alike = [&component](const Component& other) {
    return other.text("qos") == component.text("qos") &&
           other.text("account") == component.text("account");
  };
  const Count jobs =
      std::max(jobs_in(component), std::ranges::count_if(context.submission.components, is_alike));
  const auto check = [&](const Placement& placement) {
    AccountingLimits(context, placement).check_queue(kind, jobs, found);
  };
  const auto is_general = [](const Association& each) { return !each.partition; };
  if (std::ranges::all_of(user->associations, is_general)) {
    // If only one QOS of the cluster is full, it does not matter which the partition has.
    const Association* association = association_of(context, component, "");
    if (!kind.is_of_qos) check({{}, association});
    for (const std::string& name : kind.is_of_qos ? cluster.qos_names() : Names{}) {
      const Qos* qos = cluster.qos(name);
      if (qos == nullptr || !qos->in_use) break;
      check({{}, association, qos});
    }
  }
  // A job may have ended since the refusal, which could leave only a QOS that is not the job's.
  if (kind.is_of_qos && (found.size() != 1 || !found.front().waiting_helps)) found.clear();
  for (const std::string& name : found.empty() ? partitions_of(context, component) : Names{}) {
    const Partition* partition = cluster.partition(name);
    if (partition == nullptr) continue;
    std::vector<Obstacle> ignored;
    check(place_job(context, component, *partition,
                    std::optional<std::string>(component.text("qos")), ignored));
  }
  if (found.empty()) return std::nullopt;
  const auto never = std::ranges::find(found, false, &Obstacle::waiting_helps);
  if (never != found.end()) return *never;
  // A snapshot does not tell which of several limits is reached.
  Names limits;
  for (const Obstacle& each : found) limits.push_back(each.message);
  sort_unique(limits);
  found.front().message = join(limits, ", and ");
  return found.front();
}

}  // namespace spolicy
