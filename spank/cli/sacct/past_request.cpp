#include "spank/cli/sacct/past_request.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/resources.hpp"
#include "spank/cli/sacct/submit_line.hpp"
#include "spank/cluster/model/cluster.hpp"
#include "spank/cluster/request/request.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/job_desc/field_values.hpp"

namespace spolicy {
namespace {

const OptionSet& cpu_option_set() {
  static const OptionSet set = option_set(
      "nodes nodelist nodefile ntasks ntasks-per-node ntasks-per-gpu cpus-per-task cpus-per-gpu "
      "mincpus exclusive");
  return set;
}

const OptionSet& memory_option_set() {
  static const OptionSet set = option_set("mem mem-per-cpu mem-per-gpu");
  return set;
}

GivenOption count_option(std::string_view name, Count count) {
  return decoded_option(name, std::to_string(count));
}

// The user's association for the job, as the cluster's records have it.
struct AccountDefaults {
  std::optional<std::string> account;
  std::optional<std::string> qos;
  std::vector<std::optional<Minutes>> time_limits;
};

AccountDefaults account_defaults(const SacctJob& job, Site& site) try {
  AccountDefaults defaults;
  Cluster* cluster = site.cluster(Question::user_accounts);
  if (cluster == nullptr || !cluster->settings().has_accounting) return defaults;
  const Partition* partition = cluster->partition(job.partition.value_or(""));
  for (const auto& name : {job.qos, partition != nullptr ? partition->own_qos : std::nullopt}) {
    if (const Qos* qos = name ? cluster->qos(*name) : nullptr)
      defaults.time_limits.push_back(qos->limits.max_time);
  }
  const UserAccounts* user = cluster->user(job.user);
  if (user == nullptr) return defaults;
  defaults.account = user->default_account;
  for (const Association& each : user->associations) {
    if (each.account != job.account || (each.partition && each.partition != job.partition))
      continue;
    if (each.partition || !defaults.qos) defaults.qos = each.default_qos;
    defaults.time_limits.push_back(each.limits.max_time);
  }
  return defaults;
} catch (const NotKnown&) {
  return {};
} catch (const LookUpFailed&) {
  return {};
}

class RequestReader {
 public:
  RequestReader(const SacctJob& job, Site& site) : job_(job), site_(site) {}

  PastRequest read(const std::vector<ExtraOption>& extra_options) && {
    start_from(read_submit_line(job_, extra_options));
    if (job_.kind != SacctJob::Kind::heterogeneous) {
      add_names_and_time();
      if (!request_.is_whole_line) add_gpus();
      if (!request_.is_whole_line) add_cpus();
      add_memory();
    } else if (!request_.is_whole_line) {
      request_.typed.reset();
      request_.knows_command = false;
    }
    request_.recorded |= request_.typed;
    return std::move(request_);
  }

 private:
  Component& component() { return request_.submission.components.front(); }

  void start_from(std::optional<SubmitLine> line) {
    request_.knows_command = line.has_value();
    if (!line) line = SubmitLine{{.release = built_for, .components = {{}}}};
    request_.submission = std::move(line->submission);
    request_.submission.default_name = job_.name;
    request_.submission.first_operand.reset();
    for (const GivenOption& given : component().options) on_line_ |= option_set(given.name);
    request_.is_whole_line = line->has_all_options && !record_has_more_than_line();
    request_.typed = request_.is_whole_line ? ~OptionSet() : on_line_ & ~option_set("site-option");
    if (line->unclear_option) request_.typed &= ~option_set(*line->unclear_option);
    request_.has_all_gres = request_.is_whole_line || component().find("gres") != nullptr;
    static const OptionSet name = option_set("job-name"), folder = option_set("chdir"),
                           array = option_set("array");
    if (job_.name) request_.recorded |= name;
    if (job_.folder) request_.recorded |= folder;
    if (job_.kind == SacctJob::Kind::single) request_.typed |= array;
  }

