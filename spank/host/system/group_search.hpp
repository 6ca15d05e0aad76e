// Answers Question::groups for one user, with as few look-ups as it can.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "spank/host/system/users.hpp"

namespace spolicy {

// Each gate derives from it, to keep the entries in its own way.
class GroupSearch {
 public:
  GroupSearch() = default;
  GroupSearch(const GroupSearch&) = delete;
  GroupSearch& operator=(const GroupSearch&) = delete;
  virtual ~GroupSearch() = default;

  // `wanted` is the question's key. A group without a name is given as its number.
  Answer find(const GroupIds& ids, std::string_view wanted);
  // From now on, it takes a few more look-ups to tell a missing group from a directory that is
  // down.
  void be_thorough() { thorough_ = true; }

 protected:
  struct NamedGroup {
    std::string name;
    bool has_user = false;
  };

 private:
  virtual Lookup<NamedGroup> group_named(const std::string& name, const GroupIds& ids) = 0;
  virtual Lookup<std::string> name_of(gid_t gid) = 0;
  // How many names have been looked up for this user alone.
  [[nodiscard]] virtual std::size_t names_spent() const { return 0; }

  Answer all_groups(const GroupIds& ids);
  Answer first_among(const GroupIds& ids, std::span<const std::string_view> names);
  bool directory_looks_down(const GroupIds& ids);

  bool thorough_ = false;
};

}  // namespace spolicy
