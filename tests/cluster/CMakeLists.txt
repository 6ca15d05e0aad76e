# Each file in libraries/ is a SPANK plugin of the same name, for the cluster tests to load.
file(GLOB sources CONFIGURE_DEPENDS libraries/*.c libraries/*.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_library(${name} MODULE ${source})
  set_target_properties(${name} PROPERTIES PREFIX ""
    C_VISIBILITY_PRESET default CXX_VISIBILITY_PRESET default)
  target_include_directories(${name} SYSTEM PRIVATE ${SLURM_INCLUDE_DIR})
  target_link_libraries(${name} PRIVATE common ${CMAKE_DL_LIBS})
endforeach()
# This one is a name service, which glibc opens by that name once it is preloaded.
target_link_options(directory PRIVATE LINKER:-soname,libnss_directory.so.2)

add_executable(submit_counts programs/submit_counts.c)
target_include_directories(submit_counts SYSTEM PRIVATE ${SLURM_INCLUDE_DIR})
target_link_libraries(submit_counts PRIVATE common $<IF:$<BOOL:${SLURM_LIBRARY}>,${SLURM_LIBRARY},slurm>)

add_executable(print_readings differential/print_readings.cpp)
target_link_libraries(print_readings PRIVATE parser)
target_compile_options(print_readings PRIVATE -O0)

add_executable(print_reasons programs/print_reasons.cpp ${PROJECT_SOURCE_DIR}/spank/cli/why/reasons.cpp)
target_link_libraries(print_reasons PRIVATE parser)
target_compile_options(print_reasons PRIVATE -O0)
