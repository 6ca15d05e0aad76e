#include "spank/policy/facts/cluster_facts.hpp"

#include <algorithm>
#include <variant>

#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/access.hpp"

namespace spolicy {

// These are about all of a job's partitions, and the rules ask for them once in each. Working them
// out each time would take quadratic time.
struct FitResults {
  template <class Result>
  using Kept = std::variant<std::monostate, NotKnown, Result>;

  std::vector<GivenOption> options;
  Kept<bool> can_run;
  Kept<std::optional<Cause>> cause;
  Kept<const Reservation*> next_maintenance;
  Kept<const Reservation*> current_maintenance;
  Kept<Names> partitions_of_user;
};

namespace {

// Only where the gate has it at hand, as the controller does.
std::optional<std::string> known_default(Job& job, Question question) {
  const auto& [value, unknown] = job.evaluation.ask(question, {});
  return unknown == nullptr && value ? std::optional(to_text(*value)) : std::nullopt;
}

MaybeValue ask_now(Job& job, Question question, std::string_view key = {}) {
  return job.evaluation.resolve([&] { return job.evaluation.ask(question, key); });
}

// A user with no name on this host is given by number, and Slurm may know them all the same.
std::optional<std::string> name_of_user(Job& job) {
  const auto name = ask_now(job, Question::user).value;
  if (!name || to_text(*name).find_first_not_of(decimal_digits) == std::string::npos) return {};
  return to_text(*name);
}

// Slurm goes by the user database, which may have a group that the user's session still lacks.
std::optional<bool> is_in_any_group(Job& job, const Names& groups) {
  const std::string names = join(groups, "\n");
  for (const Question question : {Question::groups, Question::listed_groups}) {
    const auto [found, unknown] = ask_now(job, question, names);
    if (unknown != nullptr) return std::nullopt;
    const List& own = found ? std::get<List>(*found) : List{};
    if (std::ranges::find_first_of(own, groups) != own.end()) return true;
  }
  return false;
}

FitContext fit_context(Job& job, Cluster& cluster) {
  return {cluster,
          job.evaluation.submission,
          {.name = [&job] { return name_of_user(job); },
           .default_account = known_default(job, Question::default_account),
           .is_in_any = [&job](const Names& groups) { return is_in_any_group(job, groups); }}};
}

template <class Use>
auto within_fit_time(Job& job, Cluster& cluster, const Use& use) {
  FitContext context = fit_context(job, cluster);
  context.is_queued = job.evaluation.command == update_command;
  std::optional<TimeBudget::Running> running;
  if (TimeBudget* time = job.evaluation.options.fit_time) {
    running.emplace(*time);
    context.has_time_left = [time] { return !time->is_spent(); };
  }
  return use(context, job.current);
}

template <class Result, class Fit>
Result fit_once(Job& job, Cluster& cluster, FitResults::Kept<Result> FitResults::*place,
                const Fit& fit) {
  const auto is_same = [](const GivenOption& one, const GivenOption& other) {
    return one.name == other.name && one.text == other.text &&
           one.origin.kind == other.origin.kind && one.origin.start == other.origin.start;
  };
  auto& results = job.evaluation.fit_results;
  if (!results || !std::ranges::equal(results->options, job.current.options, is_same)) {
    results = std::make_shared<FitResults>(FitResults{job.current.options});
  }
  auto& kept = (*results).*place;
  try {
    if (std::holds_alternative<std::monostate>(kept))
      kept.template emplace<Result>(within_fit_time(job, cluster, fit));
  } catch (const NotKnown&) {
    kept = NotKnown();
  }
  if (std::holds_alternative<NotKnown>(kept)) throw NotKnown();
  return std::get<Result>(kept);
}

const Reservation* maintenance_of(Job& job, Cluster& cluster, Maintenance which) {
  return fit_once(
      job, cluster,
      which == Maintenance::next ? &FitResults::next_maintenance : &FitResults::current_maintenance,
      [which](auto& context, auto& component) {
        return find_maintenance(context, component, which);
      });
}

// What `read` makes of the partition that the job is being judged in, if there is one.
template <class Read>
std::optional<Value> of_own_partition(Job& job, Cluster& cluster, const Read& read) {
  const auto name = job.partition();
  const Partition* partition = name ? cluster.partition(to_text(*name)) : nullptr;
  return partition != nullptr ? std::optional<Value>(read(*partition)) : std::nullopt;
}

const Association* association_of_job(Job& job, Cluster& cluster) {
  if (!cluster.settings().has_accounting) return nullptr;
  const auto partition = job.partition();
  return association_of(fit_context(job, cluster), job.current,
                        partition ? to_text(*partition) : "");
}

// Outside any fact, and with whatever look-ups it takes.
MaybeValue read_as_can_run(Job& job, const Job::ReadCluster& read) {
  return job.evaluation.resolve(
      [&] { return job.compute_with([&] { return job.from_cluster(Question::can_run, read); }); });
}

}  // namespace

void with_cluster(Job& job, const std::function<void(const FitContext&)>& use) {
  const auto read = [&use](Job& same, Cluster& cluster) {
    within_fit_time(same, cluster,
                    [&use](const FitContext& context, const Component&) { use(context); });
    return std::optional<Value>();
  };
  read_as_can_run(job, read);
}

std::optional<Value> read_can_run(Job& job, Cluster& cluster) {
  return fit_once(job, cluster, &FitResults::can_run, can_run);
}

MaybeValue surely_runs(Job& job) {
  const auto read = [](Job& same, Cluster& cluster) {
    return std::optional<Value>(within_fit_time(same, cluster, can_run_without_doubt));
  };
  return read_as_can_run(job, read);
}

std::optional<Cause> explain_can_run(Job& job) {
  std::optional<Cause> cause;
  read_as_can_run(job, [&cause](Job& same, Cluster& cluster) {
    cause = fit_once(same, cluster, &FitResults::cause, why_it_cannot_run);
    return std::optional<Value>();
  });
  return cause;
}

std::optional<Value> read_largest_cpus(Job& job, Cluster& cluster) {
  return of_own_partition(job, cluster,
                          [&](auto& it) { return cluster.node_sizes(it).largest.cpus; });
}

std::optional<Value> read_largest_mem(Job& job, Cluster& cluster) {
  return of_own_partition(job, cluster, [&](auto& it) {
    const auto memory = cluster.node_sizes(it).largest.memory;
    return memory ? *memory : throw NotKnown();
  });
}

std::optional<Value> read_largest_gpus(Job& job, Cluster& cluster) {
  return of_own_partition(job, cluster,
                          [&](auto& it) { return cluster.node_sizes(it).largest.gpus; });
}

std::optional<Value> read_gpu_types(Job& job, Cluster& cluster) {
  return of_own_partition(job, cluster,
                          [&](auto& it) { return gres_types_of(cluster.nodes_of(it), "gpu"); });
}

std::optional<Value> read_node_features(Job& job, Cluster& cluster) {
  return of_own_partition(job, cluster,
                          [&](auto& it) { return features_of(cluster.nodes_of(it)); });
}

std::optional<Value> read_time_until_maintenance(Job& job, Cluster& cluster) {
  const Reservation* next = maintenance_of(job, cluster, Maintenance::next);
  if (next == nullptr) return std::nullopt;
  return Minutes::of((next->start - cluster.now()) / 60);
}

std::optional<Value> read_maintenance_start(Job& job, Cluster& cluster) {
  const Reservation* next = maintenance_of(job, cluster, Maintenance::next);
  return next != nullptr ? std::optional<Value>(next->start_text) : std::nullopt;
}

std::optional<Value> read_in_maintenance_until(Job& job, Cluster& cluster) {
  const Reservation* current = maintenance_of(job, cluster, Maintenance::under_way);
  return current != nullptr ? std::optional<Value>(current->end_text) : std::nullopt;
}

std::optional<Value> read_user_accounts(Job& job, Cluster& cluster) {
  const UserAccounts* user = accounts_of_user(fit_context(job, cluster));
  return user != nullptr ? std::optional<Value>(account_names(*user)) : std::nullopt;
}

std::optional<Value> read_user_qos(Job& job, Cluster& cluster) {
  const Association* association = association_of_job(job, cluster);
  return association != nullptr ? std::optional<Value>(association->qos) : std::nullopt;
}

std::optional<Value> read_user_partitions(Job& job, Cluster& cluster) {
  return fit_once(job, cluster, &FitResults::partitions_of_user, partitions_of_user);
}

std::optional<Value> read_qos_max_time(Job& job, Cluster& cluster) {
  if (!cluster.settings().has_accounting) return std::nullopt;
  auto name = job.option("qos");
  if (!name) name = known_default(job, Question::default_qos);
  if (!name) name = read_default_qos(job, cluster);
  const Qos* qos = name ? cluster.qos(to_text(*name)) : nullptr;
  return qos != nullptr ? qos->limits.max_time : std::nullopt;
}

std::optional<Value> read_default_account(Job& job, Cluster& cluster) {
  const UserAccounts* user = accounts_of_user(fit_context(job, cluster));
  return user != nullptr ? user->default_account : std::nullopt;
}

std::optional<Value> read_default_qos(Job& job, Cluster& cluster) {
  const Association* association = association_of_job(job, cluster);
  // Slurm refuses a job with no association, or gives it a QOS that the records do not show.
  if (association == nullptr) throw NotKnown();
  return association->default_qos;
}

}  // namespace spolicy
