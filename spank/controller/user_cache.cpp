#include "spank/controller/user_cache.hpp"

#include "spank/host/system/users.hpp"

namespace spolicy {
namespace {

constexpr std::chrono::seconds user_kept_for{60};
constexpr std::chrono::seconds user_fresh_for{1};
constexpr std::size_t most_users_kept = 10'000;

Answer groups_of_uid(uid_t uid) {
  const UserLookup entry = find_user(uid);
  if (const auto* user = std::get_if<User>(&entry)) return groups_of(*user);
  if (const auto* failure = std::get_if<Failure>(&entry)) return *failure;
  return Unknown{};
}

}  // namespace

UserCache::Known& UserCache::entry(uid_t uid) {
  if (users_.size() >= most_users_kept) users_.clear();
  const auto now = Clock::now();
  Known& known = users_.try_emplace(uid, Known{now}).first->second;
  if (now - known.since > user_kept_for) known = {now};
  return known;
}

Answer UserCache::name(uid_t uid) {
  Known& known = entry(uid);
  if (!known.name) known.name = user_name(uid);
  return *known.name;
}

Answer UserCache::groups(uid_t uid) {
  Known& known = entry(uid);
  if (!known.groups) known.groups = groups_of_uid(uid);
  return *known.groups;
}

bool UserCache::forget_old_groups(uid_t uid) {
  const auto found = users_.find(uid);
  if (found == users_.end() || !found->second.groups ||
      Clock::now() - found->second.since < user_fresh_for) {
    return false;
  }
  users_.erase(found);
  return true;
}

}  // namespace spolicy
