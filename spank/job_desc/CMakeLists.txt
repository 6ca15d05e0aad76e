file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(job_desc STATIC ${sources})
target_link_libraries(job_desc PUBLIC policy)
target_include_directories(job_desc SYSTEM PUBLIC ${SLURM_INCLUDE_DIR})
