#include "spank/cli/compare/gate_alone.hpp"

#include <slurm/slurm.h>

#include <cstdlib>
#include <cstring>
#include <span>

#include "spank/cli/filter/job_fields.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/job_desc/judge/job_message.hpp"
#include "spank/job_desc/judge/request_judge.hpp"

namespace spolicy {
namespace {

constexpr MessageTools tools_of_libc{
    [](char*& text, const char* by) {
      std::free(text);
      text = by != nullptr ? strdup(by) : nullptr;
    },
    [](char**& list, std::size_t size) {
      list = static_cast<char**>(reallocarray(static_cast<void*>(list), size, sizeof(char*)));
      if (list == nullptr) throw std::bad_alloc();
    },
    begin_time_for};

const std::vector<Field>& fields_of_message() {
  static const auto all = [] {
    const OtherFields& other = other_fields();
    std::vector<Field> fields{other.alloc_node,     other.alloc_sid, other.bitflags, other.group_id,
                              other.het_job_offset, other.max_nodes, other.min_cpus, other.std_in,
                              other.tres_bind,      other.user_id,   other.work_dir};
    for (const OptionField& row : all_option_fields()) {
      if (row.field.from_message != nullptr) fields.push_back(row.field);
    }
    return fields;
  }();
  return all;
}

// A job as slurmctld holds it, and as Lua shows it.
class HeldJob final : public SlurmRecord {
 public:
  HeldJob(const FilterJob& job, const LuaFields& fields) : job_(job), fields_(fields) {
    for (const Field& field : fields_of_message()) {
      SentValue value;
      if (auto text = text_named(field.name)) value = *std::move(text);
      if (const auto number = number_named(field.name)) value = static_cast<std::uint64_t>(*number);
      if (field.to_message != nullptr) field.to_message(held, value, tools_of_libc.replace_text);
    }
    const auto per_node = number_named("min_mem_per_node");
    const auto per_cpu = number_named("min_mem_per_cpu");
    held.pn_min_memory = per_cpu    ? static_cast<std::uint64_t>(*per_cpu) | MEM_PER_CPU
                         : per_node ? static_cast<std::uint64_t>(*per_node)
                                    : NO_VAL64;
    held.overcommit = job.overcommits ? 1 : NO_VAL8;
    held.core_spec = NO_VAL16;
    held.max_cpus = NO_VAL;
    if (auto text = text_named("script")) {
      script_ = *std::move(text);
      held.script_buf = held.script = script_.data();
    }
    program_ = text_at("argv", 0).value_or("");
    held.argv = &first_word_;
    first_word_ = program_.data();
    held.argc = program_.empty() ? 0 : 1;
    VariableChanges variables;
    for (const auto& [name, value] : job.environment)
      variables[name] = std::get<std::string>(value);
    replace_variables(held.environment, held.env_size, variables, tools_of_libc);
    read_from(&held);
  }

  ~HeldJob() override {
    for (const Field& field : fields_of_message()) {
      if (field.to_message != nullptr) field.to_message(held, {}, tools_of_libc.replace_text);
    }
    for (const auto list : {std::span(held.environment, held.env_size),
                            std::span(held.spank_job_env, held.spank_job_env_size)}) {
      for (char* entry : list) std::free(entry);
      std::free(static_cast<void*>(list.data()));
    }
  }

  [[nodiscard]] LuaFields fields_now() const {
    LuaFields now = fields_;
    for (const Field& field : fields_of_message()) {
      now[field.name] = {};
      if (auto found = text(field)) now[field.name] = *std::move(found);
      if (const auto found = number(field)) now[field.name] = *found;
    }
    return now;
  }

  [[nodiscard]] bool is_true(const char* /*field*/) const override { return false; }
  [[nodiscard]] std::optional<std::string> text_in(const char* /*field*/,
                                                   const char* key) const override {
    return copy_of(field_in<std::string>(job_.environment, key));
  }
  [[nodiscard]] std::optional<std::string> text_at(const char* /*field*/,
                                                   int position) const override {
    return copy_of(field_in<std::string>(job_.argv, std::to_string(position)));
  }
  [[nodiscard]] List texts_in(const char* /*field*/) const override {
    List texts(held.spank_job_env, held.spank_job_env + held.spank_job_env_size);
    for (const auto& [position, text] : job_.spank_environment)
      texts.push_back(std::get<std::string>(text));
    return texts;
  }

  JobMessage held{};

 private:
  template <class Held>
  static std::optional<Held> copy_of(const Held* value) {
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }
  [[nodiscard]] std::optional<std::string> text_named(const char* field) const override {
    const bool is_renamed = std::string_view(field) == "resv_name";
    return copy_of(field_in<std::string>(fields_, is_renamed ? "reservation" : field));
  }
  [[nodiscard]] std::optional<double> number_named(const char* field) const override {
    return copy_of(field_in<double>(fields_, field));
  }

  const FilterJob& job_;
  const LuaFields& fields_;
  std::string script_;
  std::string program_;
  char* first_word_ = nullptr;
};

}  // namespace

GateResult judge_in_gate(const FilterJob& job, const ControllerVisibility& visibility,
                         PolicyCache& cache, Site& site) {
  HeldJob request(job, job.fields);
  const HeldJob queued(job, job.queued);
  const GateRequest to_judge{
      request, &request.held, tools_of_libc, {queued, [&queued] { return &queued.held; }}, [] {
        return false;
      }};
  RequestJudge judge(to_judge, site, visibility, cache, built_for, OnError::allow);
  auto judged = job.queued.empty() ? judge.judge_submission() : judge.judge_update();
  return {judged ? std::move(judged->decision) : Decision(), request.fields_now()};
}

}  // namespace spolicy
