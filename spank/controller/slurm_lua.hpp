// The Lua that slurmctld runs job_submit.lua in, which may be any release from 5.1 to 5.4.
//
// The module links no Lua, since a second one would crash the controller. It calls the few
// functions whose signatures all those releases share.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spank/job_desc/slurm_record.hpp"

struct lua_State;

namespace spolicy {

struct LuaFunctions;

// The stack of one call from Lua.
class HostLua {
 public:
  // `caller` is an address in that Lua's code. Gives nothing if that Lua lacks a function.
  static std::optional<HostLua> attach(lua_State* state, const void* caller);

  // The value at a place on the stack, if it is of that type. Text is valid until it is popped.
  [[nodiscard]] std::optional<std::string_view> text(int index) const;
  [[nodiscard]] std::optional<double> number(int index) const;
  void push(std::string_view text) const;
  void push_boolean(bool truth) const;
  void push_nil() const;

 private:
  friend class LuaTable;
  HostLua(const LuaFunctions& functions, lua_State* state) : api_(&functions), state_(state) {}
  const LuaFunctions* api_;
  lua_State* state_;
};

// A table on the stack. Any other value, nil included, reads as an empty table.
class LuaTable final : public SlurmRecord {
 public:
  LuaTable(HostLua lua, int index);
  // The table under a key of another. It stays on the stack as long as this object lives.
  LuaTable(const LuaTable& parent, const char* key);
  ~LuaTable() override;

  [[nodiscard]] bool exists() const { return is_table_; }
  [[nodiscard]] bool is_true(const char* key) const override;
  [[nodiscard]] std::optional<std::string> text_in(const char* field,
                                                   const char* key) const override;
  [[nodiscard]] std::optional<std::string> text_at(const char* field, int position) const override;
  [[nodiscard]] std::vector<std::string> texts_in(const char* field) const override;
  // The keys that are strings.
  [[nodiscard]] std::vector<std::string> keys() const;
  // The address that the table's metatable holds under `key`, if any.
  [[nodiscard]] void* address_in_metatable(const char* key) const;
  void set(const char* key, std::string_view text) const;

 private:
  [[nodiscard]] std::optional<std::string> text_named(const char* key) const override;
  [[nodiscard]] std::optional<double> number_named(const char* key) const override;
  template <class Read>
  auto field(const char* key, Read read) const;
  [[nodiscard]] std::vector<std::string> strings_at(int place) const;

  HostLua lua_;
  int index_;
  bool is_table_ = false;
  bool pushed_ = false;
};

}  // namespace spolicy
