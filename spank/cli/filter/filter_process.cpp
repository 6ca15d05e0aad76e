#include "spank/cli/filter/filter_process.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "spank/cli/common/arguments.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/cli/filter/filter_child.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view never_ends = "it does not end";
constexpr std::string_view not_installed = "it is not installed";

// harness.lua says how it reads these.
void add_word(std::string& message, std::string_view word) {
  message.append(word.substr(0, word.find('\0'))).push_back('\0');
}

void add_record(std::string& message, const LuaFields& fields) {
  for (const auto& [name, value] : fields) {
    if (name.empty() || std::holds_alternative<std::monostate>(value)) continue;
    add_word(message, name);
    if (const auto* text = std::get_if<std::string>(&value)) add_word(message, "s" + *text);
    if (const auto* number = std::get_if<double>(&value))
      add_word(message, fmt::format("n{}", *number));
    if (const auto* flag = std::get_if<bool>(&value)) add_word(message, *flag ? "b1" : "b0");
  }
  add_word(message, "");
}

void add_records(std::string& message, const LuaFieldsByName& records) {
  for (const auto& [name, fields] : records) {
    add_word(message, name);
    add_word(message, "r");
    add_record(message, fields);
  }
  add_word(message, "");
}

LuaField field_in_word(std::string_view word) {
  if (word.empty()) return {};
  const std::string text(word.substr(1));
  return word.front() == 'n' ? LuaField(std::strtod(text.c_str(), nullptr)) : LuaField(text);
}

std::string why_it_ended(int status) {
  if (WIFEXITED(status))
    return std::string(WEXITSTATUS(status) == lua_is_missing ? not_installed
                                                             : "its process has exited");
  if (WTERMSIG(status) == SIGSYS)
    return "it was stopped from running a program or writing a file, in a C module";
  return fmt::format("its process has died: {}", strsignal(WTERMSIG(status)));
}

}  // namespace

FilterProcess::FilterProcess(FilterOptions options, const FilterSetup& setup)
    : options_(std::move(options)) {
  const auto source = file_text(options_.path);
  if (!source)
    throw CannotRun(fmt::format("cannot read {}: {}", options_.path, std::strerror(errno)));
  files_.insert(options_.path);
  add_record(setup_,
             {{"path", options_.path},
              {"stops_side_effects", options_.stops_side_effects},
              {"has_qos_priority", by_release::lua_has_qos_priority(built_for)},
              {"gres_prefix",
               std::string(by_release::gres_prefix_has_slash(built_for) ? "gres/" : "gres:")}});
  for (const LuaFields* each : {&setup.constants, &setup.blank_job, &setup.writable,
                                &setup.usual_partition, &setup.qos_priorities})
    add_record(setup_, *each);
  add_records(setup_, setup.partitions);
  add_records(setup_, setup.reservations);

  std::optional<std::string> problem;
  for (const std::string& version :
       options_.lua_version ? List{*options_.lua_version} : lua_versions_for(*source)) {
    lua_version_ = version;
    coverage_.clear();
    FilterResult loaded = start();
    stopped_ = std::move(loaded.stopped);
    if (!loaded.error) return;
    if (!problem || problem->ends_with(not_installed))
      problem =
          fmt::format("{} does not load in Lua {}: {}", options_.path, version, *loaded.error);
    if (loaded.error == never_ends) break;
  }
  throw CannotRun(problem.value());
}

FilterResult FilterProcess::start() {
  std::array<int, 2> sockets{};
  const bool is_ready = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) == 0 &&
                        std::fflush(nullptr) == 0;
  child_ = is_ready ? fork() : -1;
  if (child_ < 0) throw CannotRun(fmt::format("cannot start the filter: {}", std::strerror(errno)));
  if (child_ == 0) {
    close(sockets[0]);
    run_filter_child(sockets[1], lua_version_, options_.stops_side_effects);
  }
  close(sockets[1]);
  socket_ = sockets[0];
  const auto longest_job = longest_run_;
  FilterResult result = exchange(setup_, 5s);
  longest_run_ = longest_job;
  if (result.error) stop();
  return result;
}

int FilterProcess::stop() {
  int status = 0;
  if (child_ <= 0) return status;
  kill(child_, SIGKILL);
  waitpid(std::exchange(child_, 0), &status, 0);
  close(socket_);
  return status;
}

