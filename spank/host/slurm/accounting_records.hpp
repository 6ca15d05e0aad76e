// Reads users, associations and QOS from the controller's own copy of the accounting database.
#pragma once

#include <slurm/slurm.h>

#include <map>
#include <string>

#include "spank/cluster/model/records.hpp"

namespace spolicy {

// The keys are in lower case.
struct AccountingRecords {
  std::map<std::string, Qos> qos;
  std::map<std::string, UserAccounts> users;
  Names accounts;
  Tres qos_priorities;
};

AccountingRecords read_accounting(void* libslurm, const assoc_mgr_info_msg_t& message);

}  // namespace spolicy
