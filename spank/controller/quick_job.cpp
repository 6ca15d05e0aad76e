#include "spank/controller/quick_job.hpp"

#include <slurm/slurm.h>

#include <string>
#include <utility>

#include "parser/constraint.hpp"
#include "spank/controller/description.hpp"
#include "spank/policy/job.hpp"

namespace spolicy {
namespace {

using Read = std::optional<Value>;

Read text_if_any(std::string_view text) {
  return text.empty() ? Read() : Read(std::in_place, std::in_place_type<std::string>, text);
}

}  // namespace

QuickJob::QuickJob(const QuickRequest& sent, const Sight& sight, Site& site,
                   std::string_view partition, RangeEnd end)
    : sent_(sent),
      sight_(sight),
      site_(site),
      named_partition_(partition),
      request_{sent.asked, sent.command, sent.release, end,
               [this](Question question) { return ask_of_partition(question); }} {}

QuickFact QuickJob::read(const Reader& reader) {
  sure_ = true;
  auto value = reader(*this);
  return {std::move(value), sure_};
}

QuickJob::Reader QuickJob::reader_of(const Fact& fact, const Policy& policy) {
  if (fact.kind != Fact::Kind::row) return reader_of_option(fact, policy);
  if (const auto* compute = std::get_if<ComputeFact>(&fact.row->source)) {
    return [compute = *compute](QuickJob& job) { return compute(job.request_); };
  }
  if (const auto question = fact.row->question()) {
    return [question = *question, &fact](QuickJob& job) {
      return is_of_partition(question) ? job.ask_of_partition(question)
                                       : job.ask(question, fact.key);
    };
  }
  return reader_of_row(fact);
}

QuickJob::Reader QuickJob::reader_of_option(const Fact& fact, const Policy& policy) {
  const std::string& option = fact.key;
  if (const SiteOption* declared = find_site_option(policy, option)) {
    return [&fact, declared](QuickJob& job) -> Read {
      Component options;
      add_site_options_sent(job.sent_.job_desc, job.sight_, options);
      auto value = job.value_in(options, fact.key);
      if (value || fact.kind == Fact::Kind::given) return value;
      return declared->default_value;
    };
  }
  const OptionField* field = find_option_field(option);
  if (field == nullptr) return &QuickJob::unsure;
  if (option == "partition") return [](QuickJob& job) { return text_if_any(job.named_partition_); };
  const MessageReader direct = find_message_field(field->field);
  if (direct != nullptr && field->encoding == Encoding::text) {
    return [direct](QuickJob& job) {
      const DirectValue value = direct(job.sent_.message);
      const auto* text = std::get_if<std::string_view>(&value);
      return text != nullptr ? text_if_any(*text) : Read();
    };
  }
  return [&option](QuickJob& job) { return job.value_in(job.sent_.options({option}), option); };
}

QuickJob::Reader QuickJob::reader_of_row(const Fact& fact) {
  const std::string_view name = fact.row->name;
  if (name == "partition") return &QuickJob::partition;
  if (name == "account") {
    return [](QuickJob& job) {
      return job.text_or_default(job.sent_.message.account, Question::default_account);
    };
  }
  if (name == "qos") {
    return [](QuickJob& job) {
      return job.text_or_default(job.sent_.message.qos, Question::default_qos);
    };
  }
  if (name == "features") {
    return [](QuickJob& job) { return feature_names(text_of(job.sent_.message.features)); };
  }
  if (name == "gres.") {
    return [&fact](QuickJob& job) {
      return gres_count(job.request_, job.sent_.options({"gres", "tres-per-task"}), fact.key);
    };
  }
  if (name == "licenses.") {
    return [&fact](QuickJob& job) {
      return license_count(job.request_, job.sent_.options({"licenses", "tres-per-task"}),
                           fact.key);
    };
  }
  if (name == "array_size" || name == "array_throttle") {
    return [count = name == "array_size" ? array_size : array_throttle](QuickJob& job) {
      return count(text_of(job.sent_.message.array_inx));
    };
  }
  if (name == "command") {
    return [](QuickJob& job) { return std::string(to_text(job.sent_.command)); };
  }
  if (name == "interactive") {
    return [](QuickJob& job) { return job.sent_.command != Command::sbatch; };
  }
  if (name == "workdir") return [](QuickJob& job) { return job.ask(Question::workdir); };
  if (name == "changed") return [](QuickJob&) { return List(); };
  return &QuickJob::unsure;
}

Read QuickJob::unsure() {
  sure_ = false;
  return std::nullopt;
}

Read QuickJob::ask(Question question, std::string_view key) {
  Answer answer = site_.ask(question, key);
  if (auto* value = std::get_if<Value>(&answer)) return std::move(*value);
  return std::holds_alternative<Absent>(answer) ? Read() : unsure();
}

Read QuickJob::ask_of_partition(Question question) {
  const auto name = partition();
  return name ? ask(question, std::get<std::string>(*name)) : unsure();
}

Read QuickJob::partition() {
  if (!named_partition_.empty()) return text_if_any(named_partition_);
  if (partition_found_) return partition_found_;
  Read found;
  if (const auto reservation = text_of(sent_.message.reservation); !reservation.empty()) {
    found = ask(Question::reservation_partition, reservation);
  }
  if (!found) found = sight_.policy().settings.default_partition;
  if (!found) found = ask(Question::default_partition);
  if (sure_) partition_found_ = found;
  return found;
}

Read QuickJob::text_or_default(const char* text, Question question) {
  return text_of(text).empty() ? ask(question) : text_if_any(text);
}

Read QuickJob::value_in(const Component& component, std::string_view option) const {
  const Given* given = component.find(option);
  return given != nullptr ? option_value(*given, request_.end) : std::nullopt;
}

}  // namespace spolicy
