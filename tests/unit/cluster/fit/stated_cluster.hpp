// A cluster whose records a test states.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "parser/values/text.hpp"
#include "spank/cluster/model/cluster.hpp"

namespace spolicy::test {

inline NodeKind nodes_with(Count count, Count cpus, Count mebibytes,
                           std::vector<NodeGres> gres = {}, Names features = {}) {
  return {.count = count,
          .cpus = cpus,
          .all_cpus = cpus,
          .cores_per_socket = cpus,
          .memory = Mebibytes::of(mebibytes),
          .all_memory = Mebibytes::of(mebibytes),
          .gres = std::move(gres),
          .features = std::move(features)};
}

struct StatedCluster : ClusterSource {
  StatedCluster() {
    state(RecordKind::settings, "", ClusterSettings{});
    state(RecordKind::reservations, "", ReservationList{});
    state(RecordKind::licenses, "", LicenseList{});
  }

  template <class Record>
  void state(RecordKind kind, const std::string& name, Record record) {
    records[{kind, name}] = share(std::move(record));
  }

  // The first is the default. The nodes of the partition "p" are p-1, p-2 and so on.
  void add(Partition partition, const std::vector<NodeKind>& kinds) {
    const std::string name = partition.name;
    HostsByKind by_kind;
    Names all;
    for (const NodeKind& kind : kinds) {
      Names& hosts = by_kind.hosts.emplace_back();
      while (std::ssize(hosts) < kind.count)
        hosts.push_back(all.emplace_back(name + "-" + std::to_string(all.size() + 1)));
    }
    partition.node_list = join(all, ",");
    partition.memory_is_consumable = true;
    if (!partition.default_memory) partition.default_memory = {Mebibytes::of(1)};
    partitions.push_back(name);
    state(RecordKind::partition_list, "", PartitionList{partitions, partitions.front()});
    state(RecordKind::partition, name, std::move(partition));
    state(RecordKind::nodes, name, NodeKinds{kinds});
    state(RecordKind::hosts, name, std::move(by_kind));
  }

  SharedRecord fetch(RecordKind kind, const std::string& name) override {
    const auto found = records.find({kind, name});
    return found != records.end() ? found->second : share(NoSuchRecord{});
  }

  Names partitions;
  std::map<std::pair<RecordKind, std::string>, SharedRecord> records;
};

// Nodes of three kinds, partitions with limits, and the user "ada" with two accounts.
struct SmallCluster : StatedCluster {
  SmallCluster() {
    const NodeKind plain = nodes_with(4, 16, 64L * 1024, {}, {"ib", "intel"});
    add({.name = "cpu", .max_time = Minutes::of(600)}, {plain});
    add({.name = "gpu"}, {nodes_with(2, 32, 256L * 1024, {{"gpu", "a100", 4}}, {"amd"}),
                          nodes_with(1, 8, 32L * 1024, {{"gpu", "v100", 2}}, {"intel"})});
    add({.name = "small",
         .max_time = Minutes::of(60),
         .max_nodes = 2,
         .max_cpus_per_node = 8,
         .max_memory = MemorySetting{Mebibytes::of(8192)}},
        {plain});
    add({.name = "wide", .max_time = Minutes::of(60), .min_nodes = 3}, {plain});
    add({.name = "owned", .accounts = {.allowed = {"bio"}}}, {plain});
    add({.name = "down", .is_up = false}, {plain});
    state(RecordKind::licenses, "", LicenseList{{{"matlab", 10}}});
    state(RecordKind::reservations, "", ReservationList{{{.name = "course"}}});
    state(RecordKind::settings, "",
          ClusterSettings{.has_accounting = true,
                          .enforces_associations = true,
                          .enforces_qos = true,
                          .enforces_limits = true});
    state(RecordKind::account_list, "", AccountList{{"bio", "chem"}});
    state(RecordKind::qos_list, "", QosList{{"brief", "normal", "secret"}});
    state(RecordKind::qos, "normal", Qos{"normal"});
    state(RecordKind::qos, "secret", Qos{"secret"});
    state(RecordKind::qos, "brief",
          Qos{"brief", {.max_time = Minutes::of(30), .per_job = {{"cpu", 12}, {"gres/gpu", 1}}}});
    const auto association = [](const char* account, Names qos, JobLimits limits) {
      return Association{account, {}, Names{}, std::move(qos), "normal", true, std::move(limits)};
    };
    state(
        RecordKind::user, "ada",
        UserAccounts{.default_account = "chem",
                     .associations = {association("chem", {"brief", "normal"}, {}),
                                      association("bio", {"normal"}, {.per_job = {{"node", 2}}})}});
  }
};

// 5,000 nodes in 100 partitions. Only the last partition has nodes of more than 8 CPUs.
struct LargeCluster : StatedCluster {
  LargeCluster() {
    for (int number = 1; number <= 100; ++number)
      add({.name = "p" + std::to_string(number)}, {nodes_with(50, number < 100 ? 8 : 64, 1024)});
  }

  // Every partition, and 1,000 hosts to keep off.
  [[nodiscard]] std::string long_lists() const {
    return "-p" + join(partitions, ",") + " -xp[1-100]-[1-10]";
  }
};

}  // namespace spolicy::test
