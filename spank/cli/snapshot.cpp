#include "spank/cli/snapshot.hpp"

#include <fmt/core.h>

#include <ctime>
#include <filesystem>

#include "parser/values/text.hpp"
#include "spank/cli/common/atomic_replace.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/standalone_site.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/host/snapshot/snapshot_file.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

std::filesystem::path snapshot_destination(const Arguments& arguments) {
  auto path = arguments.value("to");
  if (!path) {
    const std::string policy = policy_path(std::nullopt);
    path = load_policy(policy).settings.snapshot_path;
    if (!path) {
      throw CannotRun(
          fmt::format("{} names no snapshot. Add snapshot = \"cluster.snapshot\" under "
                      "[site], or give --to PATH.",
                      policy));
    }
  }
  auto target = std::filesystem::weakly_canonical(std::filesystem::absolute(*path));
  // A slip of the hand must not cost a site its policy or its slurm.conf.
  const auto old = is_present(target) ? file_text(target) : std::string();
  const bool is_snapshot = old && (old->empty() || old->starts_with("{\"format\":"));
  if (arguments.has("to") && !is_snapshot && !target.string().ends_with(".snapshot")) {
    throw CannotRun(fmt::format("{} is there already, and is not a snapshot", target.string()));
  }
  return target;
}

class SnapshotTaker {
 public:
  explicit SnapshotTaker(ControllerSource& source) : source_(source) {}

  void take_cluster() {
    settings = take<ClusterSettings>(RecordKind::settings);
    partitions = take<PartitionList>(RecordKind::partition_list).names;
    for (const std::string& name : partitions) {
      take<Partition>(RecordKind::partition, name);
      take<HostsByKind>(RecordKind::hosts, name);
      if (!take<NodeKinds>(RecordKind::nodes, name).is_complete) incomplete.push_back(name);
    }
    if (!take<ReservationList>(RecordKind::reservations).is_complete) throw NotKnown();
    take<LicenseList>(RecordKind::licenses);
    take<LuaRecords>(RecordKind::lua_records);
    if (!settings.has_accounting) return;
    for (const std::string& name : take<QosList>(RecordKind::qos_list).names) {
      take<Qos>(RecordKind::qos, lower_case(name));
    }
  }

  void take_users() {
    take<AccountList>(RecordKind::account_list);
    const Names names = source_.load_all_users();
    for (const std::string& name : names) take<UserAccounts>(RecordKind::user, name);
    users = names.size();
  }

  SnapshotRecords records;
  ClusterSettings settings;
  Names partitions;
  Names incomplete;  // The partitions whose nodes are not all known.
  std::size_t users = 0;

 private:
  template <class Record>
  const Record& take(RecordKind kind, const std::string& name = {}) {
    const SharedRecord& taken = records[{kind, name}] = source_.fetch(kind, name);
    const auto* record = std::get_if<Record>(taken.get());
    if (record == nullptr) throw NotKnown();
    return *record;
  }

  ControllerSource& source_;
};

}  // namespace

ExitStatus run_snapshot(const Arguments& arguments) try {
  const std::filesystem::path target = snapshot_destination(arguments);
  const Installation installation = find_installation();
  if (!installation.has_slurm_conf) {
    throw CannotRun(fmt::format("cannot read {}", installation.slurm_conf.string()));
  }
  void* libslurm = open_libslurm(installation.slurm_conf);
  ControllerRecords controller(libslurm, std::nullopt);
  ControllerSource source(controller);
  SnapshotTaker taker(source);
  const std::time_t started = std::time(nullptr);
  taker.take_cluster();
  constexpr auto of_users = PRIVATE_DATA_USERS | PRIVATE_DATA_USAGE | PRIVATE_DATA_ACCOUNTS;
  const bool are_private = (loaded_slurm_conf(libslurm).private_data & of_users) != 0;
  const bool has_accounts =
      taker.settings.has_accounting && (!are_private || arguments.has("accounts"));
  if (has_accounts) taker.take_users();

  AtomicReplacement replacement(target);
  replacement.stage_text(
      snapshot_text({taker.settings.name, started, has_accounts}, taker.records));
  replacement.commit_without_backup();

  if (!taker.incomplete.empty()) {
    print_message("note",
                  "no job is judged by the nodes of a partition with dynamic or hidden ones: " +
                      names_listed(taker.incomplete));
  }
  if (taker.settings.has_accounting && !has_accounts) {
    print_message("note",
                  "PrivateData keeps the users' accounts out; --accounts puts them in, "
                  "for every user to read");
  }
  write_output(arguments.has("json") ? json_line({{"snapshot", target.string()},
                                                  {"partitions", taker.partitions.size()},
                                                  {"users", taker.users},
                                                  {"accounts", has_accounts},
                                                  {"unknown_nodes", taker.incomplete}})
                                     : fmt::format("Wrote {}: {}, {}\n", printable(target.string()),
                                                   counted(taker.partitions.size(), "partition"),
                                                   counted(taker.users, "user")));
  return ExitStatus::success;
} catch (const NotKnown&) {
  throw CannotRun(
      "the controller does not show this user the whole cluster. Run it as root or as "
      "SlurmUser, while slurmdbd is up if the cluster has one.");
}

}  // namespace spolicy
