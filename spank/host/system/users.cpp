#include "spank/host/system/users.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>
#include <vector>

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
UserLookup user_by(int (*get)(Key, passwd*, char*, std::size_t, passwd**), Key key) {
  std::vector<char> buffer;
  const auto entry = look_up(get, key, buffer);
  if (const auto* failure = std::get_if<Failure>(&entry)) return *failure;
  const auto* found = std::get_if<passwd>(&entry);
  if (found == nullptr) return Absent{};
  return User{found->pw_name, found->pw_uid, found->pw_gid};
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

}  // namespace

UserLookup find_user(uid_t uid) { return user_by(getpwuid_r, uid); }

UserLookup find_user(const std::string& name) { return user_by(getpwnam_r, name.c_str()); }

Answer user_name(uid_t uid) {
  const UserLookup entry = find_user(uid);
  if (const auto* failure = std::get_if<Failure>(&entry)) return *failure;
  const auto* user = std::get_if<User>(&entry);
  return Value{user != nullptr ? user->name : std::to_string(uid)};
}

Answer groups_of(const User& user) {
  int count = 64;
  std::vector<gid_t> gids;
  do {
    gids.resize(static_cast<std::size_t>(count));
  } while (getgrouplist(user.name.c_str(), user.gid, gids.data(), &count) < 0 &&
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

}  // namespace spolicy
