#include "spank/cli/compare/tally.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace spolicy {
namespace {

auto rank_of(const Example& example) {
  const GeneratedJob& job = example.job;
  return std::tuple(!example.could_run, job.options.size() + job.program.size(), job.command,
                    command_line_of(job).size());
}

bool have_same_options(const GeneratedJob& one, const GeneratedJob& other) {
  const auto updated = [](const GeneratedJob& job) { return job.update ? job.update->name : ""; };
  return updated(one) == updated(other) &&
         std::ranges::equal(one.options, other.options, {}, &GivenOption::name, &GivenOption::name);
}

void keep_if_good(std::vector<Example>& examples, Example example, std::size_t most) {
  auto rival = std::ranges::find_if(
      examples, [&](const Example& each) { return have_same_options(each.job, example.job); });
  if (rival == examples.end() && examples.size() == most) --rival;
  if (rival != examples.end()) {
    if (rank_of(*rival) <= rank_of(example)) return;
    examples.erase(rival);
  }
  const auto place = std::ranges::upper_bound(examples, rank_of(example), {}, rank_of);
  examples.insert(place, std::move(example));
}

}  // namespace

void Tally::add_stopped(const std::vector<FilterAction>& actions, std::size_t times) {
  std::set<std::string> places;
  for (const FilterAction& action : actions) {
    if (places.insert(action.place).second)
      stopped.try_emplace(action.place, StoppedGroup{action.subject}).first->second.count += times;
  }
}

std::optional<ComparedJob> Tally::add(const GeneratedJob& job, std::size_t times) {
  constexpr std::size_t most_kept = 8;  // Some of them will shorten to the same line.
  auto result = comparer_.compare(job);
  if (!result || job.is_step) return result;
  (job.update ? updates : submissions) += times;
  if (result->is_open) open += times;
  if (!result->differences.empty()) differing += times;
  if (!result->could_run) cannot_run += times;
  add_stopped(result->stopped, times);
  for (const Difference& difference : result->differences) {
    DifferenceGroup& group = groups_[difference.cause];
    keep_if_good(group.examples, {difference, job, result->could_run, !result->stopped.empty()},
                 most_kept);
    group.count += times;
    if (!result->could_run) group.cannot_run += times;
  }
  return result;
}

void Tally::shorten(Example& example, const GeneratedJob& plain) {
  const auto try_with = [&](const auto& change) {
    GeneratedJob job = example.job;
    change(job);
    const auto result = comparer_.compare(job);
    if (!result || result->could_run != example.could_run) return;
    const auto same =
        std::ranges::find(result->differences, example.difference.cause, &Difference::cause);
    if (same != result->differences.end())
      example = {*same, job, result->could_run, !result->stopped.empty()};
  };
  try_with([&](GeneratedJob& job) { job.user = plain.user; });
  try_with([&](GeneratedJob& job) { job.folder = plain.folder; });
  try_with([&](GeneratedJob& job) { job.command = plain.command; });
  try_with([&](GeneratedJob& job) { job.program = plain.program; });
  for (std::ptrdiff_t before = 0; before != std::ssize(example.job.options);) {
    before = std::ssize(example.job.options);
    for (std::ptrdiff_t at = before; at-- > 0;)
      try_with([at](GeneratedJob& job) { job.options.erase(job.options.begin() + at); });
  }
}

std::vector<DifferenceGroup> Tally::shortest_differences(const GeneratedJob& plain) {
  constexpr std::size_t most_shown = 3;
  std::vector<DifferenceGroup> all;
  for (auto [cause, group] : groups_) {
    for (Example& example : std::exchange(group.examples, {})) {
      // One that could not run is shown only where there is no other.
      if (!example.could_run && !group.examples.empty()) break;
      shorten(example, plain);
      keep_if_good(group.examples, std::move(example), most_shown);
    }
    all.push_back(std::move(group));
  }
  std::ranges::stable_sort(all, std::greater(), [](const DifferenceGroup& group) {
    return std::pair(group.count - group.cannot_run, group.count);
  });
  return all;
}

}  // namespace spolicy
