file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(parser STATIC ${sources})
target_link_libraries(parser PUBLIC common PRIVATE Boost::program_options)
