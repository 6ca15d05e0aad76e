#include "spank/cli/filter/filter_child.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <slurm/slurm.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <vector>

#include "parser/values/numbers.hpp"
#include "spank/cli/filter/cli_options.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

constexpr std::string_view harness_source =
#include <harness.inc>
    ;
// The harness starts below any line of a filter, so a line's number tells whose it is.
constexpr std::size_t harness_first_line = 1'000'000;

using LuaState = void*;
using LuaFunction = int (*)(LuaState);

// These are the same from Lua 5.1 to 5.4, so no version's header is needed.
struct AnyLua {
  const char* (*to_text)(LuaState, int, std::size_t*);
  void (*push_text)(LuaState, const char*);
  void (*push_number)(LuaState, double);
  std::FILE* from_parent;
  std::FILE* to_parent;
} any_lua;

template <class Function>
Function* lua_function(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

int take_word_from_parent(LuaState state) {
  static char* word = nullptr;
  static std::size_t capacity = 0;
  if (std::fflush(any_lua.to_parent) != 0 ||
      getdelim(&word, &capacity, '\0', any_lua.from_parent) < 0)
    _exit(0);
  any_lua.push_text(state, word);
  return 1;
}

int put_event_to_parent(LuaState state) {
  constexpr int words_in_event = 4;
  for (int index = 1; index <= words_in_event; ++index) {
    const char* word = any_lua.to_text(state, index, nullptr);
    if (std::fputs(word != nullptr ? word : "", any_lua.to_parent) < 0 ||
        std::fputc('\0', any_lua.to_parent) < 0)
      _exit(0);
  }
  return 0;
}

// Slurm passes the result through an int.
int minutes_for_filter(LuaState state) {
  const char* text = any_lua.to_text(state, 1, nullptr);
  const auto time = parse_time(text);
  const bool is_zero = time && time->unlimited && leading_number(text).number == 0;
  any_lua.push_number(state, !time             ? static_cast<int>(NO_VAL)
                             : is_zero         ? 0
                             : time->unlimited ? -1
                                               : static_cast<double>(time->count));
  return 1;
}

// Its arguments are the command, the option's name, and its text or nil.
int option_for_filter(LuaState state) {
  const auto argument = [state](int index) { return any_lua.to_text(state, index, nullptr); };
  const auto text =
      option_as_read(command_named(argument(1)).value_or(Command::sbatch), built_for, argument(2),
                     argument(3) != nullptr ? std::optional(argument(3)) : std::nullopt);
  any_lua.push_text(state, text ? text->c_str() : nullptr);
  return 1;
}

// This guards against accidents. It is no sandbox for a hostile filter.
bool forbid_side_effects() {
  const auto statement = [](int code, std::size_t value, std::uint8_t if_true = 0,
                            std::uint8_t if_false = 0) {
    return sock_filter{static_cast<std::uint16_t>(code), if_true, if_false,
                       static_cast<std::uint32_t>(value)};
  };
  const sock_filter stop = statement(BPF_RET, SECCOMP_RET_TRAP);
  const sock_filter allow = statement(BPF_RET, SECCOMP_RET_ALLOW);
  std::vector<sock_filter> program{statement(BPF_LD | BPF_ABS, offsetof(seccomp_data, nr))};
  const auto forbid = [&](std::initializer_list<std::size_t> calls) {
    for (const std::size_t call : calls)
      program.insert(program.end(), {statement(BPF_JMP | BPF_JEQ, call, 0, 1), stop});
  };
  forbid({SYS_execve, SYS_execveat, SYS_mkdirat, SYS_mknodat, SYS_unlinkat, SYS_renameat2,
          SYS_linkat, SYS_symlinkat, SYS_fchmodat, SYS_fchownat, SYS_truncate, SYS_utimensat,
          SYS_kill});
#ifdef SYS_mkdir
  forbid({SYS_mkdir, SYS_mknod, SYS_rmdir, SYS_unlink, SYS_rename, SYS_renameat, SYS_link,
          SYS_symlink, SYS_chmod, SYS_chown, SYS_lchown, SYS_creat});
#endif
  constexpr std::size_t low_half = std::endian::native == std::endian::big ? 4 : 0;
  program.insert(
      program.end(),
      {statement(BPF_JMP | BPF_JEQ, SYS_openat, 0, 3),
       statement(BPF_LD | BPF_ABS, offsetof(seccomp_data, args[2]) + low_half),
       statement(BPF_JMP | BPF_JSET, O_WRONLY | O_RDWR | O_CREAT | O_TRUNC, 0, 1), stop, allow});
  const sock_fprog filter{static_cast<std::uint16_t>(program.size()), program.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

void limit_child() {
  constexpr rlim_t most_memory = rlim_t{2} << 30;
  const rlimit memory{most_memory, most_memory};
  const rlimit no_core{};
  setrlimit(RLIMIT_DATA, &memory);
  setrlimit(RLIMIT_CORE, &no_core);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int null = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null, stream);
}

}  // namespace

void run_filter_child(int socket, const std::string& lua_version, bool stops_side_effects) {
  limit_child();
  void* library = open_lua_version(lua_version);
  if (library == nullptr) _exit(lua_is_missing);
  any_lua = {lua_function<const char*(LuaState, int, std::size_t*)>(library, "lua_tolstring"),
             lua_function<void(LuaState, const char*)>(library, "lua_pushstring"),
             lua_function<void(LuaState, double)>(library, "lua_pushnumber"), fdopen(socket, "r"),
             fdopen(socket, "w")};
  if (stops_side_effects && !forbid_side_effects()) _exit(1);

  LuaState state = lua_function<LuaState()>(library, "luaL_newstate")();
  lua_function<void(LuaState)>(library, "luaL_openlibs")(state);
  const std::string source = std::string(harness_first_line, '\n').append(harness_source);
  lua_function<int(LuaState, const char*)>(library, "luaL_loadstring")(state, source.c_str());
  for (const LuaFunction each :
       {take_word_from_parent, put_event_to_parent, minutes_for_filter, option_for_filter})
    lua_function<void(LuaState, LuaFunction, int)>(library, "lua_pushcclosure")(state, each, 0);
  any_lua.push_number(state, harness_first_line);
  constexpr int arguments = 5;
  if (auto* call =
          lua_function<int(LuaState, int, int, int, void*, void*)>(library, "lua_pcallk")) {
    call(state, arguments, 0, 0, nullptr, nullptr);
  } else {
    lua_function<int(LuaState, int, int, int)>(library, "lua_pcall")(state, arguments, 0, 0);
  }
  _exit(1);
}

}  // namespace spolicy
