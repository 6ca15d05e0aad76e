# Sets conf_dir to the folder that gets plugstack.conf.d. A build under a prefix of its own keeps to
# that prefix, so that the builds for several releases share no file.
if(SLURM_CONF_DIR)
  set(conf_dir ${SLURM_CONF_DIR})
elseif(CMAKE_INSTALL_PREFIX MATCHES "^/usr(/local)?/?$")
  set(conf_dir ${SLURM_OWN_CONF_DIR})
else()
  get_filename_component(conf_dir ${CMAKE_INSTALL_PREFIX}/etc ABSOLUTE)
endif()
