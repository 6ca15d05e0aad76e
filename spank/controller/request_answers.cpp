#include "spank/controller/request_answers.hpp"

#include <algorithm>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/host/system/this_host.hpp"
#include "spank/job_desc/field_values.hpp"
#include "spank/job_desc/judge/job_message.hpp"

namespace spolicy {
namespace {

template <class Held>
Answer or_absent(std::optional<Held> value) {
  if (!value) return Absent{};
  return Value{*std::move(value)};
}

std::string first_of(std::string_view list) { return std::string(list.substr(0, list.find(','))); }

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

std::optional<uid_t> RequestAnswers::owner() const {
  const LuaTable& job = request_.job();
  const auto uid = job.number(other_fields().user_id);
  return uid ? std::optional(static_cast<uid_t>(*uid)) : std::nullopt;
}

Answer RequestAnswers::ask_about_owner(Question question, std::string_view key) {
  const auto uid = owner();
  if (!uid) return Unknown{};
  if (question == Question::uid) return Value{Count{*uid}};
  if (question == Question::groups) asked_for_groups_ = true;
  return cache_.users.ask(user_request_, *uid, question, key);
}

bool RequestAnswers::is_cached(Question question, std::string_view /*key*/) const {
  return domain_of(question) == Domain::cluster || domain_of(question) == Domain::accounting;
}

Answer RequestAnswers::ask(Question question, std::string_view key) {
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
    default:
      return Unknown{};
  }
}

std::optional<std::string> RequestAnswers::job_text(Field field) const {
  auto text = request_.job_desc.text(field);
  return text ? text : request_.job_rec.text(field);
}

// For the rewrites of variables. The fact env.NAME is of the command's own environment, which may
// differ from the job's.
Answer RequestAnswers::ask_environment(Question question, std::string_view name) const {
  const auto environment =
      request_.message != nullptr ? environment_of(*request_.message) : std::nullopt;
  if (!environment) return Unknown{};
  if (question == Question::env_names) return Value{environment->names()};
  return or_absent(std::optional<std::string>(environment->get(name)));
}

// Slurm takes the host from the request's address. If that has no name, it gives the address.
Answer RequestAnswers::submit_host() const {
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
Answer RequestAnswers::default_partition() const {
  for (std::string& name : request_.part_list.keys()) {
    if (LuaTable(request_.part_list, name.c_str()).number("flag_default") == 1) {
      return Value{std::move(name)};
    }
  }
  return Unknown{};
}

// A list of several gives the job no partition.
Answer RequestAnswers::reservation_partition(std::string_view names) const {
  const LuaTable reservations(request_.slurm, "reservations");
  return or_absent(LuaTable(reservations, std::string(names).c_str()).text("partition"));
}

std::optional<std::string> RequestAnswers::job_partition() const {
  if (const auto named = job_text("partition")) return first_of(*named);
  Answer answer = reservation_partition(request_.job_desc.text("reservation").value_or(""));
  if (!std::holds_alternative<Value>(answer)) answer = default_partition();
  return text_in_answer(answer);
}

Answer RequestAnswers::default_qos() const {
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

}  // namespace spolicy
