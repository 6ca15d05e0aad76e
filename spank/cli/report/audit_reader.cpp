#include "spank/cli/report/audit_reader.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <future>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/host/audit/audit.hpp"
#include "spank/host/audit/syslog.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

constexpr std::size_t batch_bytes = std::size_t{1} << 16;
constexpr std::size_t parallel_batches = 2;
constexpr std::size_t lines_between_progress = 10000;

struct TaggedMessage {
  std::string_view tag;
  std::string_view message;
};

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text = trim(text.substr(word.size()));
  return word;
}

// "TIME HOST TAG[PID]: MESSAGE", or RFC 5424's "<14>1 TIME HOST TAG PID - - MESSAGE".
std::optional<TaggedMessage> without_syslog_header(std::string_view line) {
  constexpr int longest_header = 8;
  const std::string_view first = take_word(line);
  if (first.starts_with('<') && first.ends_with(">1")) {
    take_word(line);
    take_word(line);
    const std::string_view tag = take_word(line);
    for (int skipped = 0; skipped < 3; ++skipped) take_word(line);
    return TaggedMessage{tag, line};
  }
  std::string_view word = first.substr(first.starts_with('<') ? first.find('>') + 1 : 0);
  for (int seen = 0; seen < longest_header; ++seen, word = take_word(line)) {
    if (word.ends_with(':')) return TaggedMessage{word.substr(0, word.find_first_of("[:")), line};
  }
  return std::nullopt;
}

LogLine read_message(std::string_view message) {
  constexpr std::string_view folded = "message repeated ";
  std::size_t times = 1;
  if (message.starts_with(folded) && message.ends_with(']')) {
    std::from_chars(message.data() + folded.size(), message.data() + message.size(), times);
    message.remove_suffix(1);
    message = trim(message.substr(message.find('[') + 1));
  }
  if (message.starts_with(fault_marker)) return FaultLine{};
  auto parsed = parse_record(message);
  if (auto* record = std::get_if<Record>(&parsed)) return RepeatedRecord{std::move(*record), times};
  return std::get<Failure>(parsed);
}

struct LineBatch {
  std::vector<std::optional<std::string>> lines;  // None for one that is too long.
  std::size_t bytes = 0;
};

std::vector<LogLine> parse_lines(const LineBatch& batch) {
  std::vector<LogLine> parsed;
  parsed.reserve(batch.lines.size());
  for (const auto& line : batch.lines) {
    parsed.push_back(line ? read_log_line(*line) : Failure{"it is longer than 1 MiB"});
  }
  return parsed;
}

class AuditReader {
 public:
  AuditReader(std::optional<std::string> gate, std::function<void(const RepeatedRecord&)> visit)
      : gate_(std::move(gate)), visit_(std::move(visit)) {}

  void read(InputFile& file) {
    const std::string& name = file.name();
    const auto size = file.size();
    std::uintmax_t bytes = 0;
    counted_ = 0;
    file_has_audit_lines_ = false;
    std::string text;
    for (std::size_t number = 1;; ++number) {
      const InputFile::Line result = file.read_line(text);
      if (result == InputFile::Line::end) break;
      batch_.lines.push_back(result == InputFile::Line::read ? std::optional(text) : std::nullopt);
      const std::size_t length = text.size() + 1;
      batch_.bytes += length;
      if (batch_.bytes >= batch_bytes) parse_batch(name, parallel_batches);
      bytes += length;
      if (number % lines_between_progress == 0) {
        show_progress(fmt::format("{}: {} lines{}", printable(name), number,
                                  size > 0U ? fmt::format(", {}%", bytes * 100 / *size) : ""));
      }
    }
    parse_batch(name, 0);
    show_progress("");
    if (held_count_ > 0) {
      const DamagedLine& first = held_.front();
      unreadable_files_.push_back(fmt::format("{} has no audit line, and {}; line {}: {}", name,
                                              counted(held_count_, "damaged line"), first.line,
                                              first.reason));
    }
    held_.clear();
    held_count_ = 0;
  }

  LineCounts& counts() { return counts_; }

  // Throws if the input is not a log at all, since a summary of nothing would look like success.
  [[nodiscard]] const LineCounts& finish() const {
    if (!input_has_audit_lines_ && !unreadable_files_.empty() && counts_.damaged > tagged_lines_) {
      throw CannotRun(unreadable_files_.front());
    }
    for (const auto& message : unreadable_files_) print_message("warning", message);
    return counts_;
  }

 private:
  // Parsing JSON is most of the work, so other threads do it. This starts the current batch, then
  // counts the oldest ones in order until only `left` are still being parsed.
  void parse_batch(const std::string& name, std::size_t left) {
    parsing_.push_back(std::async(parse_lines, std::exchange(batch_, {})));
    for (; parsing_.size() > left; parsing_.pop_front()) {
      for (const LogLine& line : parsing_.front().get()) count(line, name, ++counted_);
    }
  }

