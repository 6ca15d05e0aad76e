// Reads audit lines from files, as bare JSON or with the header that a syslog daemon adds.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "spank/cli/common/arguments.hpp"
#include "spank/cli/common/input_file.hpp"
#include "spank/host/audit/record.hpp"

namespace spolicy {

struct RepeatedRecord {
  Record record;
  std::size_t times = 1;  // rsyslog can fold equal messages into one line.
};
// One of the plain lines that a gate logs for a fault.
struct FaultLine {};
// A blank line, or one that another program logged.
struct OtherLine {
  bool blank = false;
};
using LogLine = std::variant<RepeatedRecord, FaultLine, OtherLine, Failure>;

LogLine read_log_line(std::string_view line);

struct DamagedLine {
  std::string file;
  std::size_t line = 0;
  std::string reason;
};

inline constexpr std::size_t most_kept_damaged = 100;

struct LineCounts {
  std::optional<std::size_t> sacct;  // The jobs in files from sacct, if there was such a file.
  std::size_t plugin = 0;
  std::size_t controller = 0;
  bool has_job_without_id = false;  // One that the plugin accepted.
  std::size_t faults = 0;
  std::size_t other = 0;
  std::size_t damaged = 0;
  std::vector<DamagedLine> first_damaged;  // The rest are named only on standard error.

  void add_damaged(const DamagedLine& line) {
    if (++damaged <= most_kept_damaged) first_damaged.push_back(line);
  }
};

void warn_of(const DamagedLine& damaged);

// Visits each record that matches --gate, in the files named as operands. "-" is standard input.
// `read_other_format` gets each file first, and says whether it has read it.
LineCounts read_audit_files(
    const Arguments& arguments, const std::function<void(const RepeatedRecord&)>& visit,
    const std::function<bool(InputFile&, LineCounts&)>& read_other_format = {});
// Notes for the summary, such as how many lines were damaged. Often empty.
std::string line_notes(const LineCounts& lines);

}  // namespace spolicy
