// Counts the differences by cause, and keeps the shortest job for each.
#pragma once

#include <map>

#include "spank/cli/compare/comparison.hpp"

namespace spolicy {

struct DifferenceGroup {
  Difference difference;  // Of `job`.
  GeneratedJob job;
  std::size_t count = 0;
  bool was_stopped = false;  // The filter went on without a program that it wanted to run.
};

struct StoppedGroup {
  std::string action;  // The first at this place.
  std::size_t count = 0;
};

class Tally {
 public:
  explicit Tally(Comparer& comparer) : comparer_(comparer) {}

  // Returns whether the job has reached something new, or nothing if the command would refuse it.
  std::optional<bool> add(const GeneratedJob& job, std::size_t times);
  void add_stopped(const std::vector<FilterAction>& actions, std::size_t times);
  // The most common first. Each has lost the options that its difference does not need, and has the
  // command, user and folder of `plain` where those show it too.
  std::vector<DifferenceGroup> shortest_differences(const GeneratedJob& plain);

  std::size_t submissions = 0;
  std::size_t differing = 0;
  std::size_t open = 0;
  std::size_t skipped = 0;                      // Past jobs that cannot be compared.
  std::map<std::string, StoppedGroup> stopped;  // By the filter's line.

 private:
  void try_in_place(DifferenceGroup& group, const GeneratedJob& job);

  Comparer& comparer_;
  std::map<std::string, DifferenceGroup> groups_;
};

}  // namespace spolicy
