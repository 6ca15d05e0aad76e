# Finds the Slurm to build for: SLURM_INCLUDE_DIR, SLURM_LIBRARY, SLURM_RELEASE and its parts,
# slurm_prefix, and SLURM_OWN_CONF_DIR, where its commands look for slurm.conf.

# A plugin built for another Slurm does not load. So no path is kept from an earlier run, and with
# SLURM_ROOT no other place is searched.
unset(SLURM_INCLUDE_DIR CACHE)
unset(SLURM_LIBRARY CACHE)
if(SLURM_ROOT)
  set(only_there PATHS ${SLURM_ROOT}/include NO_DEFAULT_PATH)
endif()
find_path(SLURM_INCLUDE_DIR slurm/spank.h ${only_there} REQUIRED)
cmake_path(SET SLURM_INCLUDE_DIR NORMALIZE ${SLURM_INCLUDE_DIR})
string(REGEX REPLACE "/$" "" SLURM_INCLUDE_DIR ${SLURM_INCLUDE_DIR})
cmake_path(GET SLURM_INCLUDE_DIR PARENT_PATH slurm_prefix)

set(version_header ${SLURM_INCLUDE_DIR}/slurm/slurm_version.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_header})
file(STRINGS ${version_header} slurm_version REGEX "^#define SLURM_VERSION_NUMBER")
string(REGEX MATCH "0x[0-9a-fA-F]+" slurm_version "${slurm_version}")
math(EXPR SLURM_YEAR "${slurm_version} >> 16")
math(EXPR SLURM_MONTH "(${slurm_version} >> 8) & 255")
string(REGEX REPLACE "\\.([0-9])$" ".0\\1" SLURM_RELEASE "${SLURM_YEAR}.${SLURM_MONTH}")
message(STATUS "Building for Slurm ${SLURM_RELEASE}")

find_library(SLURM_LIBRARY slurm NO_DEFAULT_PATH PATHS ${slurm_prefix}
  PATH_SUFFIXES lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE} lib)

# No header says what --sysconfdir was, but the library holds the path. Its other one is the cache
# of a configless host.
set(SLURM_OWN_CONF_DIR /etc/slurm)
if(SLURM_LIBRARY)
  file(STRINGS ${SLURM_LIBRARY} paths REGEX "^/[^ %]+/slurm\\.conf$")
  list(FILTER paths EXCLUDE REGEX "^/run/")
  if(paths)
    list(GET paths 0 path)
    cmake_path(GET path PARENT_PATH SLURM_OWN_CONF_DIR)
  endif()
endif()
