// `spolicy why`: says why jobs have not started, and what the site changed in them.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <set>

#include "parser/values/quoting.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/common/open_libslurm.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/cli/why/remedy.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/host/system/process.hpp"
#include "spank/policy/load/load.hpp"
#include "spank/policy/messages/wrap.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

// More jobs than this are listed by cause, unless the user has named them.
constexpr std::size_t most_listed_alone = 20;

struct JobAnswer {
  std::string id;
  const JobInfo* job;  // Null if there is no such job.
  const Diagnosis* diagnosis;
  Remedy remedy;
  std::vector<SiteChange> changes;
};

// Of an array, the tasks that are pending, or else one that has started.
Jobs records_to_explain(Jobs records) {
  const auto rank = [](const JobInfo* job) {
    return is_pending(*job) ? 0 : is_running(*job) ? 1 : 2;
  };
  std::ranges::stable_sort(records, {}, rank);
  const auto pending = std::ranges::count(records, 0, rank);
  if (!records.empty()) records.resize(static_cast<std::size_t>(std::max<Count>(pending, 1)));
  return records;
}

// The controller sends the nodes while it packs the jobs.
const Jobs& all_jobs(Inquiry& inquiry) {
  // An error comes back when the records are used.
  const auto nodes = std::async(std::launch::async, [&records = inquiry.records] {
    records.partitions();
    records.nodes();
  });
  const Jobs& jobs = inquiry.queue.all();
  nodes.wait();
  return jobs;
}

std::vector<JobAnswer> jobs_asked_about(const Arguments& arguments, Inquiry& inquiry) {
  Queue& queue = inquiry.queue;
  std::vector<JobAnswer> answers;
  if (arguments.operands.empty()) {
    for (const JobInfo* job : arguments.has("all") ? all_jobs(inquiry) : queue.of_user(getuid())) {
      if (is_pending(*job)) answers.push_back({shown_id(*job), job});
    }
  }
  for (const std::string& word : arguments.operands) {
    const Jobs found = records_to_explain(queue.find(parse_job_id(word).value()));
    if (found.empty()) answers.push_back({word});
    for (const JobInfo* job : found) answers.push_back({shown_id(*job), job});
  }
  return answers;
}

// One request in place of one for each owner.
void load_owners(const std::vector<JobAnswer>& answers, Inquiry& inquiry) try {
  std::set<std::string> owners;
  for (const JobAnswer& each : answers) {
    if (const auto& name = inquiry.queue.owner_of(*each.job)) owners.insert(*name);
  }
  if (!owners.empty() && inquiry.cluster.settings().has_accounting)
    inquiry.source.load_users({owners.begin(), owners.end()});
} catch (const NotKnown&) {
  // Slurm's own reasons then stand.
}

// The jobs that need none are diagnosed while slurmdbd answers.
void prefetch_submit_lines(const std::vector<JobAnswer>& answers, bool for_all,
                           Diagnoser& diagnoser, SubmittedJobs& submitted) {
  Jobs in_need;
  Jobs others;
  for (const JobAnswer& each : answers) {
    const JobInfo* job = each.job;
    if (job == nullptr || has_ended(*job)) continue;
    if (for_all || (is_pending(*job) && diagnoser.needs_its_submission(*job))) {
      in_need.push_back(job);
    } else if (job->dependency == nullptr) {
      others.push_back(job);
    }
  }
  submitted.prefetch(in_need);
  for (const JobInfo* job : others) diagnoser.of(*job);
}