  // A variable such as SBATCH_GPUS, or the site's old filter, has added to the line.
  [[nodiscard]] bool record_has_more_than_line() const {
    if (job_.kind == SacctJob::Kind::heterogeneous) return false;
    const OptionSet sizes = cpu_option_set() | gpu_option_set() | memory_option_set();
    return (job_.requested.gpus > 0 && (on_line_ & gpu_option_set()).none()) ||
           (job_.requested.cpus > 1 && (on_line_ & sizes).none());
  }

  // The record holds Slurm's default too, so a value that may be the default may not be typed.
  void add_value(std::string_view option, const std::optional<std::string>& recorded,
                 std::optional<bool> is_default) {
    const OptionSet set = option_set(option);
    if (!recorded || (on_line_ & set).any()) return;
    request_.typed |= set;
    if (recorded->empty() || (request_.is_whole_line && is_default == true)) return;
    const GivenOption given = decoded_option(option, recorded);
    if (is_default == false) {
      component().set(given);
      // Beside a whole line, it is from a variable or from the site's old filter.
      request_.recorded |= set;
      if (request_.is_whole_line) request_.typed &= ~set;
    } else if (request_.is_whole_line || is_default == true) {
      request_.alternatives.push_back({set, {{}, {given}}});
    } else {
      request_.alternatives.push_back({set, {{given}, {}}});
    }
  }

  template <class Held>
  std::optional<Held> setting(Question question) {
    const Answer answer =
        site_.ask(question, is_of_partition(question) ? job_.partition.value_or("") : "");
    const auto* value = std::get_if<Value>(&answer);
    return value != nullptr ? std::optional(std::get<Held>(*value)) : std::nullopt;
  }

  std::optional<bool> has_default_time(const AccountDefaults& defaults) {
    const auto time = parse_time(job_.time_limit.value_or(""));
    const auto longest = setting<Minutes>(Question::max_time);
    if (!longest) return time == Minutes::everything() ? std::optional(true) : std::nullopt;
    if (time == setting<Minutes>(Question::default_time).value_or(*longest)) return true;
    // Slurm lowers its default to the limit of the QOS or the association.
    request_.same_by_default &= ~option_set("time");
    return std::ranges::count(defaults.time_limits, time) > 0 ? std::nullopt : std::optional(false);
  }

  void add_names_and_time() {
    const auto equals = [](const std::optional<std::string>& usual, const auto& recorded) {
      return usual ? std::optional(usual == recorded) : std::nullopt;
    };
    const AccountDefaults defaults = account_defaults(job_, site_);
    const bool lists_several = has_part(job_.partition.value_or(""), ",");
    const bool is_reserved =
        !job_.reservation.value_or("").empty() || !job_.requested_reservation.value_or("").empty();
    static const OptionSet of_any_job = option_set("time account qos");
    static const OptionSet with_partition = of_any_job | option_set("partition");
    request_.same_by_default = is_reserved ? of_any_job : with_partition;
    add_value("partition", job_.partition,
              lists_several ? false
              : is_reserved
                  ? std::nullopt
                  : equals(setting<std::string>(Question::default_partition), job_.partition));
    add_value("account", job_.account, equals(defaults.account, job_.account));
    const auto has_default_qos =
        !defaults.qos && job_.qos == "normal" ? true : equals(defaults.qos, job_.qos);
    // A job from before the release that added the column has it empty too.
    if (job_.requested_qos && (!job_.requested_qos->empty() || has_default_qos != false)) {
      if (!job_.requested_qos->empty()) request_.same_by_default &= ~option_set("qos");
      add_value("qos", job_.requested_qos, false);
    } else {
      add_value("qos", job_.qos, has_default_qos);
    }
    add_value("time", job_.time_limit, has_default_time(defaults));
    add_value("constraint", job_.constraints, false);
    // Without the requested one, the record names a reservation only once the job has started in
    // it.
    if (job_.requested_reservation == "" ? !is_reserved : job_.requested_reservation.has_value()) {
      add_value("reservation", job_.requested_reservation, false);
    } else if (is_reserved) {
      add_value("reservation", job_.reservation,
                job_.requested_reservation ? std::nullopt : std::optional(false));
    }
    static const OptionSet reservation = option_set("reservation");
    if (job_.partition) request_.recorded |= reservation;
  }

