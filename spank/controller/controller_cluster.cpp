#include "spank/controller/controller_cluster.hpp"

#include <algorithm>
#include <utility>

#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"
#include "spank/host/slurm/cluster_answers.hpp"
#include "spank/host/slurm/partition_fields.hpp"
#include "spank/job_desc/field_values.hpp"

namespace spolicy {
namespace {

PartitionNodes nodes_now(const LuaTable& part_list, const std::string& name) {
  const LuaTable partition(part_list, name.c_str());
  return {partition.text("nodes").value_or(""), count_in(partition, "total_nodes").value_or(0),
          count_in(partition, "total_cpus").value_or(0)};
}

Partition defaults_in(const SlurmConf& conf, const std::string& name) {
  const auto memory = [&conf](std::string_view per_cpu, std::string_view per_node) {
    return memory_setting(conf.cluster_setting(per_cpu), conf.cluster_setting(per_node));
  };
  Partition partition{.default_memory = memory("defmempercpu", "defmempernode"),
                      .max_memory = memory("maxmempercpu", "maxmempernode"),
                      .def_cpus_per_gpu = conf.partition_setting(name, "defcpupergpu")};
  partition.has_zero_memory_per_cpu = conf.cluster_setting("defmempercpu") == 0;
  if (const auto size = conf.partition_setting(name, "defmempergpu"); size > 0) {
    partition.def_mem_per_gpu = Mebibytes::of(*size);
  }
  return partition;
}

}  // namespace

Answer ControllerCluster::ask(Question question, std::string_view key) {
  using enum Question;
  if (domain_of(question) == Domain::cluster_records) {
    const bool has_records = settings_.snapshot_path || is_of_largest_node(question);
    return has_records ? Answer(FromRecords{&cluster_}) : Unknown{};
  }
  if (!is_of_partition(question) || !LuaTable(part_list_, std::string(key).c_str()).exists()) {
    return Unknown{};
  }
  Answer answer = ask_cluster(cluster_, question, key);
  const bool may_be_in_conf = question == def_mem_per_cpu || question == def_mem_per_node ||
                              question == def_mem_per_gpu || question == def_cpus_per_gpu;
  const bool may_be_unread =
      may_be_in_conf && std::holds_alternative<Absent>(answer) && !slurm_conf().is_whole();
  return may_be_unread ? Unknown{} : answer;
}

SlurmConf& ControllerCluster::slurm_conf() {
  WatchedFiles& files = kept_.slurm_conf_files;
  List unlogged;
  if (std::exchange(conf_checked_, true) || (kept_.slurm_conf && files.refresh(unlogged).empty())) {
    return kept_.slurm_conf.value();
  }
  SlurmConf& conf = kept_.slurm_conf.emplace(
      kept_.slurm_conf_path, slurm_.text("CLUSTER_NAME").value_or(""),
      [&files](const std::string& path) { return files.text(path, FileKind::settings); });
  files.forget_unused();
  // The results are cached, so that no later request pays for them.
  for (const std::string& name : part_list_.keys()) conf.node_sizes(nodes_now(part_list_, name));
  return conf;
}

SharedRecord ControllerCluster::from_snapshot(RecordKind kind, const std::string& name) {
  if (!settings_.snapshot_path) return nullptr;
  if (!std::exchange(snapshot_checked_, true)) {
    kept_.snapshot.refresh(settings_.snapshot().value(), slurm_.text("CLUSTER_NAME").value_or(""));
  }
  return kept_.snapshot.fetch(kind, name);
}

SharedRecord ControllerCluster::current_partition(const std::string& name) {
  const LuaTable now(part_list_, name.c_str());
  const SharedRecord kept = from_snapshot(RecordKind::partition, name);
  const auto* earlier = std::get_if<Partition>(kept.get());
  if (!now.exists()) return earlier != nullptr ? share(NoSuchRecord{}) : nullptr;
  Partition partition = partition_from_fields(now, defaults_in(slurm_conf(), name));
  partition.memory_is_consumable =
      earlier != nullptr
          ? earlier->memory_is_consumable
          : has_part(lower_case(slurm_conf().cluster_text("selecttypeparameters")), "memory");
  // part_list holds only the partitions that the user may use.
  partition.is_for_root = false;
  partition.groups.clear();
  return share(std::move(partition));
}

SharedRecord ControllerCluster::nodes_if_unchanged(RecordKind kind, const std::string& partition) {
  const SharedRecord kept = from_snapshot(RecordKind::partition, partition);
  const auto* earlier = std::get_if<Partition>(kept.get());
  const bool is_same = earlier != nullptr &&
                       LuaTable(part_list_, partition.c_str()).text("nodes") == earlier->node_list;
  return is_same ? from_snapshot(kind, partition) : nullptr;
}

// slurm.conf is newer than the snapshot, but lacks the dynamic nodes. Lua shows that none has
// joined or left since the snapshot, so its nodes count here although it calls them incomplete.
std::optional<NodeSizeRange> ControllerCluster::node_sizes(const Partition& partition) {
  const auto stated = slurm_conf().node_sizes(nodes_now(part_list_, partition.name));
  if (stated && stated->smallest.memory) return stated;
  const SharedRecord kept = nodes_if_unchanged(RecordKind::nodes, partition.name);
  const auto* nodes = std::get_if<NodeKinds>(kept.get());
  return nodes != nullptr && !nodes->kinds.empty() ? sizes_of(nodes->kinds) : stated;
}

PartitionList ControllerCluster::partition_list() const {
  PartitionList list{part_list_.keys()};
  sort_unique(list.names);
  for (const std::string& each : list.names) {
    if (LuaTable(part_list_, each.c_str()).number("flag_default") == 1) list.default_name = each;
  }
  return list;
}

SharedRecord ControllerCluster::fetch(RecordKind kind, const std::string& name) {
  if (kind == RecordKind::partition_list) return share(partition_list());
  if (kind == RecordKind::partition) return current_partition(name);
  if (kind == RecordKind::nodes || kind == RecordKind::hosts) return nodes_if_unchanged(kind, name);
  SharedRecord record = from_snapshot(kind, name);
  if (const auto* settings = std::get_if<ClusterSettings>(record.get())) {
    ClusterSettings unconfirmed = *settings;
    unconfirmed.is_unconfirmed = true;
    unconfirmed.snapshot_written = kept_.snapshot.written();
    return share(std::move(unconfirmed));
  }
  // A user or a QOS that the snapshot lacks may be new.
  return record && !std::holds_alternative<NoSuchRecord>(*record) ? record : nullptr;
}

}  // namespace spolicy
