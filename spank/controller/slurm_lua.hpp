// The Lua that slurmctld runs job_submit.lua in, which may be any release from 5.1 to 5.4.
//
// The module links no Lua, since a second one would crash the controller. It calls the few
// functions whose signatures all those releases share.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct lua_State;

namespace spolicy {

struct LuaFunctions;

// The stack of one call from Lua.
class HostLua {
 public:
  // `caller` is an address in that Lua's code. Nothing if it lacks a function.
  static std::optional<HostLua> attach(lua_State* state, const void* caller);

  // The value at a place on the stack, if it is of that type. A text lasts while it stays there.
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

// A field as C holds it. std::monostate is nil.
using DirectValue = std::variant<std::monostate, double, std::string_view>;
// Nothing for a field that only Lua can tell.
using DirectReader = std::optional<DirectValue> (*)(const void* source, std::string_view key);

// A table on the stack. Any other value, nil included, reads as an empty table.
class LuaTable {
 public:
  LuaTable(HostLua lua, int index);
  // The table under a key of another. It stays on the stack as long as this lives.
  LuaTable(const LuaTable& parent, const char* key);
  LuaTable(const LuaTable&) = delete;
  LuaTable& operator=(const LuaTable&) = delete;
  ~LuaTable();

  // For a table that stands for a C object, whose address its metatable holds under `key`.
  void read_directly(const char* key, DirectReader reader);
  [[nodiscard]] const void* direct_source() const { return source_; }

  [[nodiscard]] bool exists() const { return is_table_; }
  [[nodiscard]] std::optional<std::string> text(const char* key) const;
  [[nodiscard]] std::optional<double> number(const char* key) const;
  [[nodiscard]] std::optional<std::string> text_at(int position) const;
  [[nodiscard]] bool is_text(const char* key, std::string_view text) const;
  [[nodiscard]] bool is_true(const char* key) const;
  // The keys, or the values, that are strings.
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::vector<std::string> values() const;
  void set(const char* key, std::string_view text) const;

 private:
  template <class Read>
  auto field(const char* key, Read read) const;
  [[nodiscard]] std::vector<std::string> strings_at(int place) const;

  HostLua lua_;
  int index_;
  bool is_table_ = false;
  bool pushed_ = false;
  const void* source_ = nullptr;
  DirectReader direct_ = nullptr;
};

}  // namespace spolicy
