file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(site_policy MODULE ${sources})
target_link_libraries(site_policy PRIVATE host)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set(order ${CMAKE_CURRENT_SOURCE_DIR}/function_order.ld)
set_target_properties(site_policy PROPERTIES PREFIX "" LINK_DEPENDS "${exports};${order}")
# Its exit handler and its stderr stream must outlive the unloading of plugins.
target_link_options(site_policy PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)

# Every submission loads it. Each of these options saves page faults, and is used where the linker
# has it. Packed relocations also need glibc 2.36.
include(CheckCSourceCompiles)
set(needs_glibc_2_36 "#include <features.h>\nchar is_new[__GLIBC_PREREQ(2, 36) ? 1 : -1];")
function(link_with_if_known name option source)
  set(CMAKE_REQUIRED_LINK_OPTIONS LINKER:--fatal-warnings ${option})
  check_c_source_compiles("${source}\nint main(void) { return 0; }" ${name})
  if(${name})
    target_link_options(site_policy PRIVATE ${option})
  endif()
endfunction()
link_with_if_known(HAS_ORDER_SCRIPT LINKER:-T,${order} "")
link_with_if_known(HAS_PACKED_RELOCATIONS LINKER:-z,pack-relative-relocs "${needs_glibc_2_36}")

install(TARGETS site_policy LIBRARY DESTINATION lib/slurm)
