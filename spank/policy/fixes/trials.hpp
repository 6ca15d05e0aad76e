// Tries edits to a job: it makes them, parses the result as Slurm would, and decides again.
#pragma once

#include <chrono>
#include <compare>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "spank/policy/decide.hpp"
#include "spank/policy/fixes/edited_input.hpp"

namespace spolicy {

// A submission in a command, with all that it takes to decide it again.
struct CommandJob {
  const Policy& policy;
  const Invocation& invocation;
  const Submission& submission;  // As it was read from `invocation`.
  Site& site;
  DecideOptions options;
};

// One thing that a rule has against one component. It stays the same while the job's numbers
// change.
struct Objection {
  std::string rule;
  std::size_t component = 0;
  const void* entry = nullptr;  // The Entry or the LuaExpression. Null for a lint or a rewrite.
  friend std::strong_ordering operator<=>(const Objection&, const Objection&) = default;
};
std::vector<Objection> objections_in(const Finding& finding);

struct TriedJob {
  JobEdits edits;
  Submission submission;
  Decision decision;
  // Of the findings that refuse or warn. Null for a lint or a rewrite.
  std::map<Objection, const FailedEntry*> objections;

  [[nodiscard]] bool has(const Objection& objection) const {
    return objections.contains(objection);
  }
  // One that `earlier` does not have.
  [[nodiscard]] std::optional<Objection> new_since(const TriedJob& earlier) const;
};
using Tried = std::shared_ptr<const TriedJob>;

class Trials {
 public:
  Trials(CommandJob job, const Decision& decision);
  Trials(const Trials&) = delete;
  Trials& operator=(const Trials&) = delete;

  [[nodiscard]] const CommandJob& job() const { return job_; }
  [[nodiscard]] const Tried& original() const { return original_; }
  // Null if Slurm would refuse the result, an edit has no effect, a rule that was judged has a
  // fault or is no longer judged, or the time is up.
  Tried run(const JobEdits& edits, EditPlace place = EditPlace::where_typed);

  // Each call allows this much more CPU time.
  void start_clock() { quick_options_.lua_time = &time_.emplace(std::chrono::milliseconds(300)); }
  [[nodiscard]] bool is_out_of_time() const { return time_->was_spent(); }
  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  [[nodiscard]] bool is_sound(const TriedJob& tried) const;

  CommandJob job_;
  DecideOptions quick_options_;  // No one reads a trial's messages or facts.
  Tried original_;
  std::optional<TimeBudget> time_;
  std::size_t count_ = 0;
};

}  // namespace spolicy
