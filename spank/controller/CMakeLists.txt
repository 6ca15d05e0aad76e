file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(controller STATIC ${sources})
target_link_libraries(controller PUBLIC host)
