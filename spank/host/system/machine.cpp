#include "spank/host/system/machine.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <ctime>
#include <utility>
#include <vector>

#include "parser/values/text.hpp"
#include "spank/host/system/policy_files.hpp"

namespace spolicy {
namespace {

// Calls one of the get*_r functions, with a buffer that grows until the entry fits.
template <class Key, class Entry>
std::variant<Absent, Failure, Entry> look_up(int (*get)(Key, Entry*, char*, std::size_t, Entry**),
                                             Key key, std::vector<char>& buffer) {
  buffer.resize(std::max<std::size_t>(buffer.size(), 4096));
  Entry entry{};
  Entry* found = nullptr;
  int error = 0;
  while ((error = get(key, &entry, buffer.data(), buffer.size(), &found)) == ERANGE) {
    buffer.resize(buffer.size() * 4);
  }
  if (found != nullptr) return entry;
  // Some name services report "no such entry" as an error.
  if (error == 0 || error == ENOENT || error == ESRCH) return Absent{};
  return Failure{fmt::format("cannot read the user database: {}", std::strerror(error))};
}

template <class Key>
AccountEntry account_by(int (*get)(Key, passwd*, char*, std::size_t, passwd**), Key key) {
  std::vector<char> buffer;
  const auto entry = look_up(get, key, buffer);
  if (const auto* failure = std::get_if<Failure>(&entry)) return *failure;
  const auto* found = std::get_if<passwd>(&entry);
  if (found == nullptr) return Absent{};
  return Account{found->pw_name, found->pw_uid, found->pw_gid};
}

Answer group_names(std::vector<gid_t> gids) {
  std::sort(gids.begin(), gids.end());
  gids.erase(std::unique(gids.begin(), gids.end()), gids.end());
  List names;
  std::vector<char> buffer;
  for (const gid_t gid : gids) {
    const auto entry = look_up(getgrgid_r, gid, buffer);
    if (const auto* failure = std::get_if<Failure>(&entry)) return *failure;
    const auto* found = std::get_if<group>(&entry);
    names.push_back(found != nullptr ? found->gr_name : std::to_string(gid));
  }
  return Value{std::move(names)};
}

std::optional<std::string_view> os_release_field(std::string_view text, std::string_view prefix) {
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with(prefix)) continue;
    const std::string_view value = trim(line.substr(prefix.size()));
    const bool quoted = value.size() >= 2 && (value.front() == '"' || value.front() == '\'');
    return quoted ? value.substr(1, value.size() - 2) : value;
  }
  return std::nullopt;
}

}  // namespace

AccountEntry find_account(uid_t uid) { return account_by(getpwuid_r, uid); }

AccountEntry find_account(const std::string& name) { return account_by(getpwnam_r, name.c_str()); }

Answer user_name(uid_t uid) {
  const AccountEntry entry = find_account(uid);
  if (const auto* failure = std::get_if<Failure>(&entry)) return *failure;
  const auto* account = std::get_if<Account>(&entry);
  return Value{account != nullptr ? account->name : std::to_string(uid)};
}

Answer groups_of(const Account& account) {
  int count = 64;
  std::vector<gid_t> gids;
  do {
    gids.resize(static_cast<std::size_t>(count));
  } while (getgrouplist(account.name.c_str(), account.gid, gids.data(), &count) < 0 &&
           std::cmp_greater(count, gids.size()));
  gids.resize(static_cast<std::size_t>(count));
  return group_names(std::move(gids));
}

Answer process_groups() {
  const int count = std::max(getgroups(0, nullptr), 0);
  std::vector<gid_t> gids(static_cast<std::size_t>(count));
  if (getgroups(count, gids.data()) < 0) {
    return Failure{fmt::format("cannot list this process's groups: {}", std::strerror(errno))};
  }
  gids.push_back(getgid());
  return group_names(std::move(gids));
}

Answer short_host_name() {
  std::array<char, HOST_NAME_MAX + 1> buffer{};
  if (gethostname(buffer.data(), buffer.size()) != 0) return Absent{};
  const std::string_view name = buffer.data();
  return Value{std::string(name.substr(0, name.find('.')))};
}

std::optional<std::string> os_name(std::string_view os_release) {
  const auto name = os_release_field(os_release, "ID=");
  if (!name) return std::nullopt;
  const std::string_view version = os_release_field(os_release, "VERSION_ID=").value_or("");
  return fmt::format("{}{}", *name, version.substr(0, version.find('.')));
}

Answer host_os() {
  for (const char* path : {"/etc/os-release", "/usr/lib/os-release"}) {
    const FileText text = read_regular_file(path);
    if (!std::holds_alternative<std::string>(text)) continue;
    if (auto name = os_name(std::get<std::string>(text))) return Value{std::move(*name)};
  }
  return Absent{};
}

Answer current_directory() {
  std::array<char, PATH_MAX> buffer{};
  if (getcwd(buffer.data(), buffer.size()) == nullptr) return Absent{};
  return Value{std::string(buffer.data())};
}

Answer local_date() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  if (localtime_r(&now, &local) == nullptr) return Absent{};
  return Value{Date{local.tm_year + 1900, local.tm_mon + 1, local.tm_mday}};
}

}  // namespace spolicy
