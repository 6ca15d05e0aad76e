#include "spank/host/system/users.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>
#include <vector>

namespace spolicy {
namespace {

User copy_of(const passwd& entry) { return {entry.pw_name, entry.pw_uid, entry.pw_gid}; }

Group copy_of(const group& entry) {
  Group copy{entry.gr_name, entry.gr_gid};
  for (char* const* member = entry.gr_mem; member != nullptr && *member != nullptr; ++member) {
    copy.members.emplace_back(*member);
  }
  return copy;
}

// Calls one of the get*_r functions, with a buffer that grows until the entry fits.
template <class Key, class Entry>
auto look_up(int (*get)(Key, Entry*, char*, std::size_t, Entry**), Key key)
    -> Lookup<decltype(copy_of(Entry{}))> {
  // Each retry asks the directory server again, so the first buffer holds most groups.
  constexpr std::size_t first_size = std::size_t{1} << 14;
  constexpr std::size_t largest_size = std::size_t{1} << 26;
  std::vector<char> buffer;
  Entry entry{};
  Entry* found = nullptr;
  int error = ERANGE;
  for (auto size = first_size; error == ERANGE && size <= largest_size; size *= 16) {
    buffer.resize(size);
    errno = 0;
    error = get(key, &entry, buffer.data(), size, &found);
  }
  if (found != nullptr) return copy_of(entry);
  if (error == 0 || error == ESRCH) return Absent{};
  // glibc gives 0 for "no such entry". ENOENT is from a service that cannot reach its daemon.
  return Failure{
      "cannot read the user database: " +
      (error == ENOENT ? "a name service is unavailable" : std::generic_category().message(error))};
}

GroupIds sorted_ids(gid_t primary, std::vector<gid_t> gids) {
  gids.push_back(primary);
  std::sort(gids.begin(), gids.end());
  gids.erase(std::unique(gids.begin(), gids.end()), gids.end());
  return {primary, {gids.begin(), gids.end()}};  // The copy has no spare capacity.
}

}  // namespace

Lookup<User> find_user(uid_t uid) { return look_up(getpwuid_r, uid); }
Lookup<User> find_user(const std::string& name) { return look_up(getpwnam_r, name.c_str()); }
Lookup<Group> find_group(gid_t gid) { return look_up(getgrgid_r, gid); }
Lookup<Group> find_group(const std::string& name) { return look_up(getgrnam_r, name.c_str()); }

Lookup<std::string> find_group_name(gid_t gid) {
  return with_entry<Lookup<std::string>>(find_group(gid),
                                         [](const Group& found) { return found.name; });
}

Answer user_name(const Lookup<User>& entry, uid_t uid) {
  if (const auto* failure = std::get_if<Failure>(&entry)) return *failure;
  const auto* user = std::get_if<User>(&entry);
  return Value{user != nullptr ? user->name : std::to_string(uid)};
}

Answer group_name(const Lookup<std::string>& entry, gid_t gid) {
  if (const auto* failure = std::get_if<Failure>(&entry)) return *failure;
  const auto* name = std::get_if<std::string>(&entry);
  return Value{name != nullptr ? *name : std::to_string(gid)};
}

GroupIds group_ids_of(const User& user) {
  int count = 4096;
  std::vector<gid_t> gids;
  do {
    gids.resize(static_cast<std::size_t>(count));
  } while (getgrouplist(user.name.c_str(), user.gid, gids.data(), &count) < 0 &&
           std::cmp_greater(count, gids.size()));
  gids.resize(static_cast<std::size_t>(count));
  return sorted_ids(user.gid, std::move(gids));
}

Lookup<GroupIds> process_group_ids() {
  const int count = std::max(getgroups(0, nullptr), 0);
  std::vector<gid_t> gids(static_cast<std::size_t>(count));
  if (getgroups(count, gids.data()) < 0) {
    return Failure{fmt::format("cannot list this process's groups: {}", std::strerror(errno))};
  }
  return sorted_ids(getgid(), std::move(gids));
}

}  // namespace spolicy