Json answer_json(const JobAnswer& answer, Queue& queue) {
  constexpr std::array outlooks{"never", "unknown", "held", "waiting", "started"};
  const auto& [id, job, diagnosis, remedy, changes] = answer;
  Json json{{"id", id},
            {"state", nullptr},
            {"reason", nullptr},
            {"outlook", outlooks.at(static_cast<std::size_t>(diagnosis->outlook))},
            {"message", diagnosis->message + (remedy.advice.empty() ? "." : ". " + remedy.advice)},
            {"rewrites", Json::array()}};
  if (job == nullptr) return json;
  json["state"] = queue.state_of(*job);
  json["reason"] = job->state_desc != nullptr ? job->state_desc : queue.reason_of(*job);
  json["user"] = queue.owner_text(*job);
  if (!remedy.command.empty()) json["command"] = remedy.command;
  for (const auto& [rewrite, typed] : changes) {
    Json& entry = json["rewrites"].emplace_back(Json{{"rule", rewrite.rule},
                                                     {"component", rewrite.component},
                                                     {"option", "--" + rewrite.option}});
    if (rewrite.change == Change::unset) entry["value"] = nullptr;
    if (rewrite.value) entry["value"] = *rewrite.value;
    if (typed) entry["given"] = typed->text.value_or("");
  }
  return json;
}

std::string site_change_text(const SiteChange& change) {
  const auto& [rewrite, typed] = change;
  if (rewrite.change == Change::unset) {
    return fmt::format("The site dropped your {} [{}].",
                       long_form(rewrite.option, typed ? typed->text : std::nullopt), rewrite.rule);
  }
  return fmt::format("The site set {} [{}]{}.", long_form(rewrite.option, rewrite.value),
                     rewrite.rule, typed && typed->text ? "; you asked for " + *typed->text : "");
}

// `label` stands before the first line, and the others are indented by `indent`.
std::string paragraph(const std::string& label, std::size_t indent, std::string_view text) {
  static const auto width = terminal_width(STDOUT_FILENO);
  const std::string start = fmt::format("{:<{}}", label, indent);
  return start + wrapped(printable(text), start.size(), indent, width) + "\n";
}

std::string short_id(const JobAnswer& answer) {
  constexpr std::size_t longest = 24;
  return shortened(answer.id, longest);
}

// "of alice is waiting: ".
std::string opening_of(const JobAnswer& answer, Queue& queue) {
  const JobInfo* job = answer.job;
  if (job == nullptr) return {};
  return fmt::format("{}{}: ", job->user_id != getuid() ? "of " + queue.owner_text(*job) + " " : "",
                     has_ended(*job) ? "is over" : to_text(answer.diagnosis->outlook));
}

// A command stays on one line, so that it can be copied.
std::string answer_text(const JobAnswer& answer, std::size_t indent, Queue& queue) {
  const auto& [id, job, diagnosis, remedy, changes] = answer;
  std::string text = paragraph(short_id(answer) + "  ", indent,
                               opening_of(answer, queue) + diagnosis->message + ".");
  if (!remedy.command.empty()) text += std::string(indent, ' ') + remedy.command + "\n";
  if (!remedy.advice.empty()) text += paragraph("", indent, remedy.advice);
  for (const SiteChange& change : changes) text += paragraph("", indent, site_change_text(change));
  return text;
}

std::string group_text(const std::vector<const JobAnswer*>& group, Queue& queue) {
  constexpr std::size_t indent = 8;
  constexpr std::size_t most_named = 3;
  const auto first_few = [](Names names, std::size_t count) {
    if (count > names.size()) names.push_back(fmt::format("{} more", count - names.size()));
    return names_listed(names);
  };
  Names ids;
  Names owners;
  std::set<std::uint32_t> uids;
  for (const JobAnswer* each : group) {
    if (ids.size() < most_named) ids.push_back(short_id(*each));
    if (uids.insert(each->job->user_id).second && owners.size() < most_named)
      owners.push_back(queue.owner_text(*each->job));
  }
  return paragraph(fmt::format("{:>6}", group.size()), indent,
                   fmt::format("{}: {}.", ids.front(), group.front()->diagnosis->message)) +
         paragraph("", indent,
                   fmt::format("{} {}, of {}", group.size() == 1 ? "Job" : "Jobs",
                               first_few(ids, group.size()), first_few(owners, uids.size())));
}

