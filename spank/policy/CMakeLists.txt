file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(policy STATIC ${sources})
target_link_libraries(policy PUBLIC cluster PRIVATE ${CMAKE_DL_LIBS})
# The plugin has PCRE2 inside it where it can. The other gates run with more rights, so they take the
# system's library, and its updates.
target_link_libraries(policy INTERFACE
  "$<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,site_policy>,${pcre2_for_plugin},${PCRE2_LIBRARY}>")
target_include_directories(policy SYSTEM PRIVATE ${TOML_INCLUDE_DIR} ${LUA_INCLUDE_DIR}
  ${PCRE2_INCLUDE_DIR})
# toml++ gives its implementation only to the first file that includes it.
set_source_files_properties(load/toml.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# toml++'s test for white space reaches __builtin_unreachable for a letter such as "é". With
# optimisation it gives the right answer anyway. Without, it runs off the end of the function.
set_source_files_properties(load/toml.cpp PROPERTIES COMPILE_OPTIONS
  "$<$<NOT:$<CONFIG:Release>>:-O2>;-fno-sanitize=unreachable")

# Lua is opened by name when a rule first needs it, and distributions name it differently.
list(GET LUA_LIBRARIES 0 lua_library)
execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${CMAKE_OBJDUMP} -p ${lua_library}
  OUTPUT_VARIABLE lua_headers)
if(NOT lua_headers MATCHES "SONAME +([^\n]+)")
  message(FATAL_ERROR "${lua_library} is not a shared library")
endif()
set(LUA_SONAME ${CMAKE_MATCH_1} CACHE INTERNAL "")
target_compile_definitions(policy PRIVATE LUA_SONAME="${LUA_SONAME}" TOML_HEADER_ONLY=0
  TOML_ENABLE_FORMATTERS=0 PCRE2_CODE_UNIT_WIDTH=8)
