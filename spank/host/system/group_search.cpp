#include "spank/host/system/group_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

constexpr std::size_t longest_group_name = 256;

std::optional<gid_t> as_gid(std::string_view name) {
  gid_t gid = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), gid);
  if (error != std::errc() || end != name.data() + name.size()) return std::nullopt;
  return gid;
}

}  // namespace

Answer GroupSearch::find(const GroupIds& ids, std::string_view wanted) {
  auto names = split(wanted, '\n');
  if (names.empty()) return all_groups(ids);
  if (names.size() + names_spent() <= ids.all.size()) return first_among(ids, names);

  Answer answer = all_groups(ids);
  const auto* value = std::get_if<Value>(&answer);
  if (value == nullptr) return answer;
  const List& groups = std::get<List>(*value);
  if (std::ranges::find_first_of(groups, names) != groups.end() || !directory_looks_down(ids)) {
    return answer;
  }
  // If the directory is down, some of the first few names are missing too.
  constexpr std::size_t names_tried = 8;
  names.resize(std::min(names.size(), names_tried));
  return first_among(ids, names);
}

Answer GroupSearch::all_groups(const GroupIds& ids) {
  List names;
  for (const gid_t gid : ids.all) {
    auto entry = name_of(gid);
    if (const auto* failure = std::get_if<Failure>(&entry)) return *failure;
    auto* name = std::get_if<std::string>(&entry);
    names.push_back(name != nullptr ? std::move(*name) : std::to_string(gid));
  }
  return Value{std::move(names)};
}

Answer GroupSearch::first_among(const GroupIds& ids, std::span<const std::string_view> names) {
  std::optional<std::string_view> missing;
  for (const std::string_view name : names) {
    if (name.size() > longest_group_name) continue;
    const auto entry = group_named(std::string(name), ids);
    if (const auto* failure = std::get_if<Failure>(&entry)) return *failure;
    if (const auto* group = std::get_if<NamedGroup>(&entry)) {
      // Some directories ignore case. A rule does not.
      if (group->has_user && group->name == name) return Value{List{group->name}};
    } else if (const auto gid = as_gid(name); !gid) {
      missing = name;
    } else if (std::ranges::binary_search(ids.all, *gid)) {
      const auto own_name = name_of(*gid);
      if (const auto* failure = std::get_if<Failure>(&own_name)) return *failure;
      if (std::holds_alternative<Absent>(own_name)) return Value{List{std::to_string(*gid)}};
    }
  }
  if (!missing || !directory_looks_down(ids)) return Value{List{}};
  return Failure{
      fmt::format("the user database may be down: it knows no group \"{}\", and has no name for "
                  "one of the user's groups",
                  printable(*missing))};
}

// A directory that is down often answers "no such entry". The user's own groups then lose their
// names too. A directory's ids are above the system's, so the highest are tried.
bool GroupSearch::directory_looks_down(const GroupIds& ids) {
  constexpr std::size_t ids_tried = 3;
  const auto has_no_name = [this](gid_t gid) {
    return !std::holds_alternative<std::string>(name_of(gid));
  };
  const auto highest = std::span(ids.all).last(std::min(ids.all.size(), ids_tried));
  return has_no_name(ids.primary) || (thorough_ && std::ranges::any_of(highest, has_no_name));
}

}  // namespace spolicy
