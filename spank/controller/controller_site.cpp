#include "spank/controller/controller_site.hpp"

#include <algorithm>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/host/system/this_host.hpp"
#include "spank/job_desc/field_values.hpp"

namespace spolicy {
namespace {

template <class Held>
Answer or_absent(std::optional<Held> value) {
  if (!value) return Absent{};
  return Value{*std::move(value)};
}

Answer size_if_set(std::optional<Count> size) {
  if (size <= 0) return Absent{};
  return Value{Mebibytes::of(*size)};
}

Answer names_allowed(const std::optional<std::string>& text) {
  if (!text || text->empty() || equal_ignoring_case(*text, "all")) return Absent{};
  const auto names = split(*text, ',');
  return Value{List(names.begin(), names.end())};
}

std::string first_of(std::string_view list) { return std::string(list.substr(0, list.find(','))); }

// Gives a field of job_desc another value for a while.
class BorrowedField {
 public:
  BorrowedField(const LuaTable& job_desc, const char* field, const std::optional<std::string>& text)
      : job_desc_(job_desc), field_(field), own_(job_desc.text(field)) {
    // Slurm stores "" as no value, so that could not be put back.
    borrowed_ = text && text != own_ && own_ != "";
    if (borrowed_) job_desc.set(field, *text);
  }
  BorrowedField(const BorrowedField&) = delete;
  BorrowedField& operator=(const BorrowedField&) = delete;
  ~BorrowedField() {
    if (borrowed_) job_desc_.set(field_, own_.value_or(""));
  }

 private:
  const LuaTable& job_desc_;
  const char* field_;
  std::optional<std::string> own_;
  bool borrowed_;
};

}  // namespace

uid_t ControllerSite::owner() const {
  const LuaTable& job = request_.job_rec.exists() ? request_.job_rec : request_.job_desc;
  return static_cast<uid_t>(job.number("user_id").value_or(0));
}

bool ControllerSite::is_cached(Question question, std::string_view /*key*/) const {
  return question != Question::user && question != Question::groups;
}

Answer ControllerSite::ask(Question question, std::string_view key) {
  switch (question) {
    case Question::user:
      return memory_.users.name(owner());
    case Question::uid:
      return Value{Count{owner()}};
    case Question::groups:
      return memory_.users.groups(owner());
    case Question::host:
      return submit_host();
    case Question::workdir: {
      const auto folder = job_text("work_dir");
      return or_absent(folder ? std::optional(normal_path(*folder)) : folder);
    }
    case Question::today:
      return local_date();
    case Question::default_partition:
      return default_partition();
    case Question::reservation_partition:
      return reservation_partition(key);
    case Question::default_account:
      return or_absent(request_.job_desc.text("default_account"));
    case Question::default_qos:
      return default_qos();
    default:
      if (!is_of_partition(question)) return Unknown{};
      return ask_partition(question, std::string(key));
  }
}

std::optional<std::string> ControllerSite::job_text(const char* field) const {
  auto text = request_.job_desc.text(field);
  return text ? text : request_.job_rec.text(field);
}

// Slurm has it from the request's address, and keeps the address if that has no name.
Answer ControllerSite::submit_host() const {
  const LuaTable& job = request_.job_rec.exists() ? request_.job_rec : request_.job_desc;
  const std::string node = job.text("alloc_node").value_or("");
  if (node == "localhost") return short_host_name();
  if (node.find(':') != std::string::npos ||
      node.find_first_not_of("0123456789.") == std::string::npos) {
    return Unknown{};
  }
  return Value{node.substr(0, node.find('.'))};
}

// part_list leaves out the partitions that the user may not use, to which Slurm refuses the job.
Answer ControllerSite::default_partition() const {
  for (std::string& name : request_.part_list.keys()) {
    if (LuaTable(request_.part_list, name.c_str()).number("flag_default") == 1) {
      return Value{std::move(name)};
    }
  }
  return Unknown{};
}

Answer ControllerSite::reservation_partition(std::string_view names) const {
  const LuaTable reservations(request_.slurm, "reservations");
  return or_absent(LuaTable(reservations, first_of(names).c_str()).text("partition"));
}

std::optional<std::string> ControllerSite::job_partition() const {
  if (const auto named = job_text("partition")) return first_of(*named);
  Answer answer = reservation_partition(request_.job_desc.text("reservation").value_or(""));
  if (!std::holds_alternative<Value>(answer)) answer = default_partition();
  const auto* name = std::get_if<Value>(&answer);
  return name != nullptr ? std::optional(to_text(*name)) : std::nullopt;
}

// Slurm finds the association by job_desc's own account and partition, which may be left out.
Answer ControllerSite::default_qos() const {
  const LuaTable& job = request_.job_desc;
  if (!job.text("default_account")) return Absent{};
  const BorrowedField account(job, "account", job_text("account"));
  const BorrowedField partition(job, "partition", job_partition());
  if (auto qos = job.text("default_qos")) return Value{*std::move(qos)};
  const std::string allowed = job.text("assoc_qos").value_or("");
  return Value{split(allowed, ',').size() == 1 ? allowed : "normal"};
}

Answer ControllerSite::ask_partition(Question question, const std::string& name) {
  const LuaTable partition(request_.part_list, name.c_str());
  if (!partition.exists()) return Unknown{};
  switch (question) {
    case Question::max_time:
      return or_absent(minutes_in(partition, "max_time"));
    case Question::default_time:
      return or_absent(minutes_in(partition, "default_time"));
    case Question::max_nodes:
      return or_absent(count_in(partition, "max_nodes"));
    case Question::allow_qos:
      return names_allowed(partition.text("allow_qos"));
    case Question::allow_accounts:
      return names_allowed(partition.text("allow_accounts"));
    case Question::def_mem_per_cpu:
    case Question::def_mem_per_node: {
      const auto per_cpu = count_in(partition, "def_mem_per_cpu");
      const auto per_node = count_in(partition, "def_mem_per_node");
      if (!per_cpu && per_node <= 0) break;
      return size_if_set(question == Question::def_mem_per_cpu ? per_cpu : per_node);
    }
    default:
      break;
  }
  return ask_slurm_conf(question, partition, name);
}

Answer ControllerSite::ask_slurm_conf(Question question, const LuaTable& partition,
                                      std::string_view name) {
  SlurmConf& conf = slurm_conf();
  if (!conf.is_whole()) return Unknown{};
  switch (question) {
    case Question::def_mem_per_cpu:
      return size_if_set(conf.cluster_setting("defmempercpu"));
    case Question::def_mem_per_node:
      return size_if_set(conf.cluster_setting("defmempernode"));
    case Question::def_mem_per_gpu:
      return size_if_set(conf.partition_setting(name, "defmempergpu"));
    case Question::def_cpus_per_gpu:
      return or_absent(conf.partition_setting(name, "defcpupergpu"));
    default:
      break;
  }
  const auto node = conf.smallest_node({partition.text("nodes").value_or(""),
                                        count_in(partition, "total_nodes").value_or(0),
                                        count_in(partition, "total_cpus").value_or(0)});
  if (!node) return Unknown{};
  return question == Question::cpus_per_node ? Value{node->cpus} : Value{node->memory};
}

SlurmConf& ControllerSite::slurm_conf() {
  auto& conf = memory_.slurm_conf;
  if (std::exchange(conf_checked_, true)) return conf.value();
  if (!conf || conf->is_stale()) {
    conf.emplace(memory_.slurm_conf_path, request_.slurm.text("CLUSTER_NAME").value_or(""));
  }
  return *conf;
}

}  // namespace spolicy
