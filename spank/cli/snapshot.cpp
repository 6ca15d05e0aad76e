// `spolicy snapshot`: writes the cluster's records to a file, so that a submission need not ask.
#include <fmt/core.h>

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <set>

#include "parser/values/text.hpp"
#include "spank/cli/common/atomic_replace.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/open_libslurm.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/host/slurm/controller_source.hpp"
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

// The words of PrivateData whose records stay out of the snapshot. Every user can read that.
Names private_parts(const Arguments& arguments, const Installation& installation,
                    std::uint16_t private_data) {
  Names parts;
  if ((private_data & PRIVATE_DATA_NODES) != 0) parts.emplace_back("nodes");
  if ((private_data & PRIVATE_DATA_PARTITIONS) != 0) parts.emplace_back("partitions");
  if ((private_data & PRIVATE_DATA_RESERVATIONS) != 0) parts.emplace_back("reservations");
  if (parts.empty() || arguments.has("private")) return {};
  return load_policy(installation.policy()).settings.snapshot_shows_private ? Names{} : parts;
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
    take<Routing>(RecordKind::routing);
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

  // The records of the nodes are filed by partition, so they go with the partitions.
  void leave_out(std::string_view part) {
    using enum RecordKind;
    if (part == "partitions") left_out.insert({partition_list, partition, lua_records});
    if (part == "reservations") {
      left_out.insert(reservations);
      if (const auto lua = records.find({lua_records, ""}); lua != records.end()) {
        auto others = std::get<LuaRecords>(*lua->second);
        others.reservations.clear();
        lua->second = share(std::move(others));
      }
    } else {
      left_out.insert({nodes, hosts});
    }
    std::erase_if(records,
                  [this](const auto& each) { return left_out.contains(each.first.first); });
  }

  SnapshotRecords records;
  std::set<RecordKind> left_out;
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
  const std::uint16_t private_data = loaded_slurm_conf(libslurm).private_data;
  const bool are_private = (private_data & of_users) != 0;
  const bool has_accounts =
      taker.settings.has_accounting && (!are_private || arguments.has("accounts"));
  if (has_accounts) taker.take_users();
  const Names left_out = private_parts(arguments, installation, private_data);
  for (const std::string& part : left_out) taker.leave_out(part);

  AtomicReplacement replacement(target);
  replacement.stage_text(
      snapshot_text({taker.settings.name, started, has_accounts, taker.left_out}, taker.records));
  replacement.commit_without_backup();

  if (!taker.incomplete.empty()) {
    print_message(
        "note",
        "no command judges a job by the nodes of a partition with dynamic or hidden ones: " +
            names_listed(taker.incomplete));
  }
  if (!left_out.empty()) {
    print_message("note",
                  fmt::format("PrivateData keeps the {} out; site.snapshot_shows_private = true "
                              "puts them in, for every user to read",
                              names_listed(left_out)));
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
                                                  {"left_out", left_out},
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
