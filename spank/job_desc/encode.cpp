#include "spank/job_desc/encode.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include <algorithm>

#include "parser/options/option_table.hpp"
#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/resources.hpp"
#include "spank/cluster/request/amounts.hpp"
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

// The counts that a command works out from one another.
struct Sizes {
  std::optional<Count> least_nodes;
  std::optional<Count> most_nodes;
  std::optional<Count> tasks;
  std::optional<Count> tasks_per_node;
  std::optional<Count> task_size;
};

class Encoder {
 public:
  Encoder(const Component& component, const Sender& sender)
      : component_(component), sender_(sender), asked_(amounts_of(component, sender.release)) {}

  SentJob finish() && {
    put("job-name", sender_.default_name);
    put("mail-type", sent_number(0));
    for (const GivenOption& given : component_.options) {
      if (const OptionField* row = find_option_field(given.name)) put_option(*row, given);
      if (given.name.starts_with("site-")) put_site_option(given);
    }
    put_gres();
    put_tres_per_task();
    Sizes sizes = sizes_of_command();
    Count cpus = cpus_of_command(sizes);
    put("mincpus", sent_number(std::max(asked_.least_cpus_per_node, sizes.task_size)));
    if (sender_.command == Command::sbatch) export_variables(sizes);
    derive_from_gpus(sizes);
    if (sender_.release >= v24_05) cpus = std::max(cpus, cpus_of_gpus(sizes));
    if (sender_.release >= v25_05 && sizes.tasks && sizes.task_size)
      cpus = std::max(cpus, saturating_product(*sizes.tasks, *sizes.task_size));
    put(other_fields().min_cpus, sent_number(std::min<Count>(cpus, NO_VAL - 1)));
    put(other_fields().min_nodes, sent_number(sizes.least_nodes));
    put(other_fields().max_nodes, sent_number(sizes.most_nodes));
    put("ntasks", sent_number(sizes.tasks));
    put("ntasks-per-node", sent_number(sizes.tasks_per_node));
    put("cpus-per-task", sent_number(sizes.task_size));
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

  [[nodiscard]] std::string_view gres_prefix() const {
    return sender_.release < v23_11 ? "gres:" : "gres/";
  }

  // "a100:2,1" becomes "gres/gpu:a100:2,gres/gpu:1".
  [[nodiscard]] List gpu_elements(std::string_view gpus) const {
    List elements;
    for (const auto each : split(gpus, ','))
      elements.push_back(fmt::format("{}gpu:{}", gres_prefix(), each));
    return elements;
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
        return put(row.field,
                   gpu_elements(std::to_string(number_in_option(given).value_or(0))).front());
      case Encoding::gpus:
        return put(row.field, join(gpu_elements(text), ","));
      case Encoding::node_range:
      case Encoding::gres:
      case Encoding::other_per_task:
        break;  // Other options have a part in these fields.
    }
  }

  void put_site_option(const GivenOption& given) {
    const std::string name = site_variable(given.name.substr(std::string_view("site-").size()));
    job_.job_control[name] = job_.exported[name] = job_.exported["SLURM_" + name] =
        given.text.value_or("1");
  }

  void put_gres() {
    List elements = gpu_elements(text_of("gpus-per-node"));
    for (const Resource& each : parse_gres(text_of("gres"))) {
      elements.push_back(each.text.starts_with(gres_prefix())
                             ? each.text
                             : std::string(gres_prefix()) + each.text);
    }
    put("gres", join(elements, ","));
  }

  // From 23.11, the commands repeat --cpus-per-task and --gpus-per-task there, and bind the GPUs.
  void put_tres_per_task() {
    if (sender_.release < v23_02) return;
    const bool repeats = sender_.release >= v23_11;
    const char equals = sender_.release >= v24_05 ? '=' : ':';
    List elements;
    if (repeats && asked_.cpus_per_task)
      elements.push_back(fmt::format("cpu{}{}", equals, *asked_.cpus_per_task));
    if (const std::string typed = text_of("tres-per-task"); !typed.empty())
      elements.push_back(typed);
    for (const Resource& each : parse_gpus(text_of("gpus-per-task"))) {
      elements.push_back(fmt::format("{}gpu{}{}{}", gres_prefix(),
                                     each.type ? ":" + *each.type : "", equals, each.count));
    }
    put("tres-per-task", join(elements, ","));
    Count gpus = 0;
    for (const GresRequest& each : asked_.gpus) gpus = saturating_sum(gpus, each.per_task);
    if (repeats && gpus > 0)
      put(other_fields().tres_bind, fmt::format("gres/gpu:per_task:{}", gpus));
  }

  [[nodiscard]] bool counts_tasks_by_node(const Sizes& sizes) const {
    const bool is_fixed = sizes.most_nodes.value_or(0) <= sizes.least_nodes.value_or(0);
    return sender_.command == Command::srun ||
           (sender_.release < v23_02 && (is_fixed || sender_.command == Command::salloc));
  }

  // One task for each socket, core and thread that the job asks for.
  [[nodiscard]] std::optional<Count> tasks_by_topology(const Sizes& sizes) const {
    const Count nodes = sizes.least_nodes.value_or(1);
    if ((!asked_.nodes && !sender_.has_extra_node_info) ||
        sizes.most_nodes.value_or(nodes) != nodes)
      return {};
    std::optional<Count> tasks;
    for (const char* option : {"sockets-per-node", "cores-per-socket", "threads-per-core"}) {
      if (const auto count = positive_option(component_, option))
        tasks = saturating_product(tasks.value_or(nodes), *count);
    }
    return tasks;
  }

