find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

# One program for each folder here, linked to the library of the same name.
foreach(library parser cluster policy job_desc host controller cli)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${library}/*.cpp)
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
target_include_directories(policy_tests SYSTEM PRIVATE ${LUA_INCLUDE_DIR})

# The controller's tests run the shim in Lua 5.4, as a Slurm other than Debian's may.
target_include_directories(controller_tests SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(controller_tests PRIVATE ${LUA_LIBRARIES})
target_compile_definitions(controller_tests PRIVATE SHIM="${PROJECT_SOURCE_DIR}/conf/job_submit.lua")
