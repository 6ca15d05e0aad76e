file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(controller STATIC ${sources})
target_link_libraries(controller PUBLIC host)

add_library(site_policy_controller MODULE module/entry.cpp)
target_link_libraries(site_policy_controller PRIVATE controller)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/module/exports.map)
set_target_properties(site_policy_controller PROPERTIES PREFIX "" LINK_DEPENDS ${exports})
# It is never unloaded, so the last good policy outlives a reload of job_submit.lua.
target_link_options(site_policy_controller PRIVATE
  LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:--no-undefined)
# gold and mold take no such script.
set(screen_code ${CMAKE_CURRENT_SOURCE_DIR}/module/screen_code.ld)
include(CheckLinkerFlag)
check_linker_flag(CXX LINKER:-T,${screen_code} LINKER_ORDERS_CODE)
if(LINKER_ORDERS_CODE)
  target_link_options(site_policy_controller PRIVATE LINKER:-T,${screen_code})
  set_property(TARGET site_policy_controller APPEND PROPERTY LINK_DEPENDS ${screen_code})
endif()
install(TARGETS site_policy_controller LIBRARY DESTINATION lib/slurm)