  // The nodes, CPUs and GPUs that the certain options ask for together with these.
  SacctResources size_with(const OptionList& more) {
    Component all{component().options};
    for (const GivenOption& given : more) all.set(given);
    Amounts asked = amounts_of(all, built_for);
    asked.whole_nodes = false;
    const Request request{asked, request_.submission.command, built_for, RangeEnd::least};
    return {.nodes = nodes(request), .cpus = cpus(request), .gpus = gpus(request)};
  }

  void add_alternatives(const OptionSet& options, std::vector<OptionList> spellings) {
    if (spellings.empty()) return;
    request_.recorded |= options;
    request_.alternatives.push_back({options, std::move(spellings)});
  }

  void add_gpus() {
    const SacctResources& asked = job_.requested;
    if (!asked.gpus) return;
    const bool is_on_line = size_with({}).gpus > 0;
    if (is_on_line || asked.gpus == 0) {
      // A directive may have given the nodes or tasks that the line's GPUs are counted by.
      request_.recorded |= gpu_option_set();
      return;
    }
    request_.knows_gpu_type = asked.gpu_type.has_value();
    const std::string type = asked.gpu_type ? *asked.gpu_type + ":" : "";
    const Count on_nodes = std::max<Count>(asked.nodes.value_or(1), 1);
    std::vector<OptionList> spellings;
    if (*asked.gpus % on_nodes == 0) {
      const char* option = component().find("gres") != nullptr ? "gpus-per-node" : "gres";
      spellings.push_back({decoded_option(
          option, fmt::format("{}{}{}", option == std::string_view("gres") ? "gpu:" : "", type,
                              *asked.gpus / on_nodes))});
    }
    if (*asked.gpus > 1 || spellings.empty())
      spellings.push_back({decoded_option("gpus", fmt::format("{}{}", type, *asked.gpus))});
    add_alternatives(gpu_option_set(), std::move(spellings));
  }

  // Adds the spellings of this size that agree with the options on the line.
  void add_cpu_spellings(const SacctResources& size, std::vector<OptionList>& spellings) {
    const Count all_nodes = std::max<Count>(size.nodes.value_or(1), 1);
    const Count all_cpus = size.cpus.value_or(1);
    const Count task_size = positive_option(component(), "cpus-per-task").value_or(1);
    const Count tasks = positive_option(component(), "ntasks").value_or(all_nodes);
    const GivenOption fixed_nodes = count_option("nodes", all_nodes);
    const GivenOption large_tasks =
        count_option("cpus-per-task", std::max<Count>(all_cpus / tasks, 1));
    const GivenOption many_tasks = count_option("ntasks", std::max<Count>(all_cpus / task_size, 1));
    std::vector<OptionList> tried{{}};
    if (all_cpus > 1) {
      tried.insert(tried.end(), {{all_nodes > 1 ? OptionList{fixed_nodes, large_tasks}
                                                : OptionList{large_tasks}},
                                 {many_tasks},
                                 {fixed_nodes, many_tasks}});
    }
    for (OptionList& spelling : tried) {
      std::erase_if(spelling, [this](const GivenOption& each) {
        return component().find(each.name) != nullptr;
      });
      const auto is_same = [&spelling](const OptionList& other) {
        return std::ranges::equal(spelling, other, [](const GivenOption& a, const GivenOption& b) {
          return a.name == b.name && a.text == b.text;
        });
      };
      if (std::ranges::any_of(spellings, is_same)) continue;
      const SacctResources result = size_with(spelling);
      if (result.nodes != all_nodes || result.cpus != all_cpus) continue;
      if (result.gpus > 0 && result.gpus != size.gpus.value_or(*result.gpus)) continue;
      spellings.push_back(std::move(spelling));
    }
  }

