#include "spank/cli/compare/generated_job.hpp"

#include <algorithm>

#include "parser/values/quoting.hpp"
#include "parser/values/text.hpp"

namespace spolicy {

List words_of(const GeneratedJob& job) {
  List words{std::string(to_text(job.command))};
  for (const GivenOption& given : job.options)
    words.push_back("--" + given.name + (given.text ? "=" + *given.text : ""));
  words.emplace_back(job.command == Command::sbatch ? "--wrap=true" : "true");
  return words;
}

std::string command_line_of(const GeneratedJob& job) {
  List words = words_of(job);
  for (std::string& word : words) word = shell_quoted(word);
  return join(words, " ");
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
