set(data_dir ${CMAKE_INSTALL_DATADIR}/${PROJECT_NAME})
install(FILES site-policy.toml DESTINATION ${data_dir})
install(DIRECTORY recipes DESTINATION ${data_dir})
install(FILES ../README.md ../LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

configure_file(install_with_paths.cmake.in install_with_paths.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install_with_paths.cmake)

add_subdirectory(package)
