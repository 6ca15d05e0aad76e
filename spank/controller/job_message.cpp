#include "spank/controller/job_message.hpp"

#include <dlfcn.h>
#include <link.h>
#include <slurm/slurm.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

namespace spolicy {
namespace {

template <auto member>
DirectValue as_it_is(const JobMessage& message) {
  const auto value = message.*member;
  if constexpr (std::is_pointer_v<decltype(value)>) {
    return value != nullptr ? DirectValue(std::string_view(value)) : DirectValue();
  } else {
    return static_cast<double>(value);
  }
}

// The two share a field, whose top bit tells which it holds.
template <bool per_cpu>
DirectValue memory_asked(const JobMessage& message) {
  const std::uint64_t size = message.pn_min_memory;
  if (size == NO_VAL64 || ((size & MEM_PER_CPU) != 0) != per_cpu) return {};
  return static_cast<double>(size & ~MEM_PER_CPU);
}

DirectValue overcommits(const JobMessage& message) {
  return message.overcommit == NO_VAL8 ? DirectValue() : as_it_is<&JobMessage::overcommit>(message);
}

struct MessageField {
  std::string_view name;  // As in Lua.
  MessageReader read;
};

constexpr auto message_fields = std::to_array<MessageField>({
    {"account", as_it_is<&JobMessage::account>},
    {"array_inx", as_it_is<&JobMessage::array_inx>},
    {"bitflags", as_it_is<&JobMessage::bitflags>},
    {"cores_per_socket", as_it_is<&JobMessage::cores_per_socket>},
    {"cpus_per_task", as_it_is<&JobMessage::cpus_per_task>},
    {"cpus_per_tres", as_it_is<&JobMessage::cpus_per_tres>},
    {"features", as_it_is<&JobMessage::features>},
    {"het_job_offset", as_it_is<&JobMessage::het_job_offset>},
    {"max_nodes", as_it_is<&JobMessage::max_nodes>},
    {"mem_per_tres", as_it_is<&JobMessage::mem_per_tres>},
    {"min_cpus", as_it_is<&JobMessage::min_cpus>},
    {"min_mem_per_cpu", memory_asked<true>},
    {"min_mem_per_node", memory_asked<false>},
    {"min_nodes", as_it_is<&JobMessage::min_nodes>},
    {"name", as_it_is<&JobMessage::name>},
    {"ntasks_per_node", as_it_is<&JobMessage::ntasks_per_node>},
    {"ntasks_per_socket", as_it_is<&JobMessage::ntasks_per_socket>},
    {"ntasks_per_tres", as_it_is<&JobMessage::ntasks_per_tres>},
    {"num_tasks", as_it_is<&JobMessage::num_tasks>},
    {"overcommit", overcommits},
    {"partition", as_it_is<&JobMessage::partition>},
    {"pn_min_cpus", as_it_is<&JobMessage::pn_min_cpus>},
    {"qos", as_it_is<&JobMessage::qos>},
    {"req_nodes", as_it_is<&JobMessage::req_nodes>},
    {"reservation", as_it_is<&JobMessage::reservation>},
    {"shared", as_it_is<&JobMessage::shared>},
    {"sockets_per_node", as_it_is<&JobMessage::sockets_per_node>},
    {"std_in", as_it_is<&JobMessage::std_in>},
    {"threads_per_core", as_it_is<&JobMessage::threads_per_core>},
    {"time_limit", as_it_is<&JobMessage::time_limit>},
    {"tres_per_job", as_it_is<&JobMessage::tres_per_job>},
    {"tres_per_node", as_it_is<&JobMessage::tres_per_node>},
    {"tres_per_socket", as_it_is<&JobMessage::tres_per_socket>},
    {"tres_per_task", as_it_is<&JobMessage::tres_per_task>},
});

std::optional<DirectValue> read_message_field(const void* message, std::string_view name) {
  const MessageReader read = find_message_field(name);
  if (read == nullptr) return std::nullopt;
  return read(*static_cast<const JobMessage*>(message));
}

int note_lua_plugin(dl_phdr_info* library, std::size_t /*size*/, void* path) {
  if (!std::string_view(library->dlpi_name).ends_with("/job_submit_lua.so")) return 0;
  *static_cast<const char**>(path) = library->dlpi_name;
  return 1;
}

}  // namespace

// Slurm loads only plugins of its own release, so job_submit/lua's number is slurmctld's.
bool runs_in_release_built_for() {
  const char* path = nullptr;
  dl_iterate_phdr(note_lua_plugin, static_cast<void*>(&path));
  void* plugin = path != nullptr ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (plugin == nullptr) return false;
  const auto* version = static_cast<const std::uint32_t*>(dlsym(plugin, "plugin_version"));
  const bool same = version != nullptr && *version >> 8 == SLURM_VERSION_NUMBER >> 8;
  dlclose(plugin);
  return same;
}

void read_from_message(LuaTable& job_desc) {
  job_desc.read_directly("_job_desc", read_message_field);
}

MessageReader find_message_field(std::string_view name) {
  const auto* found = std::ranges::find(message_fields, name, &MessageField::name);
  return found != message_fields.end() ? found->read : nullptr;
}

}  // namespace spolicy
