#include "spank/job_desc/listed_job.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>
#include <vector>

#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/request/amounts.hpp"
#include "spank/job_desc/field_values.hpp"
#include "spank/job_desc/queued_job.hpp"

namespace spolicy {
namespace {

// The job's num_nodes is only Slurm's guess at what it will get.
std::uint32_t nodes_requested(const JobInfo& job) {
  constexpr std::string_view key = ",node=";
  const std::string_view list = job.tres_req_str != nullptr ? job.tres_req_str : "";
  const std::size_t at = list.find(key);
  if (at == std::string_view::npos) return 1;
  const auto [number, rest] = leading_number(list.substr(at + key.size()));
  return static_cast<std::uint32_t>(number.value_or(1) * (rest.starts_with('K') ? 1024 : 1));
}

}  // namespace

ListedJob::ListedJob(const JobInfo& job, const JobMessage& unset) : job_(job), description_(unset) {
  // clang-format off
#define COPY(name) description_.name = job.name
  COPY(account), COPY(batch_features), COPY(bitflags), COPY(comment), COPY(container),
  COPY(contiguous), COPY(cores_per_socket), COPY(cpus_per_task), COPY(cpus_per_tres),
  COPY(dependency), COPY(exc_nodes), COPY(features), COPY(licenses), COPY(mail_type),
  COPY(max_nodes), COPY(mem_per_tres), COPY(name), COPY(network), COPY(nice), COPY(ntasks_per_core),
  COPY(ntasks_per_node), COPY(ntasks_per_socket), COPY(num_tasks), COPY(partition),
  COPY(pn_min_cpus), COPY(pn_min_memory), COPY(pn_min_tmp_disk), COPY(prefer), COPY(qos),
  COPY(reboot), COPY(req_nodes), COPY(shared), COPY(sockets_per_node), COPY(std_err), COPY(std_out),
  COPY(threads_per_core), COPY(time_limit), COPY(time_min), COPY(tres_per_job), COPY(tres_per_node),
  COPY(tres_per_socket), COPY(tres_per_task), COPY(wckey), COPY(work_dir);
#undef COPY
  // clang-format on
  description_.reservation = job.resv_name;
  description_.min_cpus = job.num_cpus;
  description_.min_nodes = nodes_requested(job);
  // --overcommit is not listed, but only such a job has fewer CPUs than tasks.
  if (job.num_tasks != NO_VAL && job.num_cpus < job.num_tasks) description_.overcommit = 1;
  // Slurm 26.05 may list the minimum in place of no maximum, although --gpus can take more nodes.
  if (job.tres_per_job != nullptr && job.max_nodes == 1) description_.max_nodes = 0;
}

MessageValue ListedJob::value_named(std::string_view name) const {
  if (name == "max_nodes") return static_cast<double>(description_.max_nodes);
  if (name == "min_cpus") return static_cast<double>(description_.min_cpus);
  if (name == "job_state") return static_cast<double>(job_.job_state);
  if (name == "het_job_id") return static_cast<double>(job_.het_job_id);
  if (name == "work_dir") return other_fields().work_dir.from_message(description_);
  static const auto fields = [] {
    std::unordered_map<std::string_view, Field> by_name;
    for (const OptionField& row : all_option_fields()) {
      if (row.record_field != nullptr) by_name.emplace(row.record_field, row.field);
    }
    return by_name;
  }();
  const auto found = fields.find(name);
  return found != fields.end() ? found->second.from_message(description_) : MessageValue();
}

SlurmRecord::Text ListedJob::text_named(const char* field) const {
  const MessageValue value = value_named(field);
  const auto* text = std::get_if<std::string_view>(&value);
  return text != nullptr ? Text(*text) : std::nullopt;
}

std::optional<double> ListedJob::number_named(const char* field) const {
  const MessageValue value = value_named(field);
  const auto* number = std::get_if<double>(&value);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

std::string ListedJob::request_key() const {
  static const std::vector<Field> fields = [] {
    std::vector<Field> found{other_fields().max_nodes, other_fields().bitflags};
    for (const OptionField& row : all_option_fields()) {
      if (row.always_read ||
          has_word("account contiguous exclude licenses ntasks-per-core qos time time-min tmp",
                   row.option))
        found.push_back(row.field);
    }
    return found;
  }();
  std::string key;
  key.reserve(fields.size() * (sizeof(double) + 1));
  const auto add = [&key](const MessageValue& value) {
    if (const auto* text = std::get_if<std::string_view>(&value)) key += *text;
    if (const auto* number = std::get_if<double>(&value))
      key.append(std::bit_cast<std::array<char, sizeof(double)>>(*number).data(), sizeof(double));
    key += '\0';
  };
  for (const Field& field : fields) add(field.from_message(description_));
  add(static_cast<double>(job_.user_id));
  add(static_cast<double>(job_.state_reason));
  if (job_.state_desc != nullptr) key += job_.state_desc;
  return key;
}

Submission ListedJob::submission(const ControllerVisibility& visibility, Release release,
                                 UncertainFields& uncertain) const {
  Component component = options_of_queued_job(*this, &description_, visibility, release, uncertain);
  component.erase(min_cpus_option);
  // Their values are not decoded, but the model must know that they are there.
  if (job_.core_spec != NO_VAL16) component.set(decoded_option("core-spec", std::nullopt));
  if (job_.deadline != 0) component.set(decoded_option("deadline", "set"));
  const auto count = [&](const char* option) {
    return positive_option(component, option).value_or(1);
  };
  if (count("mincpus") <= count("cpus-per-task") * count("ntasks-per-node"))
    component.erase("mincpus");
  return {.command = job_.batch_flag != 0 ? Command::sbatch : Command::salloc,
          .release = release,
          .components = {std::move(component)},
          .tasks_counted = true};
}

}  // namespace spolicy
