// One of Slurm's records, as job_submit/lua shows it: a job description, a job or a partition.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct job_descriptor;

namespace spolicy {

// Slurm's job_desc_msg_t.
using JobMessage = job_descriptor;
// std::monostate stands for Lua's nil.
using MessageValue = std::variant<std::monostate, double, std::string_view>;

// What is written to a field. std::monostate is Slurm's "not set".
using SentValue = std::variant<std::monostate, std::uint64_t, std::string>;
// Frees one of the message's texts, and puts a copy of another in its place. That may be null.
using ReplaceText = void (*)(char*& text, const char* by);

// A field, by the name that it has in Lua.
//
// Slurm compares that name with up to a hundred others each time that Lua reads the field, and Lua
// cannot see --overcommit at all. So a job description's fields are read from the message itself
// wherever that is possible.
struct Field {
  using MessageReader = MessageValue (*)(const JobMessage&);
  using MessageWriter = void (*)(JobMessage&, const SentValue&, ReplaceText);
  // NOLINTNEXTLINE(google-explicit-constructor): most fields need only a name.
  constexpr Field(const char* its_name, MessageReader reader = nullptr,
                  MessageWriter writer = nullptr)
      : name(its_name), from_message(reader), to_message(writer) {}
  const char* name;
  MessageReader from_message;
  MessageWriter to_message;
};

// By itself it has only the fields of a message. A subclass adds those that Lua shows.
class SlurmRecord {
 public:
  using Text = std::optional<std::string>;

  explicit SlurmRecord(const JobMessage* message = nullptr) : message_(message) {}
  SlurmRecord(const SlurmRecord&) = delete;
  SlurmRecord& operator=(const SlurmRecord&) = delete;
  virtual ~SlurmRecord() = default;

  // Each gives nothing if the field is not there, or has another type.
  [[nodiscard]] Text text(Field field) const {
    if (message_ == nullptr || field.from_message == nullptr) return text_named(field.name);
    const MessageValue value = field.from_message(*message_);
    const auto* text = std::get_if<std::string_view>(&value);
    return text != nullptr ? Text(*text) : std::nullopt;
  }
  [[nodiscard]] std::optional<double> number(Field field) const {
    if (message_ == nullptr || field.from_message == nullptr) return number_named(field.name);
    const MessageValue value = field.from_message(*message_);
    const auto* number = std::get_if<double>(&value);
    return number != nullptr ? std::optional(*number) : std::nullopt;
  }
  [[nodiscard]] virtual bool is_true(const char* /*field*/) const { return false; }

  // For a field that holds a table, such as `environment` or `argv`.
  [[nodiscard]] virtual Text text_in(const char* /*field*/, const char* /*key*/) const {
    return {};
  }
  [[nodiscard]] virtual Text text_at(const char* /*field*/, int /*position*/) const { return {}; }
  [[nodiscard]] virtual std::vector<std::string> texts_in(const char* /*field*/) const {
    return {};
  }

  // Each release has its own layout of the message. Call this only in the release built for.
  void read_from(const JobMessage* message) { message_ = message; }
  [[nodiscard]] const JobMessage* message() const { return message_; }

 private:
  [[nodiscard]] virtual Text text_named(const char* /*field*/) const { return {}; }
  [[nodiscard]] virtual std::optional<double> number_named(const char* /*field*/) const {
    return {};
  }

  const JobMessage* message_;
};

}  // namespace spolicy