  void add_cpus() {
    std::vector<OptionList> spellings;
    if (job_.requested.cpus && job_.requested.nodes) add_cpu_spellings(job_.requested, spellings);
    if (spellings.empty()) {
      request_.recorded &= ~gpu_option_set();
      return;
    }
    // It got more if a directive asked for whole nodes, for a range of them, or for CPUs by GPU.
    const SacctResources& got = job_.allocated;
    if (got.cpus > job_.requested.cpus || got.nodes > job_.requested.nodes)
      add_cpu_spellings(got, spellings);
    add_alternatives(cpu_option_set(), std::move(spellings));
  }

  // Whether Slurm would give the job this much with no option, and whether that is all there is.
  std::pair<std::optional<bool>, bool> has_default_memory(Count total, Count all_nodes,
                                                          Count all_cpus) {
    const auto of_node = setting<Mebibytes>(Question::mem_per_node);
    if (!of_node) return {std::nullopt, false};
    const bool is_all = total / all_nodes >= of_node->count;
    for (const auto& [question, count] :
         {std::pair(Question::def_mem_per_gpu, job_.requested.gpus.value_or(0)),
          std::pair(Question::def_mem_per_cpu, all_cpus),
          std::pair(Question::def_mem_per_node, all_nodes)}) {
      const auto size = count > 0 ? setting<Mebibytes>(question) : std::nullopt;
      if (size && saturating_product(size->count, count) == total) return {true, is_all};
    }
    return {is_all, is_all};
  }

  void add_memory() {
    const SacctResources& asked = job_.requested;
    if ((on_line_ & memory_option_set()).any()) request_.typed |= memory_option_set();
    if ((on_line_ & memory_option_set()).any() || asked.memory <= 0 || asked.cpus <= 0 ||
        asked.nodes <= 0)
      return;
    const Count total = *asked.memory;
    const auto [is_default, is_all] = has_default_memory(total, *asked.nodes, *asked.cpus);
    if (request_.is_whole_line && is_default == true) return;
    std::vector<OptionList> spellings;
    if (request_.is_whole_line || is_default == true) spellings.emplace_back();
    if (job_.memory_is_per_cpu != true)
      spellings.push_back({count_option("mem", largest_share(total, *asked.nodes))});
    const bool may_differ = *asked.cpus > *asked.nodes || job_.allocated.cpus > asked.cpus;
    if (job_.memory_is_per_cpu.value_or(may_differ && total % *asked.cpus == 0))
      spellings.push_back({count_option("mem-per-cpu", largest_share(total, *asked.cpus))});
    if (is_all) spellings.push_back({count_option("mem", 0)});
    if (!request_.is_whole_line && !is_default) spellings.emplace_back();
    request_.typed &= ~memory_option_set();
    add_alternatives(memory_option_set(), std::move(spellings));
  }

  const SacctJob& job_;
  Site& site_;
  PastRequest request_;
  OptionSet on_line_;
};

}  // namespace

const OptionSet& gpu_option_set() {
  static const OptionSet set = option_set(GPU_OPTIONS);
  return set;
}

PastRequest past_request(const SacctJob& job, const std::vector<ExtraOption>& extra_options,
                         Site& site) {
  return RequestReader(job, site).read(extra_options);
}

Submission submission_with(const PastRequest& request, const std::vector<std::size_t>& spellings) {
  Submission submission = request.submission;
  for (std::size_t at = 0; at < request.alternatives.size(); ++at) {
    for (const GivenOption& given :
         request.alternatives[at].spellings[at < spellings.size() ? spellings[at] : 0])
      submission.components.front().set(given);
  }
  return submission;
}

}  // namespace spolicy
