#include "spank/cli/compare/generated_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "parser/values/numbers.hpp"
#include "parser/values/quoting.hpp"
#include "parser/values/text.hpp"

namespace spolicy {

List words_of(const GeneratedJob& job) {
  List words{std::string(to_text(job.command))};
  for (const GivenOption& given : job.options)
    words.push_back("--" + given.name + (given.text ? "=" + *given.text : ""));
  if (job.update) words.insert(words.end(), {"--hold", "--parsable"});
  words.insert(words.end(), job.program.begin(), job.program.end());
  if (job.program.empty() && std::ranges::count(job.options, "wrap", &GivenOption::name) == 0)
    words.emplace_back(job.command == Command::sbatch ? "--wrap=true" : "true");
  return words;
}

std::string command_line_of(const GeneratedJob& job) {
  List words = words_of(job);
  for (std::string& word : words) word = shell_quoted(word);
  if (!job.update) return join(words, " ");
  const std::string text = job.update->text.value_or("");
  // scontrol takes a size only in MiB.
  const auto size = job.update->name.starts_with("mem") ? parse_memory(text) : std::nullopt;
  return fmt::format("scontrol update JobId=$({}) {}={}", join(words, " "),
                     update_key(job.update->name),
                     size ? std::to_string(size->count) : shell_quoted(text));
}

std::string_view update_key(std::string_view option) {
  static const std::map<std::string_view, std::string_view> keys{{"account", "Account"},
                                                                 {"comment", "Comment"},
                                                                 {"constraint", "Features"},
                                                                 {"cpus-per-task", "CPUsPerTask"},
                                                                 {"exclude", "ExcNodeList"},
                                                                 {"gres", "Gres"},
                                                                 {"job-name", "JobName"},
                                                                 {"licenses", "Licenses"},
                                                                 {"mail-user", "MailUser"},
                                                                 {"mem", "MinMemoryNode"},
                                                                 {"mem-per-cpu", "MinMemoryCPU"},
                                                                 {"mincpus", "MinCPUsNode"},
                                                                 {"nodelist", "ReqNodeList"},
                                                                 {"nodes", "NumNodes"},
                                                                 {"ntasks", "NumTasks"},
                                                                 {"partition", "Partition"},
                                                                 {"qos", "QOS"},
                                                                 {"reservation", "ReservationName"},
                                                                 {"time", "TimeLimit"},
                                                                 {"wckey", "WCKey"}};
  const auto found = keys.find(option);
  return found != keys.end() ? found->second : "";
}

std::optional<GeneratedJob> generated_job_of(const Record& record, GeneratedJob usual) {
  const auto command = command_named(record.stamp->command);
  if (!command || record.components.size() != 1) return std::nullopt;
  const RecordedComponent& component = record.components.front();
  usual.command = *command;
  usual.user = record.stamp->user;
  for (const RecordedOption& each : component.given) {
    if (!each.withheld && each.name != "wrap") usual.options.push_back({each.name, each.text});
  }
  if (const auto folder = component.facts.find("workdir"); folder != component.facts.end())
    usual.folder = to_text(folder->second);
  return usual;
}

std::optional<GeneratedJob> generated_job_of(const SacctJob& job, const PastRequest& request,
                                             const GeneratedJob& usual) {
  if (job.kind == SacctJob::Kind::heterogeneous) return std::nullopt;
  Submission likeliest = submission_with(request, {});
  Component& component = likeliest.components.front();
  const bool is_named_by_script = likeliest.command == Command::sbatch && !component.erase("wrap");
  if (is_named_by_script && job.name && component.find("job-name") == nullptr)
    component.set({"job-name", job.name});
  if (job.folder && component.erase("chdir")) component.set({"chdir", job.folder});
  return GeneratedJob{likeliest.command, std::move(component.options), job.user,
                      job.folder.value_or(usual.folder)};
}

}  // namespace spolicy
