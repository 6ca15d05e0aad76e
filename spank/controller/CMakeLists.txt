file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/entry\\.cpp$")
add_library(controller STATIC ${sources})
target_link_libraries(controller PUBLIC host job_desc)

add_library(site_policy_controller MODULE entry.cpp)
target_link_libraries(site_policy_controller PRIVATE controller)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(site_policy_controller PROPERTIES PREFIX "" LINK_DEPENDS ${exports})
# It is never unloaded, so the last good policy and the look-up threads outlive a reload of
# job_submit.lua.
target_link_options(site_policy_controller PRIVATE
  LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:--no-undefined)
install(TARGETS site_policy_controller LIBRARY DESTINATION lib/slurm)
