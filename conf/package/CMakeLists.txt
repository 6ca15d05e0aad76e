# `cpack` in the build folder makes a .deb and an .rpm; `cpack -G DEB` makes one of them.
set(CPACK_PACKAGE_CONTACT ${PROJECT_NAME} CACHE STRING "The maintainer that the packages name")

include(../conf_dir.cmake)
set(drop_in ${conf_dir}/plugstack.conf.d/zz-site-policy.conf)
set(scripts ${CMAKE_CURRENT_BINARY_DIR})

# Builds with the same paths have one name, and the Slurm release in their version. So the build for
# the next release is an upgrade, which keeps the policy on. Under a prefix that names the release,
# builds sit side by side.
set(name ${PROJECT_NAME})
string(REPLACE "." "[-._]?" release_pattern ${SLURM_RELEASE})
if(CMAKE_INSTALL_PREFIX MATCHES ${release_pattern})
  set(name ${PROJECT_NAME}-slurm${SLURM_RELEASE})
endif()
if(NOT CPACK_PACKAGE_NAME)
  set(CPACK_PACKAGE_NAME ${name})
endif()
set(CPACK_DEBIAN_PACKAGE_VERSION ${PROJECT_VERSION}+slurm${SLURM_RELEASE})
set(CPACK_RPM_PACKAGE_RELEASE 1.slurm${SLURM_RELEASE})

set(CPACK_GENERATOR DEB RPM)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_PACKAGE_DESCRIPTION "\
A SPANK plugin for Slurm ${SLURM_RELEASE} that checks and rewrites jobs in sbatch,
salloc and srun, and the spolicy command to test a policy. It changes no job
until spolicy enable turns it on.")
set(CPACK_SET_DESTDIR ON)
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
  GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

configure_file(postinst.in postinst @ONLY)
configure_file(prerm.in prerm @ONLY)
file(WRITE ${scripts}/conffiles "${drop_in}\n")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "liblua${LUA_RELEASE}-0")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${scripts}/conffiles ${scripts}/postinst ${scripts}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE GPL-2.0-or-later)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_REQUIRES "lua-libs >= ${LUA_RELEASE}")
set(CPACK_RPM_POST_INSTALL_SCRIPT_FILE ${scripts}/postinst)
set(CPACK_RPM_PRE_UNINSTALL_SCRIPT_FILE ${scripts}/prerm)
set(CPACK_RPM_USER_FILELIST "%config(noreplace) ${drop_in}")
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION ${conf_dir} ${conf_dir}/plugstack.conf.d
  ${CMAKE_INSTALL_PREFIX}/lib/systemd ${CMAKE_INSTALL_PREFIX}/lib/systemd/system
  ${CMAKE_INSTALL_FULL_MANDIR} ${CMAKE_INSTALL_FULL_MANDIR}/man1 ${CMAKE_INSTALL_FULL_MANDIR}/man5
  ${CMAKE_INSTALL_FULL_MANDIR}/man7 ${CMAKE_INSTALL_FULL_MANDIR}/man8
  ${CMAKE_INSTALL_FULL_DATADIR}/bash-completion
  ${CMAKE_INSTALL_FULL_DATADIR}/bash-completion/completions)

if(slurm_prefix STREQUAL /usr)
  math(EXPR next_month "${SLURM_MONTH} + 1")
  string(REGEX REPLACE "\\.([0-9])$" ".0\\1" after "${SLURM_YEAR}.${next_month}")
  # slurm-client is Debian's package, and slurm-smd-client is SchedMD's.
  foreach(bound ">= ${SLURM_RELEASE}" "<< ${after}")
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS
      ", slurm-client (${bound}) | slurm-smd-client (${bound})")
  endforeach()
  # slurm is SchedMD's package and EPEL's, and slurm-ohpc is OpenHPC's.
  set(in_release "(NAME >= ${SLURM_RELEASE} with NAME < ${after})")
  string(REPLACE NAME slurm plain ${in_release})
  string(REPLACE NAME slurm-ohpc ohpc ${in_release})
  string(APPEND CPACK_RPM_PACKAGE_REQUIRES ", (${plain} or ${ohpc})")
else()
  # No known package holds a Slurm under its own prefix, so its files are asked instead.
  string(SUBSTRING ${slurm_version} 0 6 release_number)
  configure_file(preinst.in preinst @ONLY)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${scripts}/preinst)
  set(CPACK_RPM_PRE_INSTALL_SCRIPT_FILE ${scripts}/preinst)
endif()

include(CPack)