// Each group has the message of its first job.
std::string text_by_cause(const std::vector<JobAnswer>& answers, Queue& queue) {
  constexpr std::array headings{"Will never start", "May never start", "Held", "Waiting",
                                "Started"};
  std::map<Outlook, std::map<std::string_view, std::vector<const JobAnswer*>>> causes;
  for (const JobAnswer& each : answers) {
    if (each.job != nullptr)
      causes[each.diagnosis->outlook][each.diagnosis->cause].push_back(&each);
  }
  std::string text;
  for (auto& [outlook, by_cause] : causes) {
    std::vector<std::vector<const JobAnswer*>> groups;
    std::size_t count = 0;
    for (auto& [cause, group] : by_cause) count += groups.emplace_back(std::move(group)).size();
    std::ranges::stable_sort(groups, std::greater<>(),
                             [](const auto& group) { return group.size(); });
    text += fmt::format("{}: {}\n", headings.at(static_cast<std::size_t>(outlook)),
                        counted(count, "job"));
    for (const auto& group : groups) text += group_text(group, queue);
    text += "\n";
  }
  return text +
         paragraph(
             "", 0,
             "\"spolicy why JOBID\" says how to mend a job, and what the site changed in it.");
}

void check_operands(const Arguments& arguments) {
  if (arguments.has("all") && !arguments.operands.empty())
    throw CannotRun("--all is for the whole queue, so it takes no job id");
  for (const std::string& word : arguments.operands) {
    if (!parse_job_id(word))
      throw CannotRun(
          fmt::format("{} is not a job id, such as 4711, 4711_3 or 4711+1", quoted_name(word)));
  }
}

}  // namespace

ExitStatus run_why(const Arguments& arguments) {
  check_operands(arguments);
  const Installation installation = required_installation();
  Inquiry inquiry(open_libslurm(installation.slurm_conf), is_present(installation.policy())
                                                              ? load_policy(installation.policy())
                                                              : Policy());
  std::vector<JobAnswer> answers = jobs_asked_about(arguments, inquiry);
  const bool is_all = arguments.has("all");
  const bool hides_jobs = inquiry.hides_other_jobs;
  const bool by_cause = is_all || (answers.size() > most_listed_alone &&
                                   arguments.operands.size() <= 1 && !arguments.has("json"));
  if (is_all) load_owners(answers, inquiry);

  SubmittedJobs submitted(inquiry, std::max(most_listed_alone, arguments.operands.size()));
  Diagnoser diagnoser(inquiry, submitted);
  prefetch_submit_lines(answers, !by_cause && !inquiry.policy.rewrites.empty(), diagnoser,
                        submitted);
  const Diagnosis no_job{Outlook::unknown,
                         hides_jobs
                             ? "no such job is in the queue, or PrivateData hides it"
                             : "no such job is in the queue; sacct lists those that have ended"};
  for (JobAnswer& each : answers) {
    each.diagnosis = each.job != nullptr ? &diagnoser.of(*each.job) : &no_job;
    if (by_cause || each.job == nullptr || has_ended(*each.job)) continue;
    each.remedy = remedy_for(each.diagnosis->repair, inquiry, submitted);
    each.changes = submitted.changes_by_site(*each.job);
  }

  if (is_all && hides_jobs) print_message("note", "PrivateData hides the jobs of other users");
  if (arguments.has("json")) {
    if (is_all)
      std::ranges::stable_sort(answers, {}, [](auto& each) { return each.diagnosis->outlook; });
    Json jobs = Json::array();
    for (const JobAnswer& each : answers) jobs.push_back(answer_json(each, inquiry.queue));
    write_output(json_line({{"jobs", std::move(jobs)}}));
  } else if (answers.empty()) {
    write_output(is_all ? "No job is pending.\n" : "You have no pending job.\n");
  } else if (by_cause) {
    write_output(text_by_cause(answers, inquiry.queue));
  } else {
    std::size_t indent = 0;
    for (const JobAnswer& each : answers)
      indent = std::max(indent, std::min<std::size_t>(each.id.size(), 10) + 2);
    for (const JobAnswer& each : answers) write_output(answer_text(each, indent, inquiry.queue));
  }
  return ExitStatus::success;
}

}  // namespace spolicy
