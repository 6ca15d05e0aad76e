// Reads `sacct --json`, one job at a time.
#include <fmt/core.h>
#include <slurm/slurm.h>

#include <ctime>
#include <istream>

#include "parser/values/cursor.hpp"
#include "spank/cli/common/arguments.hpp"
#include "spank/cli/common/json.hpp"
#include "spank/cli/sacct/job_files.hpp"

namespace spolicy {
namespace {

using JsonPath = std::initializer_list<const char*>;

// Null if it is not there.
const Json& member_at(const Json& object, JsonPath path) {
  static const Json nothing;
  const Json* json = &object;
  for (const char* key : path) {
    const auto found = json->find(key);
    if (found == json->end()) return nothing;
    json = &*found;
  }
  return *json;
}

// Slurm 22.05 writes a number or null. Later releases write
// {"set":...,"infinite":...,"number":...}, or with +complex a number, null or "Infinity".
std::optional<Count> number_at(const Json& object, JsonPath path) {
  const Json& json = member_at(object, path);
  if (member_at(json, {"infinite"}) == true || json == "Infinity") return INFINITE;
  const Json& number = member_at(json, {"set"}) == true ? member_at(json, {"number"}) : json;
  return number.is_number_integer() ? std::optional(number.get<Count>()) : std::nullopt;
}

std::optional<std::string> text_at(const Json& object, JsonPath path) {
  const Json& json = member_at(object, path);
  return json.is_string() ? std::optional(json.get<std::string>()) : std::nullopt;
}

SacctResources resources_at(const Json& job, const char* key) {
  SacctResources resources;
  for (const Json& each : member_at(job, {"tres", key})) {
    if (!resources.gpus) resources.gpus = 0;
    const std::string name = text_at(each, {"name"}).value_or("");
    add_resource(resources, text_at(each, {"type"}).value_or("") + (name.empty() ? "" : "/" + name),
                 std::max<Count>(number_at(each, {"count"}).value_or(0), 0));
  }
  return resources;
}

std::optional<std::string> time_limit_in(const Json& job) {
  const auto minutes = number_at(job, {"time", "limit"});
  if (minutes >= INFINITE) return "UNLIMITED";
  if (minutes > 0 && minutes < NO_VAL) return std::to_string(*minutes);
  // Slurm 22.05, which has no submit_line, writes null both for no limit yet and for UNLIMITED.
  if (member_at(job, {"time", "limit"}).is_null() && !job.contains("submit_line"))
    return std::nullopt;
  return "";
}

SacctJob job_in_json(const Json& json) {
  SacctJob job{
      .kind = SacctJob::Kind::single,
      .id = number_at(json, {"job_id"}).value_or(0),
      .user = text_at(json, {"user"}).value_or(text_at(json, {"association", "user"}).value_or("")),
      .group = text_at(json, {"group"}),
      .name = text_at(json, {"name"}),
      .partition = text_at(json, {"partition"}),
      .account = text_at(json, {"account"}),
      .qos = text_at(json, {"qos"}),
      .constraints = text_at(json, {"constraints"}),
      .reservation = text_at(json, {"reservation", "name"}),
      .folder = text_at(json, {"working_directory"}),
      .comment = text_at(json, {"comment", "job"}),
      .submit_line = text_at(json, {"submit_line"}),
      .requested_qos = text_at(json, {"qosreq"}),
      .requested_reservation = text_at(json, {"reservation", "requested"}),
      .time_limit = time_limit_in(json),
      .requested = resources_at(json, "requested"),
      .allocated = resources_at(json, "allocated")};
  for (const auto& [key, kind] : {std::pair("array", SacctJob::Kind::array),
                                  std::pair("het", SacctJob::Kind::heterogeneous)}) {
    if (const Count id = number_at(json, {key, "job_id"}).value_or(0); id > 0)
      std::tie(job.id, job.kind) = std::pair(id, kind);
  }
  const std::time_t submitted = number_at(json, {"time", "submission"}).value_or(0);
  if (std::tm day{}; submitted > 0 && localtime_r(&submitted, &day) != nullptr)
    job.day = Date{day.tm_year + 1900, day.tm_mon + 1, day.tm_mday};
  if (number_at(json, {"required", "memory_per_cpu"}) > 0) job.memory_is_per_cpu = true;
  if (number_at(json, {"required", "memory_per_node"}) > 0) job.memory_is_per_cpu = false;
  return job;
}

}  // namespace

bool is_sacct_json(std::string_view start) {
  Cursor rest{trim(start)};
  if (!rest.skip("{")) return false;
  rest.take_while(white_space);
  return rest.skip_keyword({"\"jobs\"", "\"meta\"", "\"errors\"", "\"warnings\""});
}

void read_sacct_json(InputFile& file, const VisitSacctJob& visit) try {
  bool is_in_jobs = false;
  // What this does not keep is dropped, so memory does not grow with the jobs.
  const auto keeps = [&](int depth, Json::parse_event_t event, Json& json) {
    constexpr int deepest = 64;
    if (depth > deepest) throw CannotRun(file.name() + " is not from sacct: it nests too deeply");
    if (event == Json::parse_event_t::key) {
      if (depth == 1) is_in_jobs = json == "jobs";
      return depth != 3 || json != "steps";
    }
    if (!is_in_jobs || depth != 2 || event != Json::parse_event_t::object_end) return true;
    if (!json.contains("tres") || !json.contains("user"))
      throw CannotRun(file.name() + R"( is not from sacct: its jobs lack "user" or "tres")");
    visit(job_in_json(json));
    return false;
  };
  std::istream stream(&file);
  const Json rest = Json::parse(stream, keeps);
  if (const Json& errors = member_at(rest, {"errors"}); errors.is_array() && !errors.empty()) {
    throw CannotRun(fmt::format(
        "{} is from a sacct that failed: {}", file.name(),
        text_at(errors.front(), {"description"})
            .value_or(text_at(errors.front(), {"error"}).value_or("see its \"errors\""))));
  }
  if (!member_at(rest, {"jobs"}).is_array())
    throw CannotRun(file.name() + " is not from sacct: it has no \"jobs\"");
} catch (const Json::exception& error) {
  const std::string_view reason = error.what();
  throw CannotRun(
      fmt::format("{} is not whole JSON:{}", file.name(), reason.substr(reason.find(']') + 1)));
}

}  // namespace spolicy
