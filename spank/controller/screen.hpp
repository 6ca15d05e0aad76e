// Lets a submission through at once if every check surely holds.
//
// slurmctld comes to the gate with cold caches, so the time goes to each new line of code and of
// data. decide() touches many, to say why a job fails and to record it. The screen only ever says
// yes, and leaves every other job to decide().
#pragma once

#include <optional>
#include <vector>

#include "spank/controller/check_table.hpp"
#include "spank/controller/quick_job.hpp"

namespace spolicy {

class Screen {
 public:
  explicit Screen(const Sight& sight);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  // True only if decide() would accept the job, and leave nothing to record.
  bool clears(const LuaTable& job_desc, Site& site, Release release);

 private:
  class Pass;
  struct Slot {
    QuickJob::Reader reader;
    std::optional<QuickFact> reading;  // Of the job at hand.
  };

  const Sight& sight_;
  bool may_clear_;
  std::vector<Rule> checks_of_options_;
  CheckTable table_;
  std::vector<Slot> slots_;  // One for each of the table's facts.
};

}  // namespace spolicy
