# Sets conf_dir to the folder of slurm.conf: SLURM_CONF_DIR, or the usual one for the prefix.
if(SLURM_CONF_DIR)
  set(conf_dir ${SLURM_CONF_DIR})
elseif(CMAKE_INSTALL_PREFIX MATCHES "^/usr(/local)?/?$")
  set(conf_dir /etc/slurm)
else()
  get_filename_component(conf_dir ${CMAKE_INSTALL_PREFIX}/etc ABSOLUTE)
endif()
