// `spolicy report`: summarises audit lines by rule, user and day.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "spank/cli/common/arguments.hpp"
#include "spank/cli/report/audit_reader.hpp"
#include "spank/cli/report/summary.hpp"

namespace spolicy {

// What `report --json` prints. `replay --json` adds keys to it.
nlohmann::json report_json(const Summary& summary, const LineCounts& lines);

ExitStatus run_report(const Arguments& arguments);

}  // namespace spolicy
