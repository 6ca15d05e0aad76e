#include "spank/host/system/submitting_user.hpp"

#include <unistd.h>

#include <algorithm>

namespace spolicy {

const Lookup<User>& SubmittingUser::entry() {
  if (!entry_) entry_ = name_ ? find_user(*name_) : find_user(getuid());
  return *entry_;
}

Answer SubmittingUser::name() { return name_ ? Value{*name_} : user_name(entry(), getuid()); }

Answer SubmittingUser::uid() {
  if (!name_) return Value{Count{getuid()}};
  if (std::holds_alternative<Absent>(entry())) return Unknown{};
  return with_entry<Answer>(entry(), [](const User& user) { return Value{Count{user.uid}}; });
}

Answer SubmittingUser::primary_group() {
  const auto named = [this](gid_t gid) { return group_name(name_of(gid), gid); };
  if (!name_) return named(getgid());
  if (std::holds_alternative<Absent>(entry())) return Unknown{};
  return with_entry<Answer>(entry(), [&](const User& user) { return named(user.gid); });
}

Answer SubmittingUser::groups(std::string_view wanted) {
  if (!ids_)
    ids_ = name_ ? with_entry<Lookup<GroupIds>>(entry(), group_ids_of) : process_group_ids();
  if (std::holds_alternative<Absent>(*ids_)) return Unknown{};
  return with_entry<Answer>(*ids_, [&](const GroupIds& ids) { return find(ids, wanted); });
}

Lookup<GroupSearch::NamedGroup> SubmittingUser::group_named(const std::string& name,
                                                            const GroupIds& ids) {
  const auto [known, is_new] = by_name_.try_emplace(name);
  if (!is_new) return known->second;
  return known->second = with_entry<Lookup<NamedGroup>>(find_group(name), [&](const Group& group) {
           return NamedGroup{group.name, std::ranges::binary_search(ids.all, group.gid)};
         });
}

Lookup<std::string> SubmittingUser::name_of(gid_t gid) {
  const auto [known, is_new] = by_gid_.try_emplace(gid);
  if (is_new) known->second = find_group_name(gid);
  return known->second;
}

}  // namespace spolicy
