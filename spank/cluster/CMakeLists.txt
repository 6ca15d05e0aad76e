file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(cluster STATIC ${sources})
target_link_libraries(cluster PUBLIC parser)
