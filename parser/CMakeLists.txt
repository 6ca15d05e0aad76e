file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(parser STATIC ${sources})
target_link_libraries(parser PUBLIC common PRIVATE ${boost_options})
target_include_directories(parser SYSTEM PRIVATE ${BOOST_INCLUDE_DIR})
