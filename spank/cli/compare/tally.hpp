// Counts the differences by cause, and keeps the shortest jobs for each.
#pragma once

#include <map>

#include "spank/cli/compare/comparison.hpp"

namespace spolicy {

struct Example {
  Difference difference;
  GeneratedJob job;
  bool could_run = true;
  bool was_stopped = false;  // The filter went on without a program that it wanted to run.
};

struct DifferenceGroup {
  std::vector<Example> examples;  // The best comes first. No two have the same options.
  std::size_t count = 0;
  std::size_t cannot_run = 0;  // Of those.
};

struct StoppedGroup {
  std::string action;  // The first at this place.
  std::size_t count = 0;
};

class Tally {
 public:
  explicit Tally(Comparer& comparer) : comparer_(comparer) {}

  // Returns what Comparer::compare does.
  std::optional<ComparedJob> add(const GeneratedJob& job, std::size_t times);
  void add_stopped(const std::vector<FilterAction>& actions, std::size_t times);
  // Those with the most jobs that could run come first. Each example has lost the options that its
  // difference does not need, and has the command, user and folder of `plain` where those will do.
  std::vector<DifferenceGroup> shortest_differences(const GeneratedJob& plain);

  std::size_t submissions = 0;
  std::size_t updates = 0;
  std::size_t differing = 0;
  std::size_t cannot_run = 0;  // Of those that differ.
  std::size_t open = 0;
  std::size_t skipped = 0;                      // Past jobs that cannot be compared.
  std::map<std::string, StoppedGroup> stopped;  // By the filter's line.

 private:
  void shorten(Example& example, const GeneratedJob& plain);

  Comparer& comparer_;
  std::map<std::string, DifferenceGroup> groups_;
};

}  // namespace spolicy
