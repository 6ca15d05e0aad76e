cmake_minimum_required(VERSION 3.20)
project(spank-site-policy VERSION 2.0.0 LANGUAGES C CXX
  DESCRIPTION "Submit-time job policy for Slurm, from one TOML file")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(SLURM_ROOT "" CACHE PATH "Prefix of the Slurm to build for, if not the system's")
set(SLURM_CONF_DIR "" CACHE PATH "Folder of slurm.conf, if not the one that Slurm was built with")
option(SITE_POLICY_STATIC
  "Link the C++ libraries into each binary, which saves every submission about 2 ms" ON)
option(SITE_POLICY_WERROR "Treat warnings as errors" OFF)
option(BUILD_TESTING "Build the tests" ON)
# Most of the compiler's time goes on headers, so each library is compiled as one file.
option(CMAKE_UNITY_BUILD "Compile several source files as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0 CACHE STRING "How many files to compile as one; 0 is all")
# Otherwise make builds a static library only after those that it links, and so uses one core.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/slurm.cmake)
# A build belongs to one Slurm, so by default it is installed under that Slurm's prefix.
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE ${slurm_prefix})
endif()
include(GNUInstallDirs)
include(cmake/libraries.cmake)

# What every target of the project is compiled and linked with.
add_library(common INTERFACE)
target_include_directories(common INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(common INTERFACE -Wall -Wextra -Wshadow -Wconversion
  -Wno-missing-field-initializers -ffunction-sections -fdata-sections
  $<$<BOOL:${SITE_POLICY_WERROR}>:-Werror>)
# Most of the code runs once in a process, so its size costs more than -O3 saves.
target_compile_options(common INTERFACE $<$<CONFIG:Release>:-O2>)
# GCC 12 gives these warnings falsely, inside std::string and std::optional. clang-tidy's analyser
# looks for uninitialised values in its place.
target_compile_options(common INTERFACE
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")
target_link_options(common INTERFACE LINKER:--gc-sections LINKER:--as-needed)
target_link_libraries(common INTERFACE cxx_libraries)

add_subdirectory(parser)
add_subdirectory(spank)
add_subdirectory(man)
add_subdirectory(conf)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
