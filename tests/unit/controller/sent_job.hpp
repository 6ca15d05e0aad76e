// A submission as job_submit/lua hands it over: Slurm's message, behind a table.
#pragma once

#include <gtest/gtest.h>
#include <slurm/slurm.h>

#include <lua.hpp>
#include <memory>
#include <optional>
#include <string>

#include "spank/controller/controller_site.hpp"
#include "spank/controller/job_message.hpp"

namespace spolicy {

// The message's texts are not const, though nothing here writes to them.
inline char* message_text(const char* text) { return const_cast<char*>(text); }

// A batch job that asks for nothing.
inline JobMessage bare_message() {
  JobMessage message{};
  message.std_in = message_text("/dev/null");
  message.time_limit = message.num_tasks = message.min_nodes = message.max_nodes = NO_VAL;
  message.het_job_offset = message.min_cpus = NO_VAL;
  message.cpus_per_task = message.pn_min_cpus = message.shared = NO_VAL16;
  message.ntasks_per_node = message.ntasks_per_socket = message.ntasks_per_tres = NO_VAL16;
  message.sockets_per_node = message.cores_per_socket = message.threads_per_core = NO_VAL16;
  message.overcommit = NO_VAL8;
  message.pn_min_memory = NO_VAL64;
  return message;
}

class SentJob {
 public:
  // `fields` is the inside of a Lua table, with the fields that are not read from the message.
  explicit SentJob(const JobMessage& message, const std::string& fields = "")
      : message_(message),
        request_(hand_over(fields)),
        site_(request_, memory_),
        at_hand_(request_, memory_, ControllerSite::LookUps::no) {
    read_from_message(request_.job_desc);
  }

  [[nodiscard]] const LuaTable& job_desc() const { return request_.job_desc; }
  Site& site() { return site_; }
  Site& at_hand() { return at_hand_; }

 private:
  JobRequest hand_over(const std::string& fields) {
    lua_State* state = lua_.get();
    const std::string tables = "return {" + fields + R"(}, nil,
      { cpu = { flag_default = 1, max_time = 60, def_mem_per_cpu = 1000, allow_qos = "low,high" },
        gpu = { max_time = 0xffffffff, default_time = 30, def_mem_per_node = 8000, max_nodes = 2 } },
      { reservations = { course = { partition = "gpu" } } })";
    EXPECT_EQ(luaL_dostring(state, tables.c_str()), LUA_OK) << fields;
    lua_newtable(state);
    lua_pushlightuserdata(state, &message_);
    lua_setfield(state, -2, "_job_desc");
    lua_setmetatable(state, 1);
    const HostLua lua = HostLua::attach(state, reinterpret_cast<void*>(&lua_newstate)).value();
    return {{lua, 1}, {lua, 2}, {lua, 3}, {lua, 4}};
  }

  std::unique_ptr<lua_State, void (*)(lua_State*)> lua_{luaL_newstate(), lua_close};
  JobMessage message_;
  SiteMemory memory_{.slurm_conf_path = "/dev/null"};
  JobRequest request_;
  ControllerSite site_;
  ControllerSite at_hand_;
};

}  // namespace spolicy