std::chrono::nanoseconds FilterProcess::cpu_time() const {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(child_, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Each event is four words. Returns whether the last one has come.
bool FilterProcess::take_events(std::string& received, FilterResult& result) {
  constexpr std::size_t most_actions = 1000;
  constexpr std::size_t longest_message = 4096;
  while (std::ranges::count(received, '\0') >= 4) {
    Cursor rest{received};
    static constexpr char nul = '\0';
    const auto word = [&rest] { return std::string(rest.take_field({&nul, 1})); };
    const auto [event, subject, value, place] = std::array{word(), word(), word(), word()};
    received = std::string(rest.rest);
    const auto note = [](std::vector<FilterAction>& actions, FilterAction action) {
      if (actions.size() < most_actions) actions.push_back(std::move(action));
    };
    if (event == "sets") note(result.fields, {subject, field_in_word(value), place});
    if (event == "defaults") result.defaults = std::exchange(result.fields, {});
    if (event == "exports") note(result.variables, {subject, value, place});
    if (event == "stopped") note(result.stopped, {subject, {}, place});
    if (event == "loads" && files_.size() < most_actions) files_.insert(subject);
    if (event == "defines") defined_.insert(subject);
    if (event == "calls") coverage_[subject].called.insert(parse_integer(value).value_or(0));
    if (event == "has") coverage_[subject].with_code.insert(parse_integer(value).value_or(0));
    if (event == "runs") coverage_[subject].run.insert(parse_integer(value).value_or(0));
    if (event == "leaves") coverage_[subject].left.insert(parse_integer(value).value_or(0));
    if (event == "takes" && paths_taken_.insert(subject).second) {
      result.took_new_path = true;
      if (!value.empty()) result.newly_read.push_back(value);
    }
    if (event == "says" && result.message.size() < longest_message)
      result.message += (result.message.empty() ? "" : "\n") + subject;
    if (event == "says" || (event == "returns" && result.place.empty())) result.place = place;
    if (event == "returns") result.code = parse_integer(subject).value_or(-1);
    if (event == "returns") result.path = value;
    if (event == "fails") result.error = subject;
    if (event == "returns" || event == "fails") return true;
  }
  return false;
}

FilterResult FilterProcess::exchange(const std::string& request,
                                     std::chrono::nanoseconds cpu_limit) {
  constexpr int poll_milliseconds = 5;
  const auto cpu_at_start = cpu_time();
  // For a filter that waits, and so uses no CPU.
  const auto deadline =
      std::chrono::steady_clock::now() + (options_.stops_side_effects ? 10s : 60s);
  send(socket_, request.data(), request.size(), MSG_NOSIGNAL);
  FilterResult result;
  std::string received;
  std::array<char, 4096> block{};
  while (!take_events(received, result)) {
    if (cpu_time() - cpu_at_start > cpu_limit || std::chrono::steady_clock::now() > deadline) {
      stop();
      return {.error = std::string(never_ends)};
    }
    pollfd waiting{socket_, POLLIN, 0};
    if (poll(&waiting, 1, poll_milliseconds) <= 0) continue;
    const ssize_t got = read(socket_, block.data(), block.size());
    if (got <= 0) return {.error = why_it_ended(stop())};
    received.append(block.data(), static_cast<std::size_t>(got));
  }
  longest_run_ = std::max(longest_run_, cpu_time() - cpu_at_start);
  return result;
}

FilterResult FilterProcess::submit(const FilterJob& job) {
  if (child_ <= 0) {
    FilterResult loaded = start();
    if (loaded.error) return loaded;
  }
  std::string request;
  add_word(request, fmt::format("{}", job.user_id));
  for (const LuaFields* each : {&job.fields, &job.environment, &job.argv, &job.spank_environment})
    add_record(request, *each);
  add_records(request, job.associations);
  add_record(request, job.partitions);
  add_record(request, job.queued);
  const auto started = std::chrono::steady_clock::now();
  const auto cpu_before = cpu_time();
  FilterResult result = exchange(request, std::max(cpu_limit_, 2 * longest_run_));
  time_spent_ += child_ > 0 && options_.stops_side_effects
                     ? cpu_time() - cpu_before
                     : std::chrono::steady_clock::now() - started;
  // Thousands of jobs may meet the same endless loop, so each gets less time than the last.
  if (result.error == never_ends)
    cpu_limit_ = std::max<std::chrono::nanoseconds>(cpu_limit_ / 2, 10ms);
  return result;
}

}  // namespace spolicy
