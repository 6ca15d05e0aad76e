#include "spank/cli/compare/tally.hpp"

#include <algorithm>
#include <set>

namespace spolicy {

void Tally::add_stopped(const std::vector<FilterAction>& actions, std::size_t times) {
  std::set<std::string> places;
  for (const FilterAction& action : actions) {
    if (places.insert(action.place).second)
      stopped.try_emplace(action.place, StoppedGroup{action.subject}).first->second.count += times;
  }
}

std::optional<bool> Tally::add(const GeneratedJob& job, std::size_t times) {
  const auto result = comparer_.compare(job);
  if (!result) return std::nullopt;
  submissions += times;
  if (result->is_open) open += times;
  if (!result->differences.empty()) differing += times;
  add_stopped(result->stopped, times);
  const auto length = [](const GeneratedJob& each) {
    return std::tuple(each.options.size(), each.command, command_line_of(each).size());
  };
  for (const Difference& difference : result->differences) {
    DifferenceGroup& group = groups_[difference.cause];
    if (group.count == 0 || length(job) < length(group.job))
      group = {difference, job, group.count, !result->stopped.empty()};
    group.count += times;
  }
  return result->is_new;
}

void Tally::try_in_place(DifferenceGroup& group, const GeneratedJob& job) {
  const auto result = comparer_.compare(job);
  if (!result) return;
  const auto same =
      std::ranges::find(result->differences, group.difference.cause, &Difference::cause);
  if (same != result->differences.end())
    group = {*same, job, group.count, !result->stopped.empty()};
}

std::vector<DifferenceGroup> Tally::shortest_differences(const GeneratedJob& plain) {
  std::vector<DifferenceGroup> all;
  for (auto [cause, group] : groups_) {
    try_in_place(group, {group.job.command, group.job.options, plain.user, group.job.folder});
    try_in_place(group, {group.job.command, group.job.options, group.job.user, plain.folder});
    try_in_place(group, {plain.command, group.job.options, group.job.user, group.job.folder});
    for (std::size_t before = 0; before != group.job.options.size();) {
      before = group.job.options.size();
      for (std::size_t at = before; at-- > 0;) {
        GeneratedJob shorter = group.job;
        shorter.options.erase(shorter.options.begin() + static_cast<std::ptrdiff_t>(at));
        try_in_place(group, shorter);
      }
    }
    all.push_back(std::move(group));
  }
  std::ranges::stable_sort(all, std::greater(), &DifferenceGroup::count);
  return all;
}

}  // namespace spolicy
