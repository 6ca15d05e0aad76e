#include "spank/policy/facts/usage_facts.hpp"

#include <algorithm>
#include <set>

#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

std::string base_name(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

// srun also takes "all" or a task's number, for the tasks whose output reaches the terminal.
std::optional<Value> log_path(Job& job, std::string_view name) {
  const Command command = job.evaluation.submission.command;
  if (is_keyword(name, {"none"})) return std::string("/dev/null");
  if (command == Command::srun && (is_keyword(name, {"all"}) || made_of(name, decimal_digits))) {
    return std::nullopt;
  }
  if (name.starts_with('/')) return normal_path(name);
  const auto folder = read_workdir(job);
  if (!folder) return std::nullopt;
  return normal_path(to_text(*folder) + "/" + std::string(name));
}

}  // namespace

std::optional<Value> hours_of(Job& job, Count count) {
  if (count == 0) return Count{0};
  const auto time = time_limit(job.request());
  if (!time) return std::nullopt;
  const Count tasks = array_size(job.current.text("array").value_or("")).value_or(1);
  const Count minutes = saturating_product(saturating_product(count, tasks), time->count);
  return time->unlimited || minutes == unlimited_count ? unlimited_count
                                                       : largest_share(minutes, 60);
}

// `partition` is only the one that the job is being judged in.
std::optional<Value> read_partition_count(Job& job) {
  const auto names = split(job.current.text("partition").value_or(""), ',');
  return std::max<Count>(1, std::ssize(std::set(names.begin(), names.end())));
}

std::optional<Value> read_workdir(Job& job) {
  const auto chdir = job.current.text("chdir").value_or("");
  if (chdir.starts_with('/')) return normal_path(chdir);
  auto here = job.ask(Question::workdir);
  if (!here || chdir.empty()) return here;
  return normal_path(to_text(*here) + "/" + std::string(chdir));
}

std::optional<Value> read_name(Job& job) {
  if (const auto given = job.current.text("job-name")) return std::string(*given);
  const Submission& submission = job.evaluation.submission;
  if (submission.default_name || submission.argv.empty()) return submission.default_name;
  if (job.current.find("wrap") != nullptr) return std::string("wrap");
  if (job.current.find("external") != nullptr) return std::string("external");
  if (submission.command == Command::salloc)
    return std::string(job.current.find("no-shell") != nullptr ? "no-shell" : "interactive");
  const auto operand = submission.first_operand;
  return operand ? base_name(submission.argv.at(*operand)) : "sbatch";
}

std::optional<Value> read_output_path(Job& job) {
  if (const auto name = job.option("output")) return log_path(job, to_text(*name));
  if (job.evaluation.submission.command != Command::sbatch) return std::nullopt;
  return log_path(job, job.option("array") ? "slurm-%A_%a.out" : "slurm-%j.out");
}

std::optional<Value> read_error_path(Job& job) {
  const auto name = job.option("error");
  return name ? log_path(job, to_text(*name)) : read_output_path(job);
}

}  // namespace spolicy
