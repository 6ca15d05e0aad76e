file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(policy STATIC ${sources})
target_link_libraries(policy PUBLIC parser PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(policy SYSTEM PRIVATE ${TOML_INCLUDE_DIR} ${LUA_INCLUDE_DIR})
