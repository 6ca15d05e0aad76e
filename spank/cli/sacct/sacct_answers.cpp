#include "spank/cli/sacct/sacct_answers.hpp"

#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

template <class Held>
Answer unknown_unless_set(const std::optional<Held>& value) {
  return value ? Answer(Value(*value)) : Unknown{};
}

Answer absent_if_empty(const std::optional<std::string>& text) {
  return text == "" ? Absent{} : unknown_unless_set(text);
}

}  // namespace

bool SacctAnswers::knows(const Fact& fact, Site& fallback) const {
  if (fact.site() != nullptr) return true;  // The facts that it reads decide.
  const OptionSet options = options_of(fact);
  if (fact.kind != Fact::Kind::row) {
    const bool is_on_line = fact.key.starts_with("site-") &&
                            request_.submission.components.front().find(fact.key) != nullptr;
    return is_on_line || (options & ~request_.typed).none();
  }
  if (fact.is_secret()) return false;
  const FactDetails& details = fact.details();
  const auto& question = fact.row->source.question;
  if (question && is_of_partition(*question)) {
    return !std::holds_alternative<Unknown>(fallback.ask(*question, job_.partition.value_or("")));
  }
  if (options.none()) return question.has_value() || request_.knows_command;
  if (details.names == NameKind::gpu_type || details.fixed_by_gpu_type) {
    if (!request_.knows_gpu_type) return false;
  }
  // The record has only the GRES that the site tracks.
  if (fact.row->is_family() && (options & gpu_option_set()).any()) return request_.has_all_gres;
  if (details.needs_operands && !job_.name && (options & ~request_.typed).none())
    return request_.submission.components.front().find("job-name") != nullptr;
  return (options & ~request_.recorded).none();
}

Answer SacctAnswers::ask(Question question, std::string_view /*key*/) {
  // Without look_up_defaults, a command takes the user's defaults as absent.
  const auto users_default = [this](const std::optional<std::string>& recorded) {
    return policy_.settings.look_up_defaults ? absent_if_empty(recorded) : Absent{};
  };
  const auto folder = request_.submission.components.front().text("chdir");
  // clang-format off
  switch (question) {
    case Question::user: return Value(job_.user);
    case Question::uid: return unknown_unless_set(job_.uid);
    case Question::group: return unknown_unless_set(job_.group);
    case Question::today: return unknown_unless_set(job_.day);
    case Question::workdir: return folder && !folder->starts_with('/') ? Unknown{} : unknown_unless_set(job_.folder);
    case Question::default_account: return users_default(job_.account);
    case Question::default_qos: return users_default(job_.qos);
    default: return Unknown{};
  }
  // clang-format on
}

Answer SacctAnswers::recorded_default(Question question, std::string_view key) const {
  if (!job_.partition) return Unknown{};
  if (question == Question::default_partition && !has_part(*job_.partition, ","))
    return absent_if_empty(job_.partition);
  if (question == Question::reservation_partition) return absent_if_empty(job_.partition);
  if (key != job_.partition) return Unknown{};
  const SacctResources& asked = job_.requested;
  const bool has_memory = asked.memory > 0 && asked.nodes > 0;
  switch (question) {
    case Question::default_time:
      return unknown_unless_set(job_.time_limit == "" ? std::nullopt
                                                      : parse_time(job_.time_limit.value_or("x")));
    case Question::def_mem_per_cpu:
    case Question::def_mem_per_gpu:
      return has_memory ? Answer(Absent{}) : Unknown{};
    case Question::def_mem_per_node:
      return has_memory ? Answer(Mebibytes::of(largest_share(*asked.memory, *asked.nodes)))
                        : Unknown{};
    case Question::def_cpus_per_gpu:
      // The record's CPUs are in the request's spellings. A whole line has only one spelling.
      return !request_.is_whole_line || asked.cpus == asked.nodes ? Answer(Absent{}) : Unknown{};
    default:
      return Unknown{};
  }
}

}  // namespace spolicy
