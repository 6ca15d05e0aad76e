file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(site_policy MODULE ${sources})
target_link_libraries(site_policy PRIVATE host)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(site_policy PROPERTIES PREFIX "" LINK_DEPENDS ${exports})
# Its exit handler and its stderr stream must outlive the unloading of plugins.
target_link_options(site_policy PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
install(TARGETS site_policy LIBRARY DESTINATION lib/slurm)
