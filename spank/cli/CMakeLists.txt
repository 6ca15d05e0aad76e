file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(cli STATIC ${sources})
target_link_libraries(cli PUBLIC job_desc host)

# libslurm is opened only to ask a controller, by the name that its run-time package has.
find_library(slurm_library slurm HINTS ${slurm_prefix}/lib64 ${slurm_prefix}/lib NO_CACHE)
if(slurm_library)
  file(REAL_PATH ${slurm_library} slurm_library)
  string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" slurm_library ${slurm_library})
else()
  set(slurm_library libslurm.so)
endif()

include(${PROJECT_SOURCE_DIR}/conf/conf_dir.cmake)
target_compile_definitions(cli PRIVATE SLURM_LIBRARY_PATH="${slurm_library}"
  SLURM_CONF_PLACES="${conf_dir}/slurm.conf:/etc/slurm/slurm.conf:/run/slurm/conf/slurm.conf")

add_executable(spolicy main.cpp)
target_link_libraries(spolicy PRIVATE cli)
install(TARGETS spolicy)
install(FILES completion.bash RENAME spolicy
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
