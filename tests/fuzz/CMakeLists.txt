# tests/fuzz/run builds this with Clang, and instruments the libraries too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzz ${sources})
target_link_libraries(fuzz PRIVATE host)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