  Sizes sizes_of_command() {
    Sizes sizes{asked_.listed_hosts, std::nullopt, asked_.tasks, asked_.tasks_per_node,
                asked_.task_size()};
    if (const auto& range = asked_.nodes) {
      sizes.least_nodes = std::min(range->least, sizes.tasks.value_or(range->least));
      sizes.most_nodes = std::min(range->most, sizes.tasks.value_or(range->most));
    }
    if (sizes.tasks_per_node && !sizes.tasks && counts_tasks_by_node(sizes)) {
      sizes.tasks = saturating_product(sizes.least_nodes.value_or(1), *sizes.tasks_per_node);
    } else if (sizes.tasks_per_node && sizes.tasks && !sizes.least_nodes &&
               sender_.release >= v23_02) {
      sizes.least_nodes = largest_share(*sizes.tasks, *sizes.tasks_per_node);
    }
    if (!sizes.tasks && !sizes.tasks_per_node) sizes.tasks = tasks_by_topology(sizes);
    if (sizes.tasks) job_.flags |= JOB_NTASKS_SET;
    if (sizes.task_size) job_.flags |= JOB_CPUS_SET;
    return sizes;
  }

  [[nodiscard]] Count cpus_of_command(const Sizes& sizes) const {
    const Count nodes = sizes.least_nodes.value_or(1);
    const bool is_fixed = sizes.most_nodes.value_or(nodes) == nodes;
    const Count tasks = sizes.tasks.value_or(
        is_fixed ? saturating_product(nodes, sizes.tasks_per_node.value_or(1)) : 1);
    return asked_.overcommit ? nodes : saturating_product(tasks, sizes.task_size.value_or(1));
  }

  [[nodiscard]] Count gpus_in_all(const Sizes& sizes) const {
    Count sum = 0;
    for (const GresRequest& gpus : asked_.gpus) {
      const Count on_node =
          std::max(gpus.per_node,
                   saturating_product(gpus.per_socket,
                                      positive_option(component_, "sockets-per-node").value_or(1)));
      sum = saturating_sum(
          sum, std::max({gpus.per_job, saturating_product(on_node, sizes.least_nodes.value_or(1)),
                         saturating_product(gpus.per_task, sizes.tasks.value_or(1))}));
    }
    return sum;
  }

  [[nodiscard]] Count cpus_of_gpus(const Sizes& sizes) const {
    return saturating_product(gpus_in_all(sizes), asked_.cpus_per_gpu.value_or(0));
  }

  // The controller works these out too. They matter here because a rewrite can make them stale.
  void derive_from_gpus(Sizes& sizes) const {
    const bool has_tres_per_task =
        job_.value_of(find_option_field("tres-per-task")->field) != SentValue();
    const auto per_node = asked_.tasks_per_gpu ? asked_.tasks_per_gpu : sizes.tasks_per_node;
    if ((has_tres_per_task || asked_.tasks_per_gpu) && !sizes.tasks && sizes.least_nodes &&
        sizes.least_nodes == sizes.most_nodes && (per_node || !sizes.task_size)) {
      sizes.tasks = saturating_product(*sizes.least_nodes, per_node.value_or(1));
    }
    if (asked_.tasks_per_gpu && !asked_.gpus.empty())
      sizes.tasks = saturating_product(gpus_in_all(sizes), *asked_.tasks_per_gpu);
    for (const GresRequest& gpus : asked_.gpus) {
      const auto ratio = [](Count whole, Count part) {
        return whole > 0 && part > 0 ? std::optional(largest_share(whole, part)) : std::nullopt;
      };
      if (const auto nodes = ratio(gpus.per_job, gpus.per_node))
        sizes.least_nodes = sizes.most_nodes = nodes;
      if (gpus.per_job > 0 && sizes.most_nodes > gpus.per_job) sizes.most_nodes = gpus.per_job;
      if (!sizes.tasks) sizes.tasks = ratio(gpus.per_job, gpus.per_task);
      if (!sizes.tasks_per_node) sizes.tasks_per_node = ratio(gpus.per_node, gpus.per_task);
      if (gpus.per_task > 0 && !sizes.task_size && asked_.cpus_per_gpu)
        sizes.task_size = saturating_product(*asked_.cpus_per_gpu, gpus.per_task);
    }
  }

  void export_variables(const Sizes& sizes) {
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
    add_count("SLURM_NTASKS", sizes.tasks);
    add_count("SLURM_NPROCS", sizes.tasks);
    add_count("SLURM_CPUS_PER_TASK", sizes.task_size);
    if (asked_.mem_per_gpu) add_count("SLURM_MEM_PER_GPU", asked_.mem_per_gpu->count);
    add("SLURM_JOB_DEPENDENCY", text_of("dependency"));
    if (sender_.release == v24_05) add("SLURM_NETWORK", text_of("network"));
    if (sender_.release < v24_11) add_field("SLURM_JOB_NAME", find_option_field("job-name")->field);
    if (sender_.release < v23_11) {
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
