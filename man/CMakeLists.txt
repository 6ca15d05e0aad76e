# Each NAME.SECTION.md here becomes the manual page NAME.SECTION. A page starts with its title, for
# the web, and its sections are second-level headings, the first of them NAME:
#
#   # spolicy(1)
#
#   ## NAME
#
#   spolicy - check a site policy
find_program(LOWDOWN lowdown)
if(NOT LOWDOWN)
  message(WARNING "lowdown is missing, so the manual is installed as Markdown only")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.[1-8].md)
install(FILES ${sources} DESTINATION ${CMAKE_INSTALL_DOCDIR}/man)
if(LOWDOWN)
  foreach(source ${sources})
    cmake_path(GET source STEM LAST_ONLY page)
    string(REGEX MATCH "[1-8]$" section ${page})
    add_custom_command(OUTPUT ${page} DEPENDS ${source} to_roff.cmake polish.awk VERBATIM
      COMMAND ${CMAKE_COMMAND} -DLOWDOWN=${LOWDOWN} -DSOURCE=${source} -DPAGE=${page}
        -DVERSION=${PROJECT_VERSION} -P ${CMAKE_CURRENT_SOURCE_DIR}/to_roff.cmake)
    list(APPEND pages ${page})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page}
      DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
  endforeach()
endif()
add_custom_target(manual ALL DEPENDS ${pages})
