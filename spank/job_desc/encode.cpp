#include "spank/job_desc/encode.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include <algorithm>

#include "parser/model/release_differences.hpp"
#include "parser/options/option_table.hpp"
#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/resources.hpp"
#include "spank/cluster/request/command_counts.hpp"
#include "spank/cluster/request/request.hpp"
#include "spank/job_desc/field_table.hpp"
#include "spank/job_desc/field_values.hpp"
#include "spank/policy/facts/option_facts.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {
namespace {

SentValue sent_number(std::optional<Count> number) {
  return number ? SentValue(static_cast<std::uint64_t>(*number)) : SentValue();
}

SentValue sent_sharing(std::string_view scope) {
  constexpr Count by_topology = 4;
  if (is_keyword(scope, {"user"})) return sent_number(JOB_SHARED_USER);
  if (is_keyword(scope, {"mcs"})) return sent_number(JOB_SHARED_MCS);
  if (is_keyword(scope, {"topo"})) return sent_number(by_topology);
  return sent_number(is_keyword(scope, {"oversubscribe"}) ? JOB_SHARED_OK : JOB_SHARED_NONE);
}

// The number in an option of any type. Slurm writes all the memory as 0.
std::optional<Count> number_in_option(const GivenOption& given) {
  const auto value = option_value(given, RangeEnd::least);
  if (!value) return std::nullopt;
  if (const auto* size = std::get_if<Mebibytes>(&*value)) return size->count;
  if (const auto* time = std::get_if<Minutes>(&*value))
    return time->unlimited ? INFINITE : time->count;
  return parse_integer(to_text(*value));
}

class Encoder {
 public:
  Encoder(const Component& component, const Sender& sender)
      : component_(component), sender_(sender), asked_(amounts_of(component, sender.release)) {
    asked_.extra_node_info = asked_.extra_node_info || sender.has_extra_node_info;
  }

  SentJob finish() && {
    put("job-name", sender_.default_name);
    put("mail-type", sent_number(0));
    for (const GivenOption& given : component_.options) {
      if (const OptionField* row = find_option_field(given.name)) put_option(*row, given);
      if (given.name.starts_with("site-")) put_site_option(given);
    }
    put_tres_lists();
    put_counts();
    return std::move(job_);
  }

 private:
  void put(Field field, SentValue value) {
    if (value == SentValue() || value == SentValue(std::string())) return;
    job_.fields.insert_or_assign(field.name, SentField{field, std::move(value)});
  }
  void put(const char* option, SentValue value) {
    put(find_option_field(option)->field, std::move(value));
  }

  [[nodiscard]] std::string text_of(std::string_view option) const {
    return std::string(component_.text(option).value_or(""));
  }

  // Several options share each TRES list.
  void append(Field field, const std::string& elements) {
    const SentValue held = job_.value_of(field);
    const auto* list = std::get_if<std::string>(&held);
    if (!elements.empty()) put(field, list != nullptr ? *list + "," + elements : elements);
  }

  void put_option(const OptionField& row, const GivenOption& given) {
    const std::string text = given.text.value_or("");
    switch (row.encoding) {
      case Encoding::text:
        return put(row.field, text);
      case Encoding::path:
        if (is_keyword(text, {"none"})) return put(row.field, "/dev/null");
        return put(row.field,
                   text.empty() || text.starts_with('/') ? text : sender_.folder + "/" + text);
      case Encoding::short_count:
        if (given.name == "ntasks-per-node") break;  // srun may drop it.
        [[fallthrough]];
      case Encoding::count:
      case Encoding::minutes:
        return put(row.field, sent_number(number_in_option(given)));
      case Encoding::mebibytes: {
        const auto size = static_cast<std::uint64_t>(number_in_option(given).value_or(0));
        return put(other_fields().pn_min_memory, given.name == "mem" ? size : size | MEM_PER_CPU);
      }
      case Encoding::date:
        // The date of a job that has arrived is not decoded. Any number tells it from no date.
        return put(row.field, sent_number(given.text ? sender_.parse_date(text) : 1));
      case Encoding::mail_events:
        return put(row.field, mail_bits(text));
      case Encoding::zero:
      case Encoding::one:
        return put(row.field, sent_number(row.encoding == Encoding::one ? 1 : 0));
      case Encoding::nice:
        return put(row.field, sent_number(NICE_OFFSET + number_in_option(given).value_or(0)));
      case Encoding::sharing:
        return put(row.field, sent_sharing(text));
      case Encoding::per_gpu:
        return append(row.field, fmt::format("{}gpu:{}", gres_element_prefix(sender_.release),
                                             number_in_option(given).value_or(0)));
      case Encoding::node_range:
      case Encoding::gres:
      case Encoding::gpus:
      case Encoding::other_tres:
        break;  // Other options have a part in these fields.
    }
  }

  void put_site_option(const GivenOption& given) {
    const std::string name = site_variable(given.name.substr(std::string_view("site-").size()));
    job_.job_control[name] = job_.exported[name] = job_.exported["SLURM_" + name] =
        given.text.value_or("1");
  }

  [[nodiscard]] std::string as_tres(std::string_view option, std::string_view text) const {
    if (counts_gpus(option)) return gpus_as_tres(option, text, sender_.release);
    if (option != "gres") return std::string(text);
    const std::string prefix(gres_element_prefix(sender_.release));
    List elements;
    for (const Resource& each : parse_gres(text, sender_.release))
      elements.push_back(each.text.starts_with(prefix) ? each.text : prefix + each.text);
    return join(elements, ",");
  }

