#include "spank/host/client_cluster.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

#include "spank/host/slurm/cluster_answers.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/host/slurm/slurm_conf.hpp"
#include "spank/host/system/file_state.hpp"

namespace spolicy {
namespace {

bool slurm_conf_changed_since(const slurm_conf_t& loaded, std::time_t time) {
  bool changed = false;
  const auto read = [&](const std::string& path) {
    const auto state = state_of_file(path);
    changed = changed || !state || FileState::Clock::to_time_t(state->written) > time;
    return read_regular_file(path);
  };
  const SlurmConf conf(std::string(text_of(loaded.slurm_conf)), text_of(loaded.cluster_name), read);
  return changed;
}

// The user's own reservations from the controller, and the hidden ones from the snapshot.
ReservationList with_hidden_reservations(ReservationList own, const ClusterRecord& earlier) {
  const auto* all = std::get_if<ReservationList>(&earlier);
  if (all == nullptr) return own;
  for (const Reservation& each : all->reservations) {
    if (std::ranges::count(own.reservations, each.name, &Reservation::name) == 0) {
      own.reservations.push_back(each);
    }
  }
  own.is_complete = true;
  return own;
}

}  // namespace

ClientCluster::ClientCluster(std::optional<Libslurm> libslurm, std::optional<std::string> user,
                             std::optional<SnapshotSetting> snapshot,
                             std::function<bool()> only_warns)
    : setting_(std::move(snapshot)), only_warns_(std::move(only_warns)) {
  if (libslurm) controller_.emplace(records_.emplace(*std::move(libslurm), std::move(user)));
  cluster_.emplace(static_cast<ClusterSource&>(*this), std::time(nullptr));
}

Answer ClientCluster::ask(Question question, std::string_view key) {
  if (domain_of(question) == Domain::submit_node && records_) {
    return ask_submit_node(*records_, question, key);
  }
  return records_ || setting_ ? ask_cluster(cluster(), question, key) : Unknown{};
}

bool ClientCluster::is_cached(Question question, std::string_view /*key*/) const {
  if (question == Question::cluster || domain_of(question) == Domain::accounting) {
    return records_ && records_->has_libslurm();
  }
  const bool needs_nodes =
      question == Question::cpus_per_node || question == Question::mem_per_node;
  const bool in_partition_list =
      question == Question::default_partition || is_of_partition(question);
  return in_partition_list && !needs_nodes && has_partitions_;
}

bool ClientCluster::recheck_cluster() {
  if (!controller_ || std::exchange(prefers_controller_, true) || !used_snapshot_) return false;
  cluster_.emplace(static_cast<ClusterSource&>(*this), std::time(nullptr));
  nodes_are_for_hints_ = false;
  return true;
}

bool ClientCluster::spares_nodes() {
  // Listing these takes slurmctld about as long as three submissions do.
  constexpr std::size_t few_nodes = 1000;
  const bool may_spare = nodes_are_for_hints_ || (only_warns_ && !prefers_controller_);
  if (!may_spare || !records_) return false;
  if (open_snapshot() && !snapshot_->header().left_out.contains(RecordKind::nodes)) return false;
  return records_->nodes_to_fetch() > few_nodes && (nodes_are_for_hints_ || only_warns_());
}

bool ClientCluster::open_snapshot() try {
  if (!setting_ || problem_) return false;
  if (snapshot_) return true;
  const char* here = records_ ? loaded_slurm_conf(records_->libslurm()).cluster_name : "";
  snapshot_ = std::make_unique<SnapshotFile>(setting_->path);
  snapshot_->check_is_current(text_of(here), setting_->max_age, std::time(nullptr));
  return true;
} catch (const UnusableSnapshot& error) {
  problem_ = error.what();
  return false;
}

SharedRecord ClientCluster::from_snapshot(RecordKind kind, const std::string& name) try {
  if (!open_snapshot()) return nullptr;
  used_snapshot_ = true;
  return snapshot_->fetch(kind, name);
} catch (const UnusableSnapshot& error) {
  problem_ = error.what();
  return nullptr;
}

// When the controller hides its nodes, the snapshot's are used only if they seem unchanged.
bool ClientCluster::may_have_new_nodes(const std::string& partition) {
  const SharedRecord now = controller_.value().fetch(RecordKind::partition, partition);
  if (!now) {
    return slurm_conf_changed_since(loaded_slurm_conf(records_.value().libslurm()),
                                    snapshot_->header().written);
  }
  const SharedRecord then = from_snapshot(RecordKind::partition, partition);
  const auto* current = std::get_if<Partition>(now.get());
  const auto* earlier = std::get_if<Partition>(then.get());
  return current == nullptr || earlier == nullptr || current->node_list != earlier->node_list;
}

SharedRecord ClientCluster::confirmed(RecordKind kind, const std::string& name) try {
  SharedRecord current = controller_.value().fetch(kind, name);
  const auto* reservations = std::get_if<ReservationList>(current.get());
  if (current && (reservations == nullptr || reservations->is_complete)) return current;
  SharedRecord earlier = from_snapshot(kind, name);
  if (!earlier) return current;
  const bool of_nodes = kind == RecordKind::nodes || kind == RecordKind::hosts;
  const bool may_be_new = of_nodes || std::holds_alternative<NoSuchRecord>(*earlier);
  if (reservations != nullptr) return share(with_hidden_reservations(*reservations, *earlier));
  return may_be_new && (kind == RecordKind::user || may_have_new_nodes(name)) ? nullptr : earlier;
} catch (const LookUpFailed&) {
  if (SharedRecord earlier = from_snapshot(kind, name)) return earlier;
  throw;
}

SharedRecord ClientCluster::fetch(RecordKind kind, const std::string& name) {
  const bool is_for_hint =
      nodes_are_for_hints_ && (kind == RecordKind::nodes || kind == RecordKind::hosts);
  SharedRecord record;
  if (controller_ && kind == RecordKind::settings) {
    record = controller_->fetch(kind, name);  // It is in slurm.conf, and so costs no request.
  } else if (prefers_controller_ && !is_for_hint) {
    record = confirmed(kind, name);
  } else {
    record = from_snapshot(kind, name);
    if (!record && controller_) record = controller_->fetch(kind, name);
  }
  if (record && (kind == RecordKind::partition || kind == RecordKind::partition_list)) {
    has_partitions_ = true;
  }
  return record;
}

}  // namespace spolicy
