add_subdirectory(unit)
add_subdirectory(cluster)

option(SITE_POLICY_FUZZ "Build the libFuzzer targets, which needs Clang" OFF)
if(SITE_POLICY_FUZZ)
  add_subdirectory(fuzz)
endif()
