#include "spank/controller/controller_site.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/controller/job_message.hpp"
#include "spank/host/slurm/private_symbols.hpp"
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

std::optional<NodeSize> smallest_node(SlurmConf& conf, const LuaTable& partition) {
  auto names = partition.text("nodes");
  const auto count = count_in(partition, "total_nodes");
  const auto cpus = count_in(partition, "total_cpus");
  if (!names || !count || !cpus) return std::nullopt;
  return conf.smallest_node({*std::move(names), *count, *cpus});
}

// Gives a field of job_desc another value, and restores it when destroyed. Slurm frees the old text
// each time, so no pointer into the message may be kept across this.
class TemporaryField {
 public:
  TemporaryField(const LuaTable& job_desc, const char* field,
                 const std::optional<std::string>& text)
      : job_desc_(job_desc), field_(field), own_(job_desc.text(field)) {
    // Slurm stores "" as no value, so that could not be put back.
    changed_ = text && text != own_ && own_ != "";
    if (changed_) job_desc.set(field, *text);
  }
  TemporaryField(const TemporaryField&) = delete;
  TemporaryField& operator=(const TemporaryField&) = delete;
  ~TemporaryField() {
    if (changed_) job_desc_.set(field_, own_.value_or(""));
  }

 private:
  const LuaTable& job_desc_;
  const char* field_;
  std::optional<std::string> own_;
  bool changed_;
};

}  // namespace

std::optional<uid_t> ControllerSite::owner() const {
  const LuaTable& job = request_.job();
  const auto uid = job.number(other_fields().user_id);
  return uid ? std::optional(static_cast<uid_t>(*uid)) : std::nullopt;
}

Answer ControllerSite::ask_about_owner(Question question, std::string_view key) {
  const auto uid = owner();
  if (!uid) return Unknown{};
  if (question == Question::uid) return Value{Count{*uid}};
  if (question == Question::groups) asked_for_groups_ = true;
  return cache_.users.ask(user_request_, *uid, question, key);
}

bool ControllerSite::is_cached(Question question, std::string_view /*key*/) const {
  const AnswerSource source = source_of(question);
  return source != AnswerSource::user_database && source != AnswerSource::cluster_records;
}

Cluster* ControllerSite::cluster(Question /*question*/) {
  if (cluster_) return &*cluster_;
  const auto snapshot = settings_.snapshot();
  if (!snapshot) return nullptr;
  cache_.snapshot.refresh(*snapshot, request_.slurm.text("CLUSTER_NAME").value_or(""));
  return &cluster_.emplace(source_, std::time(nullptr));
}

Answer ControllerSite::ask(Question question, std::string_view key) {
  using enum Question;
  switch (question) {
    case user:
    case uid:
    case groups:
      return ask_about_owner(question, key);
    case group: {
      const LuaTable& job = request_.job();
      const auto gid = count_in(job, other_fields().group_id);
      return gid ? ask_about_owner(group, std::to_string(*gid)) : Unknown{};
    }
    case env:
    case env_names:
      return ask_environment(question, key);
    case listed_groups:
      return ask_about_owner(groups, key);
    case host:
      return submit_host();
    case workdir: {
      const auto folder = job_text(other_fields().work_dir);
      return folder ? Answer(normal_path(*folder)) : Unknown{};
    }
    case today:
      return local_date();
    case default_partition:
      return this->default_partition();
    case reservation_partition:
      return this->reservation_partition(key);
    case default_account:
      return or_absent(request_.job_desc.text("default_account"));
    case default_qos:
      return this->default_qos();
      // clang-format off
    case max_time: case default_time: case max_nodes: case def_mem_per_cpu: case def_mem_per_node:
    case def_mem_per_gpu: case def_cpus_per_gpu: case cpus_per_node: case mem_per_node:
    case allow_qos: case allow_accounts:
      return ask_partition(question, std::string(key));
    case can_run: case largest_cpus: case largest_mem: case largest_gpus: case gpu_types:
    case features: case time_until_maintenance: case maintenance_start: case in_maintenance_until:
    case user_accounts: case user_qos: case user_partitions: case qos_max_time:
      return settings_.snapshot_path ? Answer(Absent{}) : Unknown{};
    case os: case in_job: case Question::cluster: case node_extra: case node_extra_key:
    case node_features:
      break;
      // clang-format on
  }
  return Unknown{};
}

std::optional<std::string> ControllerSite::job_text(Field field) const {
  auto text = request_.job_desc.text(field);
  return text ? text : request_.job_rec.text(field);
}

// For the rewrites of variables. The fact env.NAME is of the command's own environment, which may
// differ from the job's.
Answer ControllerSite::ask_environment(Question question, std::string_view name) const {
  const auto environment =
      request_.message != nullptr ? environment_of(*request_.message) : std::nullopt;
  if (!environment) return Unknown{};
  if (question == Question::env_names) return Value{environment->names()};
  return or_absent(std::optional<std::string>(environment->get(name)));
}

// Slurm takes the host from the request's address. If that has no name, it gives the address.
Answer ControllerSite::submit_host() const {
  const LuaTable& job = request_.job();
  const std::string node = job.text(other_fields().alloc_node).value_or("");
  if (node == "localhost") return short_host_name();
  if (node.find(':') != std::string::npos ||
      node.find_first_not_of("0123456789.") == std::string::npos) {
    return Unknown{};
  }
  return Value{node.substr(0, node.find('.'))};
}

// part_list leaves out the partitions that the user may not use. If the default is one of those,
// Slurm refuses the job anyway.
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

Answer ControllerSite::default_qos() const {
  const LuaTable& job = request_.job_desc;
  const auto default_account = job.text("default_account");
  if (const auto uid = owner(); uid && cache_.is_own_release) {
    const auto named = job_text("account");
    // A user with no default account has no association that the partition could choose.
    const auto partition = default_account ? job_partition() : std::nullopt;
    Answer answer = slurm_default_qos(*uid, named ? named : default_account, partition);
    if (!std::holds_alternative<Unknown>(answer)) return answer;
  }
  // Lua shows only a stated DefaultQOS. Slurm finds the association by the account and partition in
  // job_desc. The job may have left them out, so they are filled in for the look-up.
  if (!default_account) return Unknown{};
  const TemporaryField account(job, "account", job_text("account"));
  const TemporaryField partition(job, "partition", job_partition());
  if (auto qos = job.text("default_qos")) return Value{*std::move(qos)};
  return Unknown{};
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
  const auto node = smallest_node(conf, partition);
  if (!node) return Unknown{};
  if (question == Question::cpus_per_node) return Value{node->cpus};
  return node->memory ? Answer(*node->memory) : Unknown{};
}

SlurmConf& ControllerSite::slurm_conf() {
  if (!std::exchange(conf_checked_, true)) {
    List unlogged;
    if (!cache_.slurm_conf || !cache_.slurm_conf_files.refresh(unlogged).empty()) read_slurm_conf();
  }
  return cache_.slurm_conf.value();
}

void ControllerSite::read_slurm_conf() {
  WatchedFiles& files = cache_.slurm_conf_files;
  SlurmConf& conf = cache_.slurm_conf.emplace(
      cache_.slurm_conf_path, request_.slurm.text("CLUSTER_NAME").value_or(""),
      [&files](const std::string& path) { return files.text(path, FileKind::settings); });
  files.forget_unused();
  // The results are cached, so that no later request pays for them.
  for (const std::string& name : request_.part_list.keys()) {
    smallest_node(conf, LuaTable(request_.part_list, name.c_str()));
  }
}

}  // namespace spolicy
