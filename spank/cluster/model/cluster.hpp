// A cluster as the rules see it. They cannot tell whether its records come from the controller or
// from a snapshot.
#pragma once

#include <ctime>
#include <exception>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "spank/cluster/model/records.hpp"

namespace spolicy {

// The source does not have this record, or does not show it to this user.
struct NotKnown : std::exception {};

struct LookUpFailed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using SharedRecord = std::shared_ptr<const ClusterRecord>;

template <class Record>
SharedRecord share(Record record) {
  return std::make_shared<const ClusterRecord>(std::move(record));
}

class ClusterSource {
 public:
  ClusterSource() = default;
  ClusterSource(const ClusterSource&) = delete;
  ClusterSource& operator=(const ClusterSource&) = delete;
  virtual ~ClusterSource() = default;
  // Null if it is not known. Throws LookUpFailed.
  virtual SharedRecord fetch(RecordKind kind, const std::string& name) = 0;
  // For a source that can learn these without the records of the nodes.
  virtual std::optional<NodeSizeRange> node_sizes(const Partition& /*partition*/) { return {}; }
  // Whether the nodes cost the controller too much for what fitting the job to them is to tell.
  virtual bool spares_nodes() { return false; }
  // The job is lost whatever the nodes are, so from now on they can serve only a hint.
  virtual void need_nodes_only_for_hints() {}
};

// It fetches each record once. Every method may throw NotKnown or LookUpFailed. One that takes a
// name gives null if there is no such thing.
class Cluster {
 public:
  Cluster(ClusterSource& source, std::time_t now) : source_(source), now_(now) {}

  const ClusterSettings& settings() { return get<ClusterSettings>(RecordKind::settings); }
  const PartitionList& partitions() { return get<PartitionList>(RecordKind::partition_list); }
  const Partition* partition(std::string_view name);
  // Throws NotKnown unless all of them are known.
  const std::vector<NodeKind>& nodes_of(const Partition& partition);
  const std::vector<Names>& hosts_of(const Partition& partition);
  NodeSizeRange node_sizes(const Partition& partition);
  bool spares_nodes() { return source_.spares_nodes(); }
  void need_nodes_only_for_hints() { source_.need_nodes_only_for_hints(); }
  // A snapshot that an earlier release wrote has none.
  Routing routing();
  const Names& qos_names() { return get<QosList>(RecordKind::qos_list).names; }
  const Qos* qos(std::string_view name);
  const UserAccounts* user(std::string_view name);
  // It costs the controller every association.
  const Names& account_names() { return get<AccountList>(RecordKind::account_list).names; }
  const ReservationList& reservations() { return get<ReservationList>(RecordKind::reservations); }
  const Tres& licenses() { return get<LicenseList>(RecordKind::licenses).totals; }
  const LuaRecords& lua_records() { return get<LuaRecords>(RecordKind::lua_records); }
  [[nodiscard]] std::time_t now() const { return now_; }

 private:
  const ClusterRecord& record(RecordKind kind, std::string name);

  template <class Record>
  const Record& get(RecordKind kind, std::string name = {}) {
    const auto* found = std::get_if<Record>(&record(kind, std::move(name)));
    if (found == nullptr) throw NotKnown();
    return *found;
  }

  ClusterSource& source_;
  std::time_t now_;
  std::map<std::pair<RecordKind, std::string>, SharedRecord> records_;
};

// Of any type, if none is given.
Count gres_on(const NodeKind& kind, std::string_view name,
              const std::optional<std::string>& type = std::nullopt);
void widen(std::optional<NodeSizeRange>& range, const NodeSize& size);
// Nothing if there are no kinds.
std::optional<NodeSizeRange> sizes_of(const std::vector<NodeKind>& kinds);
// Each is sorted, and has a name once.
Names features_of(const std::vector<NodeKind>& kinds);
Names gres_names_of(const std::vector<NodeKind>& kinds);
Names gres_types_of(const std::vector<NodeKind>& kinds, std::string_view name);
// Those of every partition, so a kind may be there twice.
std::vector<NodeKind> all_node_kinds(Cluster& cluster);

void sort_unique(Names& names);

}  // namespace spolicy
