add_subdirectory(policy)

add_subdirectory(host)
add_subdirectory(controller)
add_subdirectory(cli)

add_subdirectory(plugin)
