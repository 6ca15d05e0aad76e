#include "spank/cli/sacct/job_files.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "parser/values/cursor.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/cli/sacct/row_reader.hpp"
#include "spank/policy/messages/phrases.hpp"

namespace spolicy {
namespace {

struct SacctHeader {
  std::size_t line;
  RowLayout layout;
};

// It may follow blank lines, or the command that was typed.
std::optional<SacctHeader> find_sacct_header(std::string_view start) {
  constexpr std::size_t latest_line = 10;
  Cursor rest{start};
  for (std::size_t line = 1; line <= latest_line && !rest.done(); ++line) {
    std::string_view text = rest.take_field("\n");
    if (text.ends_with('\r')) text.remove_suffix(1);
    if (has_part(text, "sacct ") || has_part(text, ": ")) continue;
    if (auto layout = RowLayout::from_header(text)) return SacctHeader{line, *std::move(layout)};
  }
  return std::nullopt;
}

void check_sacct_layout(const InputFile& file, const RowLayout& layout) {
  const List missing = layout.missing_columns();
  if (missing.empty() && !layout.has_fixed_widths()) return;
  const std::string problem =
      layout.has_fixed_widths()
          ? "is from sacct without -P, which cuts values short"
          : fmt::format("lacks the column{} {}", missing.size() > 1 ? "s" : "", each_of(missing));
  throw CannotRun(fmt::format("{} {}. Write it with: {}", file.name(), problem, sacct_command));
}

// What `sacct -nP` writes: a job's id, and many cells.
bool lacks_its_header(std::string_view start) {
  constexpr std::ptrdiff_t fewest_cells = 3;
  Cursor first{start.substr(0, start.find('\n'))};
  return !first.take_while(decimal_digits).empty() && first.at_one_of("|_+") &&
         std::ranges::count(first.rest, '|') >= fewest_cells;
}

// A spreadsheet's "Macintosh" format has them.
bool has_only_cr_line_ends(std::string_view start) {
  const std::size_t end = start.find('\r');
  return end != std::string_view::npos && !has_part(start, "\n") &&
         RowLayout::from_header(start.substr(0, end));
}

class SacctReader {
 public:
  SacctReader(const VisitSacctJob& visit, LineCounts& counts) : visit_(visit), counts_(counts) {}

  bool read(InputFile& file) {
    if (is_sacct_json(file.start())) {
      read_sacct_json(file, [this](const SacctJob& job) { add(job); });
    } else if (has_only_cr_line_ends(file.start())) {
      throw CannotRun(file.name() +
                      " has a CR alone at the end of each line. Save it with LF or CRLF.");
    } else if (const auto header = find_sacct_header(file.start())) {
      check_sacct_layout(file, header->layout);
      const std::size_t damaged_before = counts_.damaged;
      read_sacct_rows(file, header->line, header->layout,
                      {[this](const SacctJob& job) { add(job); },
                       [&](std::size_t line, const char* reason) {
                         note_damaged({file.name(), line, reason});
                       }});
      for (const std::string_view warning : std::exchange(warnings_, {}))
        print_message("warning", fmt::format("{} {}", file.name(), warning));
      if (jobs_ == 0 && counts_.damaged > damaged_before) {
        throw CannotRun(fmt::format("no row of {} fits its header. Write it with: {}", file.name(),
                                    sacct_command));
      }
    } else if (lacks_its_header(file.start())) {
      throw CannotRun(
          fmt::format("{} has no header. Write it with: {}", file.name(), sacct_command));
    } else {
      return false;
    }
    counts_.sacct = jobs_;
    return true;
  }

 private:
  void note_damaged(const DamagedLine& damaged) {
    counts_.add_damaged(damaged);
    if (counts_.damaged <= most_kept_damaged) warn_of(damaged);
  }

  void add(const SacctJob& job) {
    if (job.id <= 0 || job.user.empty()) return;
    // The rows of one submission are close together.
    Count& seen = recent_ids_.at(static_cast<std::size_t>(job.id) % recent_ids_.size());
    const bool has_several_rows =
        job.kind == SacctJob::Kind::array || job.kind == SacctJob::Kind::heterogeneous;
    if (has_several_rows && std::exchange(seen, job.id) == job.id) return;
    ++jobs_;
    if (!job.warning.empty()) warnings_.insert(job.warning);
    visit_(without_blank_cells(job));
  }

  const VisitSacctJob& visit_;
  LineCounts& counts_;
  std::size_t jobs_ = 0;
  std::set<std::string_view> warnings_;
  std::vector<Count> recent_ids_ = std::vector<Count>(std::size_t{1} << 16);
};

}  // namespace

LineCounts read_job_files(const Arguments& arguments,
                          const std::function<void(const RepeatedRecord&)>& visit_record,
                          const VisitSacctJob& visit_job) {
  std::optional<SacctReader> sacct;
  return read_audit_files(arguments, visit_record, [&](InputFile& file, LineCounts& counts) {
    return (sacct ? *sacct : sacct.emplace(visit_job, counts)).read(file);
  });
}

}  // namespace spolicy