  // From 23.11, the commands repeat --cpus-per-task in tres_per_task, and bind the GPUs.
  void put_tres_lists() {
    const bool repeats = by_release::tres_per_task_repeats_options(sender_.release);
    if (repeats && asked_.cpus_per_task) {
      put("tres-per-task",
          fmt::format("cpu{}{}", by_release::tres_per_task_uses_equals(sender_.release) ? '=' : ':',
                      *asked_.cpus_per_task));
    }
    const auto add = [this](std::string_view option) {
      if (const auto text = component_.text(option))
        append(find_option_field(option == "gpus-per-node" ? "gres" : option)->field,
               as_tres(option, *text));
    };
    for (const std::string_view option : options_for_gres) add(option);
    add("cpus-per-tres");
    add("mem-per-tres");
    Count gpus = 0;
    for (const GresRequest& each : asked_.gpus) gpus = saturating_sum(gpus, each.per_task);
    if (repeats && gpus > 0)
      put(other_fields().tres_bind, fmt::format("gres/gpu:per_task:{}", gpus));
  }

  [[nodiscard]] Count min_cpus(const Request& request, const CommandCounts& first,
                               const CommandCounts& sent) const {
    const Count nodes = first.min_nodes.value_or(1);
    const Count tasks = first.tasks.value_or(
        first.has_fixed_nodes() ? saturating_product(nodes, first.tasks_per_node.value_or(1)) : 1);
    Count cpus =
        asked_.overcommit ? nodes : saturating_product(tasks, first.cpus_per_task.value_or(1));
    if (by_release::command_counts_cpus_of_gpus(sender_.release) && asked_.cpus_per_gpu)
      cpus = std::max(cpus, saturating_product(gpus(request), *asked_.cpus_per_gpu));
    if (by_release::command_counts_cpus_of_gpu_tasks(sender_.release))
      cpus = std::max(cpus,
                      saturating_product(sent.tasks.value_or(0), sent.cpus_per_task.value_or(0)));
    return std::min<Count>(cpus, NO_VAL - 1);
  }

  void put_counts() {
    const Request request{asked_, sender_.command, sender_.release, RangeEnd::least};
    const CommandCounts first = counts_before_gpus(request);
    if (first.tasks) job_.flags |= JOB_NTASKS_SET;
    if (first.cpus_per_task) job_.flags |= JOB_CPUS_SET;
    if (sender_.command == Command::sbatch) export_variables(first);
    put("mincpus", sent_number(std::max(asked_.least_cpus_per_node, first.cpus_per_task)));
    for (std::size_t level = 0; level < topology_options.size(); ++level)
      put(find_option_field(topology_options.at(level))->field,
          sent_number(asked_.topology.at(level)));

    // The controller works these out too. They matter here because a rewrite can make them stale.
    CommandCounts sent = counts_after_gpus(request, first);
    if (asked_.tasks_per_gpu &&
        (!asked_.gpus.empty() || (sent.max_nodes && sent.has_fixed_nodes())))
      sent.tasks = ntasks(request);
    put(other_fields().min_cpus, sent_number(min_cpus(request, first, sent)));
    put(other_fields().min_nodes, sent_number(sent.min_nodes));
    put(other_fields().max_nodes, sent_number(sent.max_nodes));
    put("ntasks", sent_number(sent.tasks));
    put("ntasks-per-node", sent_number(sent.tasks_per_node));
    put("cpus-per-task", sent_number(sent.cpus_per_task));
  }

  void export_variables(const CommandCounts& counts) {
    const auto add = [this](std::string name, const std::string& value) {
      if (!value.empty()) job_.exported[std::move(name)] = value;
    };
    const auto add_count = [&](const char* name, std::optional<Count> count) {
      add(name, count ? std::to_string(*count) : "");
    };
    const auto add_field = [&](const char* name, Field field) {
      const SentValue value = job_.value_of(field);
      if (const auto* text = std::get_if<std::string>(&value)) add(name, *text);
    };
    for (const auto option :
         split("ntasks-per-node ntasks-per-core ntasks-per-socket ntasks-per-gpu threads-per-core "
               "gpus gpus-per-node gpus-per-socket cpus-per-gpu container",
               ' ')) {
      add("SLURM_" + site_variable(option).substr(std::string_view("SITE_").size()),
          text_of(option));
    }
    add_count("SLURM_NTASKS", counts.tasks);
    add_count("SLURM_NPROCS", counts.tasks);
    add_count("SLURM_CPUS_PER_TASK", counts.cpus_per_task);
    if (asked_.mem_per_gpu) add_count("SLURM_MEM_PER_GPU", asked_.mem_per_gpu->count);
    add("SLURM_JOB_DEPENDENCY", text_of("dependency"));
    if (by_release::sbatch_exports_network(sender_.release))
      add("SLURM_NETWORK", text_of("network"));
    if (by_release::sbatch_exports_job_name(sender_.release))
      add_field("SLURM_JOB_NAME", find_option_field("job-name")->field);
    if (!by_release::tres_per_task_repeats_options(sender_.release)) {
      add("SLURM_GPUS_PER_TASK", text_of("gpus-per-task"));
      add("SLURM_TRES_PER_TASK", text_of("tres-per-task"));
    } else {
      add_field("SLURM_TRES_PER_TASK", find_option_field("tres-per-task")->field);
      add_field("SLURM_TRES_BIND", other_fields().tres_bind);
    }
  }

  const Component& component_;
  const Sender& sender_;
  Amounts asked_;
  SentJob job_;
};

}  // namespace

SentValue SentJob::value_of(Field field) const {
  const auto found = fields.find(field.name);
  return found != fields.end() ? found->second.value : SentValue();
}

SentJob encode(const Component& component, const Sender& sender) {
  return Encoder(component, sender).finish();
}

}  // namespace spolicy
