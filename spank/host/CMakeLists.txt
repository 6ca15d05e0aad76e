file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(host STATIC ${sources})
# Before glibc 2.34, threads and dlopen have libraries of their own.
target_link_libraries(host PUBLIC job_desc Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(host SYSTEM PUBLIC ${SLURM_INCLUDE_DIR})
target_compile_definitions(host PUBLIC SITE_POLICY_VERSION="${PROJECT_VERSION}"
  SLURM_RELEASE_YEAR=${SLURM_YEAR} SLURM_RELEASE_MONTH=${SLURM_MONTH})
