find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

# One program for each folder here, linked to the library of the same name.
foreach(library parser policy host cli controller)
  file(GLOB sources CONFIGURE_DEPENDS ${library}/*.cpp)
  if(sources)
    add_executable(${library}_tests ${sources})
    target_link_libraries(${library}_tests PRIVATE ${library} GTest::gmock_main rapidcheck)
    # Test code gains nothing from the optimiser and takes three times as long to compile with it.
    target_compile_options(${library}_tests PRIVATE -O0)
    add_test(NAME ${library} COMMAND ${library}_tests)
    set_tests_properties(${library} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
  endif()
endforeach()
target_compile_definitions(cli_tests PRIVATE MANUAL_DIR="${PROJECT_SOURCE_DIR}/man")
