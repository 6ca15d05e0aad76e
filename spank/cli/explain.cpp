// `spolicy explain`: shows what the plugin would do with one submission.
#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>

#include "spank/cli/common/installation.hpp"
#include "spank/cli/common/named_snapshot.hpp"
#include "spank/cli/common/open_libslurm.hpp"
#include "spank/cli/common/shared_flags.hpp"
#include "spank/cli/common/subcommands.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/host/audit/record.hpp"
#include "spank/host/decide_in_command.hpp"
#include "spank/host/live_site.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/host/system/option_lookups.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/host/system/process.hpp"
#include "spank/host/system/script_file.hpp"
#include "spank/policy/decide.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/stated_site.hpp"
#include "spank/policy/messages/messages.hpp"
#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

struct ExplainInputs {
  const Arguments& arguments;
  Installation installation;
  Policy policy;
  OnError on_error;
  Invocation invocation;
};

Policy policy_to_explain(const Arguments& arguments, const Installation& installation) {
  if (const auto named = arguments.value("policy")) {
    // With --on-error an unreadable policy is no error: the user wants to see how it is handled.
    return load_policy(arguments.has("on-error") ? *named : policy_path(named));
  }
  if (installation.our_line() != nullptr || is_present(installation.policy())) {
    return load_policy(installation.policy());
  }
  if (!arguments.has("json")) {
    print_message("note", fmt::format("there is no {}, so no rule applies; --policy names another",
                                      installation.policy().string()));
  }
  return {};
}

OnError on_error_to_explain(const Arguments& arguments, const Installation& installation) {
  auto action = arguments.choice("on-error", {"allow", "reject"});
  if (const StackLine* line = installation.our_line(); !action && line != nullptr) {
    action = line->argument("on_error");
  }
  return action == "reject" ? OnError::reject : OnError::allow;
}

std::vector<ExtraOption> other_options(const Arguments& arguments, const Policy& policy) {
  std::vector<ExtraOption> options = site_options(policy);
  for (const auto& each : arguments.values("plugin-option")) {
    const std::string name = each.substr(each.starts_with("--") ? 2 : 0);
    const auto equals = name.find('=');
    options.push_back(
        {name.substr(0, equals), equals == std::string::npos ? Arity::none : Arity::required});
  }
  for (const auto& name : policy.settings.foreign_options) {
    if (std::ranges::find(options, name, &ExtraOption::name) == options.end()) {
      options.push_back({name, Arity::required});
    }
  }
  return options;
}

Invocation invocation_to_explain(const Arguments& arguments, const Policy& policy) {
  const auto command = command_named(arguments.operands.front());
  if (!command) {
    throw CannotRun(
        fmt::format("explain takes sbatch, salloc or srun and its arguments as separate "
                    "words, and cannot start with \"{}\"",
                    arguments.operands.front()));
  }
  return {.command = *command,
          .release = built_for,
          .argv = arguments.operands,
          .environment = process_environment(),
          .extra_options = other_options(arguments, policy)};
}

ParseResult read_without_prompting(const Invocation& invocation, std::optional<Script>& script) {
  return read_submission(invocation, [&](const ScriptRequest& request) {
    if (!request.operand && isatty(STDIN_FILENO) == 1) {
      return ScriptText(Refusal{"no script is named, and none is piped in"});
    }
    ScriptText text = read_script_file(request, invocation.environment);
    if (const auto* bytes = std::get_if<std::string>(&text))
      script = {request.operand.value_or("stdin"), *bytes};
    return text;
  });
}

bool describes_partition(const FactValues& stated) {
  return std::ranges::any_of(stated, [](const auto& fact) {
    const FactRow* row = find_fact_row(fact.first);
    return row != nullptr && row->source.of_partition != nullptr;
  });
}

std::string text_of_regular_file(const std::string& path) {
  const FileText text = read_regular_file(path);
  return std::holds_alternative<std::string>(text) ? std::get<std::string>(text) : "";
}

Decision decide_here(const ExplainInputs& inputs, const Submission& submission, FactValues stated) {
  const Arguments& arguments = inputs.arguments;
  const Installation& installation = inputs.installation;
  const bool is_offline = arguments.has("offline") || arguments.has("snapshot");
  const auto libslurm =
      libslurm_on_demand(is_offline ? std::nullopt : installation.readable_slurm_conf());
  const bool has_partition = describes_partition(stated);
  bool missed_controller = false;

  Site site;
  site.emplace<StatedFacts>(with_variables(std::move(stated), inputs.invocation.environment));
  if (installation.has_slurm_conf &&
      !uses_slurmdbd(installation.setting("accountingstoragetype"))) {
    site.add_function([](Question question, std::string_view) {
      return domain_of(question) == Domain::accounting ? Answer(Absent{}) : Unknown{};
    });
  }
  const Site live = live_site({.environment = inputs.invocation.environment,
                               .user = arguments.value("user"),
                               .libslurm = libslurm,
                               .snapshot = inputs.policy.settings.snapshot()});
  site.add_sources_of(live);
  site.add_function([&](Question question, std::string_view) -> Answer {
    if (libslurm || !is_for_controller(question) || domain_of(question) == Domain::accounting)
      return Unknown{};
    missed_controller = true;
    // With no controller to ask, --fact describes a whole partition, as the facts of a [[test]] do.
    const bool of_partition = is_of_partition(question) || question == Question::default_partition;
    return has_partition && of_partition ? Answer(Absent{}) : Unknown{};
  });

  const FactReport report =
      arguments.has("all-facts") ? FactReport::all : FactReport::without_lookups;
  const auto gate = [&inputs] { return inputs.installation.gate(); };
  PolicyCache cache;
  Decision decision =
      decide_in_command({inputs.policy,
                         inputs.invocation,
                         submission,
                         site,
                         {.cache = &cache,
                          .report = report,
                          .read_export_file = text_of_regular_file,
                          .controller_judges = rules_of_controller(inputs.policy, gate)}},
                        inputs.on_error);
  if (const auto problem = site.snapshot_problem()) print_message("warning", *problem);
  if (missed_controller && !arguments.has("json")) {
    print_message("note", "no controller was asked, so its facts are unknown; --fact states one");
  }
  return decision;
}

