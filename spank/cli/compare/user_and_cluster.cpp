#include "spank/cli/compare/user_and_cluster.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "parser/model/release_differences.hpp"
#include "parser/values/hostlist.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/named_snapshot.hpp"
#include "spank/cli/common/open_libslurm.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/cluster/fit/can_run.hpp"
#include "spank/host/live_site.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/host/system/users.hpp"
#include "spank/policy/facts/stated_site.hpp"

namespace spolicy {
namespace {

// For a user whom this host does not know.
constexpr Count stand_in_id = 60'000;

std::unique_ptr<AnswerSource> cluster_source_for(const Arguments& arguments, Policy& policy) {
  auto snapshot = use_named_snapshot(arguments, policy);
  if (snapshot && !snapshot->has_partitions()) {
    throw CannotRun(
        "the snapshot leaves out the partitions. Write one with spolicy snapshot --private.");
  }
  if (const auto& own = policy.settings.snapshot_path; !snapshot && own && is_present(*own))
    snapshot = std::make_unique<NamedSnapshot>(*own);
  if (snapshot && snapshot->has_partitions()) return snapshot;
  const auto slurm_conf =
      arguments.has("offline") ? std::nullopt : find_installation().readable_slurm_conf();
  if (!slurm_conf) return nullptr;
  auto live = std::make_unique<ClientCluster>(libslurm_on_demand(slurm_conf));
  const Answer answer = live->ask(Question::default_partition, {});
  if (const auto* failure = std::get_if<Failure>(&answer))
    print_message("warning", failure->reason);
  const bool has_answered =
      std::holds_alternative<Value>(answer) || std::holds_alternative<Absent>(answer);
  return has_answered ? std::move(live) : nullptr;
}

}  // namespace

UserAndCluster::UserAndCluster(const Arguments& arguments, Policy& policy)
    : source_(cluster_source_for(arguments, policy)) {
  FactValues stated = stated_facts(arguments, policy);
  if (const auto& name = policy.settings.default_partition) stated.emplace("partition", *name);
  site_.emplace<StatedFacts>(std::move(stated));
  site_.add_function([this](Question question, std::string_view key) -> Answer {
    if (question == Question::user) return Value(job_.user);
    if (question == Question::workdir) return Value(job_.folder);
    if (!is_for_controller(question)) return ask_of_user(question, key);
    if (source_ && is_in_snapshot(question)) return Unknown{};
    if (question == Question::max_time) return Value(Minutes::everything());
    return question == Question::can_run ? Answer(Value(true)) : Absent{};
  });
  if (source_) {
    site_.add(*source_);
    cluster_ = std::get<FromRecords>(source_->ask(Question::can_run, {})).cluster;
  }
  if (cluster_ != nullptr) partitions_ = cluster_->partitions().names;
  if (const auto name = text_answer(Question::default_partition)) name_partitions({*name});
}

void UserAndCluster::name_partitions(const List& names) {
  for (const std::string& name : names) {
    if (cluster_ == nullptr && std::ranges::count(partitions_, name) == 0)
      partitions_.push_back(name);
  }
}

Answer UserAndCluster::ask_of_user(Question question, std::string_view key) {
  const auto [entry, is_new] = of_users_.try_emplace({job_.user, question, std::string(key)});
  if (!is_new) return entry->second;
  const Answer answer = live_site({.user = job_.user}).ask(question, key);
  const bool is_known = std::holds_alternative<Value>(answer);
  return entry->second = is_known ? answer
                         : question == Question::uid
                             ? Answer(Value(parse_integer(job_.user).value_or(stand_in_id)))
                             : Absent{};
}

bool UserAndCluster::has_accounting() {
  return cluster_ != nullptr && cluster_->settings().has_accounting;
}

const UserAccounts* UserAndCluster::accounts() try {
  return has_accounting() ? cluster_->user(job_.user) : nullptr;
} catch (const NotKnown&) {
  return nullptr;
}

FilterSetup UserAndCluster::setup_for_filter() try {
  if (cluster_ == nullptr) return filter_setup("cluster", {});
  return filter_setup(cluster_->settings().name, cluster_->lua_records());
} catch (const NotKnown&) {
  throw CannotRun(
      "the cluster's partitions are not all known here. Write a new snapshot, as root.");
}

bool UserAndCluster::may_use(const std::string& name, bool is_root) {
  const Partition* partition = cluster_ != nullptr ? cluster_->partition(name) : nullptr;
  if (partition == nullptr || is_root) return true;
  if (partition->is_for_root) return false;
  return partition->groups.empty() || is_in_any(partition->groups);
}

bool UserAndCluster::is_in_any(const Names& groups) {
  const Answer answer = site_.ask(Question::groups, {});
  const auto* value = std::get_if<Value>(&answer);
  const List own = value != nullptr ? std::get<List>(*value) : List{};
  return std::ranges::find_first_of(own, groups) != own.end();
}

Count UserAndCluster::user_id() { return std::stoll(text_answer(Question::uid).value()); }

bool UserAndCluster::could_run(const Submission& submission, const Component& component) try {
  const Submitter submitter{.name = [this] { return job_.user; },
                            .is_in_any = [this](const Names& groups) { return is_in_any(groups); }};
  return cluster_ == nullptr || can_run({*cluster_, submission, submitter}, component);
} catch (const NotKnown&) {
  return true;
}

Names UserAndCluster::hosts_in(const std::string& name) try {
  const Partition* partition = cluster_ != nullptr ? cluster_->partition(name) : nullptr;
  if (partition == nullptr || cluster_->hosts_of(*partition).empty()) return {};
  return std::ranges::max(cluster_->hosts_of(*partition), {}, &Names::size);
} catch (const NotKnown&) {
  return {};
}

GeneratedJob UserAndCluster::with_real_hosts(GeneratedJob job) {
  const auto list = std::ranges::find(job.options, "nodelist", &GivenOption::name);
  if (list == job.options.end() || !list->text.value_or("").starts_with(made_up_hosts)) return job;
  const Component typed{job.options};
  const auto usual = text_answer(Question::default_partition).value_or("");
  const Names hosts = hosts_in(std::string(typed.text("partition").value_or(usual)));
  const auto wanted = static_cast<std::size_t>(count_hosts(list->text.value_or("")).value_or(1));
  if (wanted <= hosts.size()) list->text = join(std::span(hosts).first(wanted), ",");
  return job;
}

void UserAndCluster::add_names(Mentions& mentions) try {
  // Slurm refuses a job for a partition that does not exist, whatever a filter says.
  List& partitions = mentions["partition"].names;
  std::erase_if(partitions, [](const std::string& name) {
    return name.find_first_of("/:") != std::string::npos;
  });
  for (const std::string& list : partitions) {
    for (const std::string_view name : split(list, ',')) name_partitions({std::string(name)});
  }
  partitions = partitions_;
  if (cluster_ == nullptr) return;
  const auto add = [&mentions](std::string_view topic, const Names& names) {
    constexpr std::size_t most_names = 4;
    const auto found = mentions.find(topic);
    if (found == mentions.end()) return;
    for (const std::string& name : names | std::views::take(most_names))
      found->second.names.push_back(name);
  };
  const UserAccounts* user = accounts();
  for (const Association& each :
       user != nullptr ? user->associations : std::vector<Association>()) {
    add("account", {each.account});
    add("qos", each.qos);
  }
  for (const Reservation& each : cluster_->reservations().reservations | std::views::take(4))
    add("reservation", {each.name});
  const auto kinds = all_node_kinds(*cluster_);
  add("constraint", features_of(kinds));
  add("gpus", gres_types_of(kinds, "gpu"));
} catch (const NotKnown&) {  // NOLINT(bugprone-empty-catch): the names that are known will do.
}

void UserAndCluster::complete(FilterJob& job) {
  job.user_id = static_cast<double>(user_id());
  const auto [group, is_new] = group_ids_.try_emplace(job_.user, stand_in_id);
  if (is_new) {
    const auto entry = find_user(job_.user);
    if (const auto* user = std::get_if<User>(&entry)) group->second = user->gid;
  }
  job.fields.insert({{"user_id", job.user_id},
                     {"group_id", static_cast<double>(group->second)},
                     {"user_name", job_.user},
                     {"alloc_node", text_answer(Question::host).value_or("localhost")}});
  if (job.fields.contains("script")) job.environment["USER"] = job_.user;

  const UserAccounts* user = accounts();
  auto account = text_answer(Question::default_account);
  if (!account && user != nullptr) account = user->default_account;
  if (account) job.fields["default_account"] = *account;
  for (const Association& each :
       user != nullptr ? user->associations : std::vector<Association>()) {
    LuaFields& fields =
        job.associations[lower_case(each.account) + (each.partition ? " " + *each.partition : "")];
    if (each.has_default_qos) fields["default_qos"] = each.default_qos;
    if (by_release::lua_has_assoc_qos(built_for)) fields["assoc_qos"] = join(each.qos, ",");
  }
  if (const auto qos = text_answer(Question::default_qos); qos && account)
    job.associations[lower_case(*account)]["default_qos"] = *qos;

  const auto usual = text_answer(Question::default_partition);
  for (const std::string& name : partitions_) {
    if (may_use(name, job.user_id == 0)) job.partitions[name] = name == usual ? 1.0 : 0.0;
  }
}

}  // namespace spolicy
