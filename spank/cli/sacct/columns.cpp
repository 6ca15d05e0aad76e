#include "spank/cli/sacct/columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <cstdlib>
#include "parser/model/release.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

using Cell = std::string_view;

// "12", "12_3", "12_[1-5%2]" or "12+1", and for a step also ".batch" or ".0".
bool holds_job_id(Cell cell, Cell /*delimiter*/) {
  Cursor rest{cell};
  if (rest.take_while(decimal_digits).empty()) return false;
  if (rest.skip("_[")) {
    rest.take_while("0123456789,-:%.");
    if (!rest.skip("]") && !rest.rest.empty() && rest.rest != "+") return false;
  }
  return made_of(rest.rest, "0123456789_+.abcdefghijklmnopqrstuvwxyz");
}

bool holds_anything(Cell /*cell*/, Cell /*delimiter*/) { return true; }
bool holds_word(Cell cell, Cell delimiter) {
  return !has_part(cell, delimiter) && !has_part(cell, "\n");
}
bool holds_name(Cell cell, Cell delimiter) {
  return holds_word(cell, delimiter) && cell.find_first_of(" =/:") == Cell::npos;
}
bool holds_names(Cell cell, Cell delimiter) {
  return holds_name(cell, delimiter == "," ? "|" : delimiter) &&
         (delimiter != "," || (!cell.starts_with(',') && !cell.ends_with(',')));
}
bool holds_amount(Cell cell, Cell delimiter) {
  return holds_word(cell, delimiter) && made_of(cell, "0123456789.?KMGTPcn");
}
bool holds_date(Cell cell, Cell delimiter) {
  const bool is_usual = has_part(cell, "T") && made_of(cell, "0123456789-T:");
  if (is_usual) return cell.size() == sizeof "2030-01-31T12:00:00" - 1;
  // SLURM_TIME_FORMAT gives other forms.
  return cell.empty() || is_keyword(cell, {"Unknown", "None"}) ||
         (holds_word(cell, delimiter) && !has_part(cell, "=") &&
          cell.find_first_of(decimal_digits) != Cell::npos);
}
bool holds_time(Cell cell, Cell /*delimiter*/) {
  return cell.empty() || is_keyword(cell, {"UNLIMITED", "Partition_Limit", "INVALID"}) ||
         (made_of(cell, "0123456789-:") && std::ranges::count(cell, ':') == 2 && parse_time(cell));
}
bool holds_resources(Cell cell, Cell delimiter) {
  for (Cursor rest{cell}; !rest.done();) {
    Cursor element{rest.take_field(",")};
    const Cell name = element.take_field("=");
    if (name.empty() || has_part(name, " ") || element.done() || !holds_amount(element.rest, " ") ||
        (delimiter != ":" && delimiter != "/" && has_part(name, delimiter)))
      return false;
  }
  return !cell.ends_with(',');
}
bool holds_constraints(Cell cell, Cell /*delimiter*/) {
  return cell.empty() ||
         (cell.find_first_of(" /\n") == Cell::npos && !Cursor{cell}.at_one_of("|,") &&
          !cell.ends_with('|') && !cell.ends_with(','));
}
bool holds_folder(Cell cell, Cell /*delimiter*/) { return cell.empty() || cell.starts_with('/'); }
bool holds_command(Cell cell, Cell delimiter) {
  return (holds_word(cell, delimiter) && !has_part(cell.substr(0, cell.find(' ')), "=")) ||
         (command_named(cell.substr(0, cell.find(' '))) &&
          (delimiter == "/" || !has_part(cell.substr(0, cell.find(' ')), delimiter)));
}
// Other columns hold dates, times and lists.
bool holds_other(Cell cell, Cell delimiter) {
  return holds_word(cell, delimiter) ||
         (delimiter.size() == 1 && has_part(",:-/ ", delimiter) && !has_part(cell, "\n"));
}

// sacct writes 1536 MiB as "1.50G", and 2048 nodes as "2K". It has other fractions only under
// --units, which rounds: one node is then "0.00G".
std::optional<Count> sacct_amount(Cell cell, bool is_memory, SacctJob& job) {
  constexpr double largest = 1e18;
  Cursor rest{cell};
  const std::string number(rest.take_while("0123456789."));
  if (number.empty()) return std::nullopt;
  if (has_part(number, ".") && !rest.done() &&
      (number.starts_with('0') || !number.ends_with(".50"))) {
    job.warning =
        "has amounts that sacct has rounded, so they are unknown. Write it without --units.";
    return std::nullopt;
  }
  double amount = std::strtod(number.c_str(), nullptr);
  if (const std::size_t unit = Cell(" KMGTP").find(rest.done() ? '?' : rest.rest.front());
      unit != Cell::npos) {
    amount *= std::pow(1024, static_cast<int>(unit) - (is_memory ? 2 : 0));
  }
  return std::llround(std::min(amount, largest));
}

// A step keeps the id 0.
void read_job_id(Cell cell, SacctJob& job) {
  if (has_part(cell.substr(0, cell.find('[')), ".")) return;
  const auto [number, rest] = leading_number(cell);
  job.id = number.value_or(0);
  job.kind = rest.empty()            ? SacctJob::Kind::single
             : rest.starts_with('_') ? SacctJob::Kind::array
                                     : SacctJob::Kind::heterogeneous;
}

