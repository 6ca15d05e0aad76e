// The cluster's records in slurmctld. Lua shows the partitions as they are now, and all else comes
// from the snapshot.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "spank/controller/slurm_lua.hpp"
#include "spank/host/snapshot/snapshot_file.hpp"
#include "spank/host/system/file_state.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// It parses each record once for each new snapshot.
class KeptSnapshot {
 public:
  // Call it once for each request that needs a record. It costs one stat(2).
  void refresh(const SnapshotSetting& setting, std::string_view cluster);
  // Null if the snapshot cannot be used.
  SharedRecord fetch(RecordKind kind, const std::string& name);
  // A line for the log, once each time that the snapshot stops being usable.
  std::optional<std::string> take_notice() { return std::exchange(notice_, std::nullopt); }

 private:
  void note_problem(const UnusableSnapshot& error);

  std::string path_;
  std::optional<FileState> state_;
  std::unique_ptr<SnapshotFile> file_;
  SnapshotRecords records_;
  bool is_current_ = false;
  bool is_reported_ = false;
  std::optional<std::string> notice_;
};

// For one request.
class ControllerCluster final : public ClusterSource {
 public:
  ControllerCluster(const LuaTable& part_list, KeptSnapshot& snapshot)
      : part_list_(part_list), snapshot_(snapshot) {}
  SharedRecord fetch(RecordKind kind, const std::string& name) override;

 private:
  SharedRecord partition_record(RecordKind kind, const std::string& name);

  const LuaTable& part_list_;
  KeptSnapshot& snapshot_;
};

}  // namespace spolicy
