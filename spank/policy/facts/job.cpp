#include "spank/policy/facts/job.hpp"

#include <algorithm>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/cluster/fit/obstacle.hpp"
#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/facts/option_facts.hpp"
#include "spank/policy/facts/site_facts.hpp"

namespace spolicy {
namespace {

Question question_for(PartitionSetting setting) {
  switch (setting) {
    case PartitionSetting::max_time:
      return Question::max_time;
    case PartitionSetting::default_time:
      return Question::default_time;
    case PartitionSetting::def_mem_per_cpu:
      return Question::def_mem_per_cpu;
    case PartitionSetting::def_mem_per_node:
      return Question::def_mem_per_node;
    case PartitionSetting::def_mem_per_gpu:
      return Question::def_mem_per_gpu;
    case PartitionSetting::def_cpus_per_gpu:
      return Question::def_cpus_per_gpu;
    case PartitionSetting::cpus_per_node:
      return Question::cpus_per_node;
    case PartitionSetting::most_cpus:
    case PartitionSetting::most_memory:
    case PartitionSetting::max_mem_per_cpu:
      return Question::largest_cpus;
    case PartitionSetting::most_gpus:
      return Question::largest_gpus;
    case PartitionSetting::mem_per_node:
      break;
  }
  return Question::mem_per_node;
}

}  // namespace

Job::Job(Evaluation& in, std::size_t number, const Component& now, const JobVariant& its_variant)
    : Job(in, number, in.submission.components.at(number), now, its_variant) {}

Job::Job(Evaluation& in, std::size_t number, const Component& typed, const Component& now,
         const JobVariant& its_variant)
    : evaluation(in),
      index(number),
      given(typed),
      current(now),
      variant(its_variant),
      cache_(in.policy.facts.size()) {}

const Request& Job::request() {
  read_request_ = true;
  auto& request = requests_.at(static_cast<std::size_t>(node_holds_));
  if (request) return *request;
  const Submission& submission = evaluation.submission;
  if (node_holds_ == NodeHolds::whole_job) {
    asked_ = amounts_of(current, submission.release);
    if (submission.has_hostfile && !current.text("nodelist")) asked_.unknown_hosts = true;
    asked_.is_as_typed = !submission.tasks_counted;
  }
  return request.emplace(
      Request{asked_, submission.command, submission.release, variant.end,
              [this](PartitionSetting setting) { return partition_setting(setting); }});
}

const MaybeValue& Job::refresh(const Fact& fact) {
  auto& cached = cache_[fact.number.value()];
  if (!cached) cached = std::make_unique<MaybeValue>();
  const std::size_t assumptions = evaluation.assumptions();
  *cached = compute(fact);
  if (evaluation.assumptions() == assumptions) return *cached;
  // The cache keeps it as unknown, since the next rule may not assume the same.
  return assumed_[*fact.number] = std::exchange(*cached, {std::nullopt, evaluation.not_visible()});
}

MaybeValue Job::compute(const Fact& fact) {
  MaybeValue value = compute_as_known(fact);
  if (value.unknown != nullptr && evaluation.assumes_past(value.unknown)) value.unknown = nullptr;
  return value;
}

MaybeValue Job::compute_as_known(const Fact& fact) {
  const auto& knows = evaluation.options.knows;
  if (knows && !knows(fact)) return {std::nullopt, evaluation.not_visible()};
  if (const SiteFact* own = fact.site()) return read_site_fact(*this, *own);
  read_request_ = false;
  MaybeValue on_fewest = value_where(NodeHolds::whole_job, fact);
  // The size of the nodes may cost a request, so it is asked only if it can change the fact.
  if (!read_request_ || !may_spread_ || on_fewest.unknown != nullptr ||
      value_where(NodeHolds::one_task, fact).value == on_fewest.value) {
    return on_fewest;
  }
  return value_on_largest_nodes(fact, std::move(on_fewest.value));
}

std::optional<std::array<Value, 2>> Job::ends_of(const Fact& fact) {
  const auto& knows = evaluation.options.knows;
  if (!may_spread_ || fact.site() != nullptr || (knows && !knows(fact))) return std::nullopt;
  const auto [on_fewest, unknown] = value_where(NodeHolds::whole_job, fact);
  if (unknown != nullptr || !on_fewest) return std::nullopt;
  const auto on_most = value_where(NodeHolds::one_task, fact).value;
  return on_most ? std::optional(std::array{*on_fewest, *on_most}) : std::nullopt;
}

MaybeValue Job::value_on_largest_nodes(const Fact& fact, std::optional<Value> on_fewest) {
  const auto attempt = [&] {
    MaybeValue value = value_where(NodeHolds::as_largest, fact);
    if (value.unknown != nullptr) requests_.back().reset();
    return value;
  };
  // A list of the job's facts defers every look-up, and is still to have this one where it is cheap
  // or where a person has asked for the list.
  const bool asks_now = evaluation.policy.settings.snapshot_path ||
                        evaluation.is_cached(Question::cpus_per_node) ||
                        evaluation.options.report > FactReport::for_audit;
  MaybeValue value = asks_now ? evaluation.resolve(attempt) : attempt();
  if (value.unknown == nullptr) return value;
  const bool is_deferred = value.unknown->kind == UnknownCause::Kind::request_deferred;
  return {std::move(on_fewest), is_deferred ? value.unknown : evaluation.unknown_node_size()};
}

MaybeValue Job::value_where(NodeHolds holds, const Fact& fact) {
  node_holds_ = holds;
  auto value = value_of(fact);
  if (asked_.unknown_hosts) value = value_for_any_hosts(fact);
  return {std::move(value), std::exchange(unknown_, nullptr)};
}

// The job's hosts cannot be counted, so a fact is known only if it is the same for one and for
// many.
std::optional<Value> Job::value_for_any_hosts(const Fact& fact) {
  constexpr Count many_hosts = 65'521;  // A prime, so that no share of it comes out even by chance.
  const auto value_for = [&](Count hosts) {
    asked_.listed_hosts = hosts;
    request().layout.reset();
    return value_of(fact);
  };
  auto value = value_for(many_hosts);
  if (value != value_for(1)) note_unknown(evaluation.not_visible());
  return value;
}

void Job::note_unknown(const UnknownCause* cause) {
  if (unknown_ == nullptr) unknown_ = cause;
}

std::optional<Value> Job::value_of(const Fact& fact) {
  if (fact.kind == Fact::Kind::given) return option_in(given, fact.key);
  if (fact.kind == Fact::Kind::option) {
    // -B and --hint set these too, and may replace what the option itself gave.
    for (std::size_t level = 0; level < topology_options.size(); ++level) {
      if (fact.key == topology_options.at(level)) return request().asked.topology.at(level);
    }
    if (auto value = option(fact.key)) return value;
    if (fact.key == "ntasks-per-gpu") return request().asked.tasks_per_gpu;
    if (fact.key == "cpus-per-task") return request().asked.cpus_in_tres_per_task;
    const SiteOption* declared = find_site_option(evaluation.policy, fact.key);
    return declared != nullptr ? declared->default_value : std::nullopt;
  }
  const auto& [reader, question, of_partition, of_records] = fact.row->source;
  if (reader != nullptr) return reader(*this, fact.key);
  if (of_records != nullptr) return from_cluster(question.value(), of_records);
  return is_of_partition(question.value()) ? ask_of_partition(*question) : ask(*question, fact.key);
}

std::optional<Value> Job::option(std::string_view name) const { return option_in(current, name); }

std::optional<Value> Job::option_in(const Component& component, std::string_view name) const {
  const GivenOption* found = component.find(name);
  if (found == nullptr) return std::nullopt;
  if (const std::string* one = name_in_variant(variant, *found)) return *one;
  return option_value(*found, variant.end);
}

std::optional<Value> Job::ask_site(Question question, std::string_view key) {
  const MaybeValue& answer = evaluation.ask(question, key);
  if (unknown_ == nullptr) unknown_ = answer.unknown;
  return answer.value;
}

bool Job::is_for_another_cluster() {
  const auto clusters = split(current.text("clusters").value_or(""), ',');
  if (clusters.empty()) return false;
  const auto local = ask_site(Question::cluster, {});
  return !local || std::ranges::any_of(clusters, [&local](std::string_view name) {
    return !equal_ignoring_case(name, to_text(*local));
  });
}

std::optional<Value> Job::ask(Question question, std::string_view key) {
  if (is_for_controller(question) && is_for_another_cluster()) {
    const bool of_user = domain_of(question) == Domain::accounting;
    const UnknownCause* cause = of_user ? evaluation.unknown_default() : evaluation.not_visible();
    // The local cluster's name matters no more if it cannot be learnt either.
    if (unknown_ == evaluation.not_visible()) unknown_ = cause;
    note_unknown(cause);
    return std::nullopt;
  }
  const auto& stated = evaluation.policy.settings.default_partition;
  if (question == Question::default_partition && stated) return *stated;
  return ask_site(question, key);
}

std::optional<Value> Job::from_cluster(Question question, const ReadCluster& read) {
  const auto named = option("partition");
  const std::string key = named ? to_text(*named) : "";
  auto stated = ask(question, key);
  Cluster* cluster = unknown_ == nullptr ? evaluation.records_for(question, key) : nullptr;
  if (cluster == nullptr) return stated;
  try {
    return read(*this, *cluster);
  } catch (const NotKnown&) {
    if (unknown_ == nullptr) unknown_ = evaluation.not_visible();
  } catch (const LookUpFailed& error) {
    if (unknown_ == nullptr) unknown_ = evaluation.fault({.message = error.what()});
  } catch (const OutOfTime&) {
    const char* message = "the job lists too many partitions, QOS or hosts to be judged in time";
    if (unknown_ == nullptr) unknown_ = evaluation.fault({.message = message, .blame = Blame::job});
  }
  return std::nullopt;
}

std::optional<Value> Job::user_default(Question question, const ReadCluster& look_up) {
  auto value = ask(question);
  if (!evaluation.policy.settings.look_up_defaults || unknown_ != evaluation.unknown_default()) {
    return value;
  }
  unknown_ = nullptr;
  bool is_looked_up = false;
  value = from_cluster(Question::user_accounts, [&](Job& job, Cluster& cluster) {
    is_looked_up = true;
    return look_up(job, cluster);
  });
  if (unknown_ == nullptr && is_looked_up) return value;
  if (unknown_ == nullptr || unknown_ == evaluation.not_visible()) {
    unknown_ = evaluation.unknown_default();
  }
  return std::nullopt;
}

// For what no fact stands for, and so no test or audit line states.
std::optional<SettingValue> Job::from_partition_record(ReadPartition read_setting) {
  std::optional<SettingValue> found;
  from_cluster(Question::largest_cpus, [&](Job& job, Cluster& cluster) {
    const auto name = job.partition();
    if (const Partition* it = name ? cluster.partition(to_text(*name)) : nullptr)
      found = read_setting(cluster, *it);
    return std::optional<Value>();
  });
  return found;
}

std::optional<SettingValue> Job::most_on_node(PartitionSetting setting) {
  const bool of_cpus = setting == PartitionSetting::most_cpus;
  may_spread_ = true;
  if (node_holds_ == NodeHolds::whole_job) return std::nullopt;
  if (node_holds_ == NodeHolds::one_task) {
    if (of_cpus) return asked_.task_size().value_or(1);
    if (setting == PartitionSetting::most_memory) return asked_.memory_of_task();
    Count gpus = 1;
    for (const GresRequest& each : asked_.gpus) gpus = std::max(gpus, each.per_task);
    return gpus;
  }
  if (setting == PartitionSetting::most_memory) {
    return from_partition_record(
        [](Cluster& cluster, const Partition& it) -> std::optional<SettingValue> {
          const auto memory =
              it.memory_is_consumable ? cluster.node_sizes(it).largest.memory : std::nullopt;
          return memory ? std::optional(memory->count) : std::nullopt;
        });
  }
  const Question question = question_for(setting);
  const auto most = from_cluster(question, row_that_answers(question)->source.of_records);
  return most ? std::optional(std::get<Count>(*most)) : std::nullopt;
}

std::optional<Value> Job::partition() {
  if (auto named = option("partition")) return named;
  if (const auto reservation = option("reservation")) {
    const std::string name = variant.reservation.value_or(to_text(*reservation));
    if (auto reserved = ask(Question::reservation_partition, name)) return reserved;
  }
  return ask(Question::default_partition);
}

std::optional<Value> Job::ask_of_partition(Question question) {
  const auto name = partition();
  if (unknown_ != nullptr) return std::nullopt;
  // A [[test]] can state a partition's settings without naming a partition.
  return ask(question, name ? to_text(*name) : std::string());
}

std::optional<SettingValue> Job::partition_setting(PartitionSetting setting) {
  if (setting == PartitionSetting::max_mem_per_cpu) {
    // It would cost a command a request for most jobs. A rewrite must be the same in both gates.
    if (!evaluation.options.in_controller() || evaluation.options.only_rewrites)
      return std::nullopt;
    return from_partition_record([](Cluster&, const Partition& it) -> std::optional<SettingValue> {
      return it.max_memory && it.max_memory->per_cpu ? std::optional(it.max_memory->size)
                                                     : std::nullopt;
    });
  }
  if (setting >= PartitionSetting::most_cpus) return most_on_node(setting);
  const auto known = settings_.find(setting);
  const auto value =
      known != settings_.end() ? known->second : ask_of_partition(question_for(setting));
  if (known == settings_.end() && unknown_ == nullptr) settings_.emplace(setting, value);
  // Every node has CPUs, so a Site that gives no number does not know it.
  if (!value && setting == PartitionSetting::cpus_per_node) note_unknown(evaluation.not_visible());
  if (!value) return std::nullopt;
  if (const auto* time = std::get_if<Minutes>(&*value)) return *time;
  if (const auto* size = std::get_if<Mebibytes>(&*value)) return *size;
  if (const auto* count = std::get_if<Count>(&*value)) return *count;
  return std::nullopt;
}

}  // namespace spolicy
