#include "spank/controller/slurm_lua.hpp"

#include <dlfcn.h>

#include <cstddef>

namespace spolicy {

// Some of these return a value from Lua 5.3 on. They are declared without it.
struct LuaFunctions {
  int (*gettop)(lua_State*);
  void (*settop)(lua_State*, int);
  int (*type)(lua_State*, int);
  int (*toboolean)(lua_State*, int);
  const char* (*tolstring)(lua_State*, int, std::size_t*);
  // Lua 5.1 calls it lua_tonumber, and never looks at the last argument.
  double (*tonumberx)(lua_State*, int, int*);
  void (*getfield)(lua_State*, int, const char*);
  void (*setfield)(lua_State*, int, const char*);
  int (*getmetatable)(lua_State*, int);
  void* (*touserdata)(lua_State*, int);
  void (*rawget)(lua_State*, int);
  int (*next)(lua_State*, int);
  void (*pushnil)(lua_State*);
  void (*pushboolean)(lua_State*, int);
  void (*pushnumber)(lua_State*, double);
  void (*pushlstring)(lua_State*, const char*, std::size_t);
};

namespace {

constexpr int lua_number_type = 3;
constexpr int lua_string_type = 4;
constexpr int lua_table_type = 5;
constexpr int top_of_stack = -1;
constexpr int below_top = -2;

// Slurm also opens whatever "liblua.so" it finds, so a search by symbol name alone may find another
// release of Lua. The handle is never closed, so that the functions stay valid.
void* library_at(const void* address) {
  Dl_info found{};
  void* library =
      dladdr(address, &found) != 0 ? dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return library != nullptr ? library : RTLD_DEFAULT;
}

std::optional<LuaFunctions> find_lua_functions(const void* caller) {
  void* library = library_at(caller);
  const auto find = [library]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    return function != nullptr;
  };
  LuaFunctions lua{};
  const bool whole =
      find(lua.gettop, "lua_gettop") && find(lua.settop, "lua_settop") &&
      find(lua.type, "lua_type") && find(lua.toboolean, "lua_toboolean") &&
      find(lua.tolstring, "lua_tolstring") &&
      (find(lua.tonumberx, "lua_tonumber") || find(lua.tonumberx, "lua_tonumberx")) &&
      find(lua.getfield, "lua_getfield") && find(lua.setfield, "lua_setfield") &&
      find(lua.getmetatable, "lua_getmetatable") && find(lua.touserdata, "lua_touserdata") &&
      find(lua.rawget, "lua_rawget") && find(lua.next, "lua_next") &&
      find(lua.pushnil, "lua_pushnil") && find(lua.pushboolean, "lua_pushboolean") &&
      find(lua.pushnumber, "lua_pushnumber") && find(lua.pushlstring, "lua_pushlstring");
  return whole ? std::optional(lua) : std::nullopt;
}

}  // namespace

std::optional<HostLua> HostLua::attach(lua_State* state, const void* caller) {
  static const auto functions = find_lua_functions(caller);
  if (!functions) return std::nullopt;
  return HostLua(*functions, state);
}

std::optional<std::string_view> HostLua::text(int index) const {
  if (api_->type(state_, index) != lua_string_type) return std::nullopt;
  std::size_t length = 0;
  const char* bytes = api_->tolstring(state_, index, &length);
  return std::string_view(bytes, length);
}

std::optional<double> HostLua::number(int index) const {
  if (api_->type(state_, index) != lua_number_type) return std::nullopt;
  return api_->tonumberx(state_, index, nullptr);
}

void HostLua::push(std::string_view text) const {
  api_->pushlstring(state_, text.empty() ? "" : text.data(), text.size());
}

void HostLua::push_boolean(bool truth) const { api_->pushboolean(state_, truth ? 1 : 0); }
void HostLua::push_nil() const { api_->pushnil(state_); }

LuaTable::LuaTable(HostLua lua, int index)
    : lua_(lua), index_(index), is_table_(lua.api_->type(lua.state_, index) == lua_table_type) {}

LuaTable::LuaTable(const LuaTable& parent, const char* key)
    : lua_(parent.lua_), index_(lua_.api_->gettop(lua_.state_) + 1), pushed_(parent.is_table_) {
  if (!pushed_) return;
  lua_.api_->getfield(lua_.state_, parent.index_, key);
  is_table_ = lua_.api_->type(lua_.state_, index_) == lua_table_type;
}

LuaTable::~LuaTable() {
  if (pushed_) lua_.api_->settop(lua_.state_, index_ - 1);
}

template <class Read>
auto LuaTable::field(const char* key, Read read) const {
  if (!is_table_) return decltype(read()){};
  lua_.api_->getfield(lua_.state_, index_, key);
  auto value = read();
  lua_.api_->settop(lua_.state_, below_top);
  return value;
}

void* LuaTable::address_in_metatable(const char* key) const {
  if (!is_table_ || lua_.api_->getmetatable(lua_.state_, index_) == 0) return nullptr;
  lua_.api_->getfield(lua_.state_, top_of_stack, key);
  void* address = lua_.api_->touserdata(lua_.state_, top_of_stack);
  lua_.api_->settop(lua_.state_, below_top - 1);
  return address;
}

std::optional<std::string> LuaTable::text_named(const char* key) const {
  return field(key, [this] { return std::optional<std::string>(lua_.text(top_of_stack)); });
}

std::optional<double> LuaTable::number_named(const char* key) const {
  return field(key, [this] { return lua_.number(top_of_stack); });
}

bool LuaTable::is_true(const char* key) const {
  return field(key, [this] { return lua_.api_->toboolean(lua_.state_, top_of_stack) != 0; });
}

std::optional<std::string> LuaTable::text_in(const char* field, const char* key) const {
  return LuaTable(*this, field).text(key);
}

std::optional<std::string> LuaTable::text_at(const char* field, int position) const {
  const LuaTable list(*this, field);
  if (!list.is_table_) return std::nullopt;
  lua_.api_->pushnumber(lua_.state_, position);
  lua_.api_->rawget(lua_.state_, list.index_);
  std::optional<std::string> value(lua_.text(top_of_stack));
  lua_.api_->settop(lua_.state_, below_top);
  return value;
}

std::vector<std::string> LuaTable::strings_at(int place) const {
  std::vector<std::string> strings;
  if (!is_table_) return strings;
  lua_.api_->pushnil(lua_.state_);
  while (lua_.api_->next(lua_.state_, index_) != 0) {
    if (const auto string = lua_.text(place)) strings.emplace_back(*string);
    lua_.api_->settop(lua_.state_, below_top);
  }
  return strings;
}

std::vector<std::string> LuaTable::keys() const { return strings_at(below_top); }

std::vector<std::string> LuaTable::texts_in(const char* field) const {
  return LuaTable(*this, field).strings_at(top_of_stack);
}

void LuaTable::set(const char* key, std::string_view text) const {
  if (!is_table_) return;
  lua_.push(text);
  lua_.api_->setfield(lua_.state_, index_, key);
}

}  // namespace spolicy