// It does not show which rows are of one submission.
void read_raw_job_id(Cell cell, SacctJob& job) {
  if (job.id == 0 && !has_part(cell, ".")) job.id = parse_integer(cell).value_or(0);
}

template <std::optional<std::string> SacctJob::*member>
void read_text(Cell cell, SacctJob& job) {
  job.*member = cell;
}

void read_day(Cell cell, SacctJob& job) {
  if (const auto day = parse_value(Type::date, cell.substr(0, sizeof "2030-01-31" - 1))) {
    job.day = std::get<Date>(*day);
    job.submitted = cell;
  } else if (cell.find_first_of(decimal_digits) != Cell::npos) {
    job.warning =
        "has dates that are not as in 2030-01-31, so they are unknown. Write it with "
        "SLURM_TIME_FORMAT unset, and keep it out of a spreadsheet.";
  }
}

void read_time_limit(Cell cell, SacctJob& job) {
  if (is_keyword(cell, {"Partition_Limit"})) job.time_limit = "";
  if (const auto time = cell.empty() ? std::nullopt : parse_time(cell)) {
    job.time_limit = time->unlimited ? "UNLIMITED" : std::to_string(time->count);
  } else if (cell.find_first_of(decimal_digits) != Cell::npos) {
    job.warning = "has time limits that are not as sacct writes them, so they are unknown.";
  }
}

template <SacctResources SacctJob::*member>
void read_resources(Cell cell, SacctJob& job) {
  if (!cell.empty()) (job.*member).gpus = 0;
  for (const Cell each : split(cell, ',')) {
    Cursor element{each};
    const Cell name = element.take_field("=");
    if (const auto count = sacct_amount(element.rest, name == "mem", job))
      add_resource(job.*member, name, *count);
  }
}

template <std::optional<Count> SacctResources::*member>
void read_requested(Cell cell, SacctJob& job) {
  // Before Slurm 21.08, ReqMem was for each CPU or node, and ended in "c" or "n".
  if (job.requested.*member || cell.find_first_of("cn?") != Cell::npos) return;
  job.requested.*member = sacct_amount(cell, member == &SacctResources::memory, job);
}

void read_nothing(Cell /*cell*/, SacctJob& /*job*/) {}

// clang-format off
constexpr auto sacct_columns = [] {
  using enum SacctColumn::Role;
  constexpr bool always = true;
  return std::to_array<SacctColumn>({
    {"JobID", id, holds_job_id, read_job_id},
    {"JobIDRaw", id, holds_job_id, read_raw_job_id},
    {"User", user, holds_name, [](Cell cell, SacctJob& job) { job.user = cell; }, always},
    {"UID", optional, holds_amount, [](Cell cell, SacctJob& job) { job.uid = parse_integer(cell); }, always},
    {"Group", optional, holds_word, read_text<&SacctJob::group>, always},
    {"Submit", optional, holds_date, read_day, always},
    {"Partition", optional, holds_names, read_text<&SacctJob::partition>, always},
    {"Account", optional, holds_name, read_text<&SacctJob::account>},
    {"QOS", optional, holds_name, read_text<&SacctJob::qos>},
    {"QOSREQ", optional, holds_names, read_text<&SacctJob::requested_qos>},
    {"Timelimit", optional, holds_time, read_time_limit, always},
    {"TimelimitRaw", optional, holds_word, read_time_limit},
    {"ReqTRES", request, holds_resources, read_resources<&SacctJob::requested>, always},
    {"AllocTRES", optional, holds_resources, read_resources<&SacctJob::allocated>},
    {"ReqCPUS", request, holds_amount, read_requested<&SacctResources::cpus>},
    {"ReqNodes", optional, holds_amount, read_requested<&SacctResources::nodes>},
    {"ReqMem", optional, holds_amount, read_requested<&SacctResources::memory>},
    {"Constraints", optional, holds_constraints, read_text<&SacctJob::constraints>},
    {"Reservation", optional, holds_name, read_text<&SacctJob::reservation>},
    {"ReqReservation", optional, holds_names, read_text<&SacctJob::requested_reservation>},
    {"WorkDir", optional, holds_folder, read_text<&SacctJob::folder>, always},
    {"JobName", free_text, holds_anything, read_text<&SacctJob::name>, always},
    {"Comment", free_text, holds_anything, read_text<&SacctJob::comment>},
    {"SubmitLine", submit_line, holds_command, read_text<&SacctJob::submit_line>},
    {"AdminComment", free_text, holds_anything, read_nothing},
    {"SystemComment", free_text, holds_anything, read_nothing},
    {"Extra", free_text, holds_anything, read_nothing},
    {"State", optional, holds_other, read_nothing},
    {"Elapsed", optional, holds_time, read_nothing},
    {"Start", optional, holds_date, read_nothing},
    {"End", optional, holds_date, read_nothing},
  });
}();
// clang-format on

}  // namespace

const SacctColumn* find_sacct_column(std::string_view heading) {
  for (const SacctColumn& column : sacct_columns) {
    if (equal_ignoring_case(column.heading, heading)) return &column;
  }
  return nullptr;
}

const SacctColumn& other_sacct_column() {
  static constexpr SacctColumn other{"", SacctColumn::Role::optional, holds_other, read_nothing};
  return other;
}

}  // namespace spolicy
