// A cluster's records, from the controller. Each kind of request is sent once at most.
#pragma once

#include <optional>
#include <string>

#include "spank/cluster/model/cluster.hpp"
#include "spank/host/slurm/accounting_records.hpp"
#include "spank/host/slurm/controller_records.hpp"

namespace spolicy {

class ControllerSource final : public ClusterSource {
 public:
  explicit ControllerSource(ControllerRecords& records) : records_(records) {}
  SharedRecord fetch(RecordKind kind, const std::string& name) override;
  // The names of all users, whose records then cost no further request. Throws as Cluster does.
  Names load_all_users();
  // The records of these users then cost no further request.
  void load_users(const Names& names);

 private:
  SharedRecord record_of(RecordKind kind, const std::string& name);
  SharedRecord partition_record(RecordKind kind, const std::string& name);
  SharedRecord user_record(const std::string& name);
  const AccountingRecords& qos_records();

  ControllerRecords& records_;
  std::optional<AccountingRecords> accounting_;
  Names asked_users_;  // Those that `accounting_` is about, in lower case and sorted.
  bool has_all_users_ = false;
};

// From the value of AccountingStorageType.
bool uses_slurmdbd(std::string_view storage_type);

}  // namespace spolicy
