// What a Site can answer without Slurm: the user database, this host, and the date.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "spank/policy/model/site.hpp"

namespace spolicy {

struct Account {
  std::string name;
  uid_t uid = 0;
  gid_t gid = 0;
};
using AccountEntry = std::variant<Absent, Failure, Account>;

AccountEntry find_account(uid_t uid);
AccountEntry find_account(const std::string& name);

// A user or group that has no name goes by its number, so that no rule takes it for absent.
Answer user_name(uid_t uid);
Answer groups_of(const Account& account);
Answer process_groups();

Answer short_host_name();
// "rocky9", from the text of os-release.
std::optional<std::string> os_name(std::string_view os_release);
Answer host_os();
Answer current_directory();
Answer local_date();

}  // namespace spolicy
