file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(cli STATIC ${sources})
target_link_libraries(cli PUBLIC job_desc host)

# libslurm is opened only to ask a controller, by the name that its run-time package has.
if(SLURM_LIBRARY)
  file(REAL_PATH ${SLURM_LIBRARY} slurm_library)
  string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" slurm_library ${slurm_library})
else()
  set(slurm_library libslurm.so)
endif()

include(${PROJECT_SOURCE_DIR}/conf/conf_dir.cmake)
set(conf_places ${SLURM_CONF_DIR} ${SLURM_OWN_CONF_DIR} ${conf_dir} /etc/slurm /run/slurm/conf)
list(REMOVE_DUPLICATES conf_places)
list(JOIN conf_places ":" conf_places)
# A host with no slurm.conf is taken as configless, and the plugin then has its policy in /etc/slurm.
set(folder_without_slurm_conf $<IF:$<BOOL:${SLURM_CONF_DIR}>,${SLURM_CONF_DIR},/etc/slurm>)
target_compile_definitions(cli PRIVATE SLURM_LIBRARY_PATH="${slurm_library}"
  SLURM_CONF_FOLDERS="${conf_places}" SLURM_PROGRAMS_FOLDER="${slurm_prefix}/bin"
  FOLDER_WITHOUT_SLURM_CONF="${folder_without_slurm_conf}"
  DATA_FOLDER="${CMAKE_INSTALL_DATADIR}/${PROJECT_NAME}")

# `spolicy compare` gives a filter the names of this Slurm's errors, and runs it under a Lua file.
set(errno_header ${SLURM_INCLUDE_DIR}/slurm/slurm_errno.h)
set(harness_file ${CMAKE_CURRENT_SOURCE_DIR}/filter/harness.lua)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${errno_header} ${harness_file})
file(READ ${errno_header} errno_text)
string(REGEX MATCHALL "\n\t[A-Z][A-Z0-9_]+" errors "${errno_text}")
list(TRANSFORM errors REPLACE "\n\t(.+)" "CONSTANT(\\1),")
list(JOIN errors "\n" errors)
file(READ ${harness_file} harness)
file(CONFIGURE OUTPUT generated/slurm_errors.inc CONTENT "@errors@\n" @ONLY)
file(CONFIGURE OUTPUT generated/harness.inc CONTENT "R\"lua(@harness@)lua\"\n" @ONLY)
target_include_directories(cli SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_executable(spolicy main.cpp)
target_link_libraries(spolicy PRIVATE cli)
install(TARGETS spolicy)
set(schema ${PROJECT_BINARY_DIR}/site-policy.schema.json)
add_custom_command(TARGET spolicy POST_BUILD COMMAND spolicy schema > ${schema} BYPRODUCTS ${schema})
install(FILES ${schema} DESTINATION ${CMAKE_INSTALL_DATADIR}/${PROJECT_NAME})
install(FILES completion.bash RENAME spolicy
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
