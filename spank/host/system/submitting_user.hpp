// The user of a client command. Each entry of the user database is looked up once at most.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "spank/host/system/group_search.hpp"

namespace spolicy {

class SubmittingUser final : public GroupSearch {
 public:
  // Without a name, the answers are for the process's real ids.
  explicit SubmittingUser(std::optional<std::string> name) : name_(std::move(name)) {}
  Answer name();
  Answer uid();
  Answer primary_group();
  Answer groups(std::string_view wanted);

 private:
  Lookup<NamedGroup> group_named(const std::string& name, const GroupIds& ids) override;
  Lookup<std::string> name_of(gid_t gid) override;
  [[nodiscard]] std::size_t names_spent() const override { return by_name_.size(); }
  const Lookup<User>& entry();

  std::optional<std::string> name_;
  std::optional<Lookup<User>> entry_;
  std::optional<Lookup<GroupIds>> ids_;
  std::map<std::string, Lookup<NamedGroup>> by_name_;
  std::map<gid_t, Lookup<std::string>> by_gid_;
};

}  // namespace spolicy