Presentation presentation_of(const ExplainInputs& inputs) {
  return {.program = to_text(inputs.invocation.command),
          .on_error = inputs.on_error,
          .colour = wants_colour(STDOUT_FILENO),
          .width = terminal_width(STDOUT_FILENO)};
}

ExitStatus show_decision(const ExplainInputs& inputs, const Submission& submission,
                         const Decision& decision) {
  if (inputs.arguments.has("json")) {
    for (const auto& fault : decision.faults) print_message("fault", to_text(fault));
    Record record = make_record(decision, submission, inputs.on_error);
    for (std::size_t index = 0; index < decision.outcomes.size(); ++index) {
      const Outcome outcome = decision.outcomes[index];
      if (outcome != Outcome::unjudged && outcome != Outcome::left_to_controller) continue;
      record.unjudged.push_back(inputs.policy.rules[index].name);
    }
    write_output(to_json(record) + "\n");
  } else {
    write_output(explain_decision(decision, submission, inputs.policy, presentation_of(inputs)));
  }
  return refuses(decision, inputs.on_error) ? ExitStatus::failure : ExitStatus::success;
}

// For a command line on which no rule is evaluated.
ExitStatus show_verdict(const ExplainInputs& inputs, Verdict verdict, const std::string& why,
                        std::optional<RecordedRefusal> refusal = {}) {
  if (inputs.arguments.has("json")) {
    print_message("note", why);
    write_output(to_json(Record{.verdict = verdict, .refusal = std::move(refusal)}) + "\n");
  } else {
    write_output(fmt::format("Verdict: {}. {}\n", to_text(verdict), printable(why)));
  }
  return verdict == Verdict::accept ? ExitStatus::success : ExitStatus::failure;
}

ExitStatus show_refusal(const ExplainInputs& inputs, const Refusal& refusal,
                        std::optional<Script> script) {
  const Invocation& invocation = inputs.invocation;
  const auto line =
      explain_line(refusal, invocation, std::move(script), trial_host(invocation.environment));
  RecordedRefusal recorded{.message = refusal.reason, .from = "command line"};
  if (line)
    recorded = {line->message, line->hint, to_text(line->origins.back(), line->typed), line->fix};
  if (line && !inputs.arguments.has("json"))
    write_output(render_refused_line(*line, presentation_of(inputs)));
  return show_verdict(inputs, Verdict::invalid, "Slurm refuses this line: " + refusal.reason,
                      std::move(recorded));
}

void warn_of_unknown_user(const Arguments& arguments) {
  const auto user = arguments.value("user");
  if (user && getpwnam(user->c_str()) == nullptr) {
    print_message("warning", fmt::format("this host knows no user \"{}\"; --fact groups=... states "
                                         "that user's groups",
                                         *user));
  }
}

}  // namespace

ExitStatus run_explain(const Arguments& arguments) {
  ExplainInputs inputs{.arguments = arguments, .installation = find_installation()};
  inputs.on_error = on_error_to_explain(arguments, inputs.installation);
  inputs.policy = policy_to_explain(arguments, inputs.installation);
  use_named_snapshot(arguments, inputs.policy);
  inputs.invocation = invocation_to_explain(arguments, inputs.policy);
  FactValues stated = stated_facts(arguments, inputs.policy);
  warn_of_unknown_user(arguments);

  std::optional<Script> script;
  const ParseResult reading =
      refuse_unknown_names(read_without_prompting(inputs.invocation, script));
  if (const auto* submission = std::get_if<Submission>(&reading)) {
    return show_decision(inputs, *submission, decide_here(inputs, *submission, std::move(stated)));
  }
  if (const auto* refusal = std::get_if<Refusal>(&reading)) {
    return show_refusal(inputs, *refusal, std::move(script));
  }
  if (const auto* no_job = std::get_if<NoJob>(&reading)) {
    return show_verdict(inputs, Verdict::accept, "No rule applies: " + no_job->reason);
  }
  return show_verdict(
      inputs, inputs.on_error == OnError::allow ? Verdict::accept : Verdict::reject,
      "It cannot be read, so on_error decides: " + std::get<TooHard>(reading).reason);
}

}  // namespace spolicy