  void count(const LogLine& line, const std::string& name, std::size_t number) {
    if (const auto* found = std::get_if<RepeatedRecord>(&line)) {
      note_audit_line(name);
      const Stamp& stamp = *found->record.stamp;
      if (gate_ && stamp.gate != *gate_) return;
      (stamp.is_of_plugin() ? counts_.plugin : counts_.controller) += found->times;
      if (stamp.is_of_plugin() && !stamp.id && found->record.verdict == Verdict::accept)
        counts_.has_job_without_id = true;
      visit_(*found);
    } else if (const auto* failure = std::get_if<Failure>(&line)) {
      note_damaged({name, number, failure->reason});
    } else if (std::holds_alternative<FaultLine>(line)) {
      note_audit_line(name);
      ++counts_.faults;
    } else {
      ++counts_.other;
      if (!std::get<OtherLine>(line).blank) ++tagged_lines_;
    }
  }

  // Until a file shows an audit line, its damaged lines are held back. It may not be a log at all,
  // and then gets one message.
  void note_damaged(const DamagedLine& damaged) {
    counts_.add_damaged(damaged);
    if (file_has_audit_lines_) {
      warn(damaged);
    } else if (++held_count_ <= most_kept_damaged) {
      held_.push_back(damaged);
    }
  }

  void note_audit_line(const std::string& name) {
    file_has_audit_lines_ = input_has_audit_lines_ = true;
    for (const DamagedLine& damaged : held_) warn(damaged);
    if (held_count_ > held_.size()) {
      print_message("warning", fmt::format("{}: a further {} before the first audit line", name,
                                           counted(held_count_ - held_.size(), "damaged line")));
    }
    held_.clear();
    held_count_ = 0;
  }

  void warn(const DamagedLine& damaged) {
    show_progress("");
    warn_of(damaged);
  }

  void show_progress(const std::string& progress) {
    if (on_terminal_ && (showing_ || !progress.empty())) write_error("\r\033[K" + progress);
    showing_ = !progress.empty();
  }

  std::optional<std::string> gate_;
  std::function<void(const RepeatedRecord&)> visit_;
  LineBatch batch_;
  std::deque<std::future<std::vector<LogLine>>> parsing_;
  std::size_t counted_ = 0;  // Lines of the current file.
  LineCounts counts_;
  std::size_t tagged_lines_ = 0;  // Those of other programs.
  bool file_has_audit_lines_ = false;
  bool input_has_audit_lines_ = false;
  std::vector<DamagedLine> held_;  // The first of held_count_.
  std::size_t held_count_ = 0;
  std::vector<std::string> unreadable_files_;  // A message for each.
  bool on_terminal_ = isatty(STDERR_FILENO) == 1;
  bool showing_ = false;
};

}  // namespace

void warn_of(const DamagedLine& damaged) {
  print_message("warning",
                fmt::format("{}:{}: damaged line: {}", damaged.file, damaged.line, damaged.reason));
}

LogLine read_log_line(std::string_view line) {
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  line = trim(line);
  // journalctl starts its own messages with dashes.
  if (line.empty() || line.starts_with("-- ")) return OtherLine{line.empty()};
  if (line.starts_with('{') || line.starts_with(fault_marker)) return read_message(line);
  const auto tagged = without_syslog_header(line);
  if (!tagged) return Failure{"it is neither JSON nor a line of syslog"};
  if (tagged->tag != syslog_tag) return OtherLine{};
  return read_message(tagged->message);
}

LineCounts read_audit_files(const Arguments& arguments,
                            const std::function<void(const RepeatedRecord&)>& visit,
                            const std::function<bool(InputFile&, LineCounts&)>& read_other_format) {
  AuditReader reader(arguments.choice("gate", {"plugin", "controller"}), visit);
  for (const auto& name : arguments.operands) {
    InputFile file(name);
    if (!read_other_format || !read_other_format(file, reader.counts())) reader.read(file);
  }
  return reader.finish();
}

std::string line_notes(const LineCounts& lines) {
  std::string text;
  if (lines.damaged > 0)
    text += fmt::format("Left out: {}.\n", counted(lines.damaged, "damaged line"));
  if (lines.faults > 0) {
    text += fmt::format("The log has {}; look for \"{}\".\n", counted(lines.faults, "fault"),
                        trim(fault_marker));
  }
  if (lines.has_job_without_id && lines.controller > 0) {
    text += "Some of the plugin's lines have no id, so a job may count twice; see --gate.\n";
  }
  if (lines.plugin + lines.controller + lines.damaged == 0 && !lines.sacct) {
    text += "There are no audit lines here. \"audit = true\" under [site] has them written.\n";
  }
  return text;
}

}  // namespace spolicy
