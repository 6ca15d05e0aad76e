// The cluster tests have run this code on each release from 22.05 to 26.05.
// tests/cluster/agreement/test_private_symbols.py names any symbol that the installed Slurm lacks.
#include "spank/host/slurm/private_symbols.hpp"

#include <dlfcn.h>
#include <link.h>
#include <slurm/slurmdb.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "spank/host/slurm/libslurm.hpp"

namespace spolicy {
namespace {

template <class Symbol>
Symbol& process_symbol(const char* name) {
  return slurm_symbol<Symbol>(RTLD_DEFAULT, name);
}

// Copies a string that Slurm has allocated, and frees it.
std::string take_string(void* library, char* text) {
  std::string copy = text;
  slurm_symbol<void(char**)>(library, "slurm_xfree")(&text);
  return copy;
}

// The command's slurm_opt_t.
void* command_options() { return &process_symbol<char>("opt"); }

int find_lua_plugin(dl_phdr_info* library, std::size_t /*size*/, void* path) {
  if (!std::string_view(library->dlpi_name).ends_with("/job_submit_lua.so")) return 0;
  *static_cast<const char**>(path) = library->dlpi_name;
  return 1;
}

}  // namespace

const slurm_conf_t& loaded_slurm_conf(void* libslurm) {
  return slurm_symbol<slurm_conf_t>(libslurm, "slurm_conf");
}

std::optional<std::string> configured_node_name(void* libslurm, const std::string& host) {
  char* name = slurm_symbol<char*(const char*)>(libslurm, "slurm_conf_get_nodename")(host.c_str());
  if (name == nullptr) return std::nullopt;
  return take_string(libslurm, name);
}

std::string slurm_job_state_name(void* libslurm, std::uint32_t state) {
  return slurm_symbol<const char*(std::uint32_t)>(libslurm, "slurm_job_state_string")(state);
}

// Later releases have the longer name.
std::string slurm_reason_name(void* libslurm, std::uint32_t reason) {
  const char* name = "slurm_job_state_reason_string";
  if (dlsym(libslurm, name) == nullptr) name = "slurm_job_reason_string";
  return slurm_symbol<const char*(std::uint32_t)>(libslurm, name)(reason);
}

// Each command has a struct for the options that only it has.
bool process_is_sbatch() noexcept { return dlsym(RTLD_DEFAULT, "sbopt") != nullptr; }
bool process_is_salloc() noexcept { return dlsym(RTLD_DEFAULT, "saopt") != nullptr; }

int command_error_status() noexcept {
  const auto* status = static_cast<const int*>(dlsym(RTLD_DEFAULT, "error_exit"));
  return status != nullptr ? *status : EXIT_FAILURE;
}

GetoptTable create_spank_option_table() {
  auto& destroy = process_symbol<void(option*)>("spank_option_table_destroy");
  return {process_symbol<option*(const option*)>("spank_option_table_create")(nullptr), destroy};
}

CommandOptionTable create_command_option_table() {
  auto& create = process_symbol<option*(void*, char**)>("slurm_option_table_create");
  auto& destroy = process_symbol<void(option*)>("slurm_option_table_destroy");
  char* short_options = nullptr;
  GetoptTable long_options(create(command_options(), &short_options), destroy);
  return {std::move(long_options), take_string(RTLD_DEFAULT, short_options)};
}

void set_command_option(int code, const char* text, bool from_environment) {
  process_symbol<void(void*, int, const char*, bool, bool)>("slurm_process_option_or_exit")(
      command_options(), code, text, from_environment, /*early_pass=*/false);
}

void reset_command_option(const char* name) {
  process_symbol<bool(void*, const char*)>("slurm_option_reset")(command_options(), name);
}

std::vector<HeldOption> held_command_options() {
  auto& next =
      process_symbol<bool(void*, char**, char**, std::size_t*)>("slurm_option_get_next_set");
  std::vector<HeldOption> held;
  char* name = nullptr;
  char* text = nullptr;
  for (std::size_t position = 0; next(command_options(), &name, &text, &position);) {
    held.push_back({take_string(RTLD_DEFAULT, name)});
    if (text != nullptr) held.back().text = take_string(RTLD_DEFAULT, text);
  }
  return held;
}

// The size comes from the program's symbol table.
std::span<char*> command_options_memory() {
  auto* start = static_cast<char**>(command_options());
  Dl_info info{};
  void* symbol = nullptr;
  if (dladdr1(command_options(), &info, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr) {
    return {};
  }
  return {start, static_cast<const ElfW(Sym)*>(symbol)->st_size / sizeof(char*)};
}

char* create_submit_line(std::span<char*> words) {
  return process_symbol<char*(int, char**)>("slurm_option_get_argv_str")(
      static_cast<int>(words.size()), words.data());
}

// It is called only where SLURM_CONF is not set.
std::string path_beside_slurm_conf(const char* name) {
  return take_string(RTLD_DEFAULT, process_symbol<char*(const char*)>("get_extra_conf_path")(name));
}

// slurmctld calls this itself just before it calls job_submit.lua, under the same locks.
bool is_slurm_operator(uid_t uid) {
  static auto* const validate =
      reinterpret_cast<bool (*)(uid_t)>(dlsym(RTLD_DEFAULT, "validate_operator"));
  return validate != nullptr && validate(uid);
}

// slurmctld makes the same calls for the job, just after job_submit.lua. The first argument is not
// used, and with no enforcement they log nothing.
Answer slurm_default_qos(uid_t uid, std::optional<std::string> account,
                         std::optional<std::string> partition) {
  using AssocRecord = slurmdb_assoc_rec_t;
  using QosRecord = slurmdb_qos_rec_t;
  static auto* const find_association =
      reinterpret_cast<int (*)(void*, AssocRecord*, int, AssocRecord**, bool)>(
          dlsym(RTLD_DEFAULT, "assoc_mgr_fill_in_assoc"));
  static auto* const choose_qos = reinterpret_cast<void (*)(AssocRecord*, QosRecord*)>(
      dlsym(RTLD_DEFAULT, "assoc_mgr_get_default_qos_info"));
  static auto* const find_qos =
      reinterpret_cast<int (*)(void*, QosRecord*, int, QosRecord**, bool)>(
          dlsym(RTLD_DEFAULT, "assoc_mgr_fill_in_qos"));
  if (find_association == nullptr || choose_qos == nullptr || find_qos == nullptr) return Unknown{};

  AssocRecord* association = nullptr;
  if (account) {
    AssocRecord wanted{};
    wanted.uid = uid;
    wanted.acct = account->data();
    wanted.partition = partition ? partition->data() : nullptr;
    find_association(nullptr, &wanted, /*enforce=*/0, &association, /*locked=*/false);
  }
  QosRecord chosen{};
  QosRecord* qos = nullptr;
  choose_qos(association, &chosen);
  find_qos(nullptr, &chosen, /*enforce=*/0, &qos, /*locked=*/false);
  if (qos == nullptr && association == nullptr) return Absent{};
  if (qos == nullptr || qos->name == nullptr || (account && association == nullptr))
    return Unknown{};
  return Value{std::string(qos->name)};
}

void replace_slurm_text(char*& text, const char* by) {
  static auto& copy = process_symbol<char*(const char*)>("slurm_xstrdup");
  static auto& release = process_symbol<void(char**)>("slurm_xfree");
  release(&text);
  text = copy(by);
}

void resize_slurm_list(char**& list, std::size_t size) {
  static auto& resize = process_symbol<void*(char***, std::size_t, std::size_t, bool, bool,
                                             const char*, int, const char*)>("slurm_xrecalloc");
  resize(&list, size, sizeof(char*), /*clear=*/true, /*may_fail=*/false, __FILE__, __LINE__,
         __func__);
}

OwnedJobMessage describe_queued_job(void* record) {
  static auto& copy = process_symbol<job_desc_msg_t*(void*)>("copy_job_record_to_job_desc");
  static auto& release = process_symbol<void(job_desc_msg_t*)>("slurm_free_job_desc_msg");
  static auto& release_list = process_symbol<void(char***)>("slurm_xfree");
  return {copy(record), [](job_desc_msg_t* description) {
            // Unlike in a request, all the variables are in one block, which starts at the first.
            if (description->environment != nullptr) {
              replace_slurm_text(description->environment[0], nullptr);
              release_list(&description->environment);
              description->env_size = 0;
            }
            release(description);
          }};
}

std::time_t parse_slurm_date(const std::string& text) {
  return process_symbol<std::time_t(const char*, int)>("slurm_parse_time")(text.c_str(),
                                                                           /*past=*/0);
}

// Slurm loads only plugins of its own release.
bool lua_plugin_matches_build() {
  const char* path = nullptr;
  dl_iterate_phdr(find_lua_plugin, static_cast<void*>(&path));
  void* plugin = path != nullptr ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (plugin == nullptr) return false;
  const auto* version = static_cast<const std::uint32_t*>(dlsym(plugin, "plugin_version"));
  const bool same = version != nullptr && *version >> 8 == SLURM_VERSION_NUMBER >> 8;
  dlclose(plugin);
  return same;
}

const char* job_desc_metatable_key() { return "_job_desc"; }
const char* job_rec_metatable_key() { return "_job_rec_ptr"; }

}  // namespace spolicy
