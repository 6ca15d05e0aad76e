#include "spank/controller/controller_cluster.hpp"

#include <algorithm>
#include <ctime>

#include "parser/values/text.hpp"
#include "spank/job_desc/field_values.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

Names listed_in(const LuaTable& partition, const char* field) {
  const std::string text = partition.text(field).value_or("");
  if (equal_ignoring_case(text, "all")) return {};
  const auto names = split(text, ',');
  return {names.begin(), names.end()};
}

// part_list holds only the partitions that the user may use.
Partition brought_up_to_date(Partition partition, const LuaTable& now) {
  partition.is_for_root = false;
  partition.groups.clear();
  partition.max_time = minutes_in(now, "max_time").value_or(Minutes::everything());
  partition.default_time = minutes_in(now, "default_time");
  partition.min_nodes = count_in(now, "min_nodes").value_or(0);
  partition.max_nodes = count_in(now, "max_nodes");
  partition.max_cpus_per_node = count_in(now, "max_cpus_per_node");
  partition.accounts = {listed_in(now, "allow_accounts"), listed_in(now, "deny_accounts")};
  partition.qos = {listed_in(now, "allow_qos"), listed_in(now, "deny_qos")};
  partition.own_qos = now.text("qos");
  return partition;
}

}  // namespace

void KeptSnapshot::note_problem(const UnusableSnapshot& error) {
  is_current_ = false;
  if (std::exchange(is_reported_, true)) return;
  notice_ = printable(error.what()) + ", so the rules that need it are not judged";
}

void KeptSnapshot::refresh(const SnapshotSetting& setting, std::string_view cluster) try {
  const auto state = state_of_file(setting.path);
  if (setting.path != path_ || state != state_) {
    path_ = setting.path;
    state_ = state;
    records_.clear();
    file_.reset();
    is_reported_ = false;
    file_ = std::make_unique<SnapshotFile>(path_);
  }
  if (!file_) return;
  file_->check_is_current(cluster, setting.max_age, std::time(nullptr));
  is_current_ = true;
} catch (const UnusableSnapshot& error) {
  note_problem(error);
}

SharedRecord KeptSnapshot::fetch(RecordKind kind, const std::string& name) try {
  if (!is_current_) return nullptr;
  if (const auto kept = records_.find({kind, name}); kept != records_.end()) return kept->second;
  SharedRecord record = file_->fetch(kind, name);
  // A user can make up any number of names.
  if (record && !std::holds_alternative<NoSuchRecord>(*record)) records_[{kind, name}] = record;
  return record;
} catch (const UnusableSnapshot& error) {
  file_.reset();
  note_problem(error);
  return nullptr;
}

SharedRecord ControllerCluster::partition_record(RecordKind kind, const std::string& name) {
  const LuaTable now(part_list_, name.c_str());
  const SharedRecord kept = snapshot_.fetch(RecordKind::partition, name);
  const auto* partition = std::get_if<Partition>(kept.get());
  if (partition == nullptr) return nullptr;
  if (!now.exists()) return share(NoSuchRecord{});
  if (kind == RecordKind::partition) return share(brought_up_to_date(*partition, now));
  return now.text("nodes") == partition->node_list ? snapshot_.fetch(kind, name) : nullptr;
}

SharedRecord ControllerCluster::fetch(RecordKind kind, const std::string& name) {
  if (kind == RecordKind::partition || kind == RecordKind::nodes || kind == RecordKind::hosts) {
    return partition_record(kind, name);
  }
  SharedRecord record = snapshot_.fetch(kind, name);
  if (const auto* settings = std::get_if<ClusterSettings>(record.get())) {
    ClusterSettings unconfirmed = *settings;
    unconfirmed.is_unconfirmed = true;
    return share(std::move(unconfirmed));
  }
  if (kind == RecordKind::partition_list && record) {
    PartitionList list{part_list_.keys()};
    sort_unique(list.names);
    for (const std::string& each : list.names) {
      if (LuaTable(part_list_, each.c_str()).number("flag_default") == 1) list.default_name = each;
    }
    return share(std::move(list));
  }
  // A user or a QOS that the snapshot lacks may be new.
  return record && !std::holds_alternative<NoSuchRecord>(*record) ? record : nullptr;
}

}  // namespace spolicy
