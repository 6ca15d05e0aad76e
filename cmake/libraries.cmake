# Finds the other libraries by their files, not by CMake packages. RHEL's Boost has none, and an
# unpacked source archive of fmt, JSON for Modern C++ or toml++ will then do.
find_path(BOOST_INCLUDE_DIR boost/program_options.hpp REQUIRED)
find_path(FMT_INCLUDE_DIR fmt/core.h REQUIRED)
find_path(JSON_INCLUDE_DIR nlohmann/json_fwd.hpp REQUIRED)
find_path(PCRE2_INCLUDE_DIR pcre2.h REQUIRED)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)
set(pcre2_for_plugin ${PCRE2_LIBRARY})
find_library(PCRE2_ARCHIVE libpcre2-8.a)
if(SITE_POLICY_STATIC AND PCRE2_ARCHIVE)
  set(pcre2_for_plugin ${PCRE2_ARCHIVE})
endif()

find_package(Threads REQUIRED)

find_package(Lua 5.3 REQUIRED)
set(LUA_RELEASE ${LUA_VERSION_MAJOR}.${LUA_VERSION_MINOR})
if(LUA_RELEASE VERSION_GREATER 5.4)
  message(FATAL_ERROR "Lua ${LUA_RELEASE} is too new. Set LUA_INCLUDE_DIR and LUA_LIBRARY to 5.4's.")
endif()

# require_version(NAME HEADER MACRO LEAST ADVICE): MACRO, as HEADER defines it, is at least LEAST.
function(require_version name header macro least advice)
  file(STRINGS ${header} line REGEX "^#define ${macro} +[0-9]+")
  if(line MATCHES "${macro} +([0-9]+)" AND CMAKE_MATCH_1 LESS least)
    message(FATAL_ERROR "The ${name} in ${header} is too old. ${advice}")
  endif()
endfunction()
require_version(fmt ${FMT_INCLUDE_DIR}/fmt/core.h FMT_VERSION 80000 "It takes 8.0 or later.")
require_version(JSON ${JSON_INCLUDE_DIR}/nlohmann/json.hpp NLOHMANN_JSON_VERSION_MINOR 9
  "It takes 3.9 or later.")

add_library(cxx_libraries INTERFACE)
target_include_directories(cxx_libraries SYSTEM INTERFACE ${FMT_INCLUDE_DIR} ${JSON_INCLUDE_DIR})

if(SITE_POLICY_STATIC)
  target_compile_definitions(cxx_libraries INTERFACE FMT_HEADER_ONLY=1)
  find_library(BOOST_OPTIONS_ARCHIVE libboost_program_options.a)
else()
  find_library(FMT_LIBRARY fmt REQUIRED)
  target_link_libraries(cxx_libraries INTERFACE ${FMT_LIBRARY})
endif()

# A shared Boost brings the shared C++ runtime, and one binary must not have two.
if(SITE_POLICY_STATIC AND BOOST_OPTIONS_ARCHIVE)
  set(boost_options ${BOOST_OPTIONS_ARCHIVE})
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
    OUTPUT_VARIABLE runtime_archive OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(IS_ABSOLUTE ${runtime_archive})
    target_link_options(cxx_libraries INTERFACE -static-libstdc++ -static-libgcc)
  endif()
else()
  find_library(BOOST_OPTIONS_LIBRARY boost_program_options REQUIRED)
  set(boost_options ${BOOST_OPTIONS_LIBRARY})
endif()
