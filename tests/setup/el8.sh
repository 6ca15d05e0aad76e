# shellcheck shell=bash
# What `tests/run --el8` has in place of a RHEL 8 machine. common.sh sets $cache and $build.
# shellcheck disable=SC2154

el8_glibc=2.28

# GCC is that of gcc-toolset-11, Lua is RHEL 8's, and CMake is RHEL 9's first. RHEL 8 has Boost 1.66,
# but conda-forge built all before 1.68 for the std::string of C++98. fmt and the JSON library are
# Ubuntu 22.04's, since those of EPEL 8 are too old. As on RHEL, there is no static Boost or lowdown.
configure_el8() {
  local bin prefix slurm=$cache/el8-slurm
  bin=$(conda_tools el8 gxx_linux-64=11 sysroot_linux-64=$el8_glibc cmake=3.20 boost-cpp=1.68 \
    lua=5.3 pcre2 fmt=8.1 nlohmann_json=3.10 tomlplusplus gtest rapidcheck)
  prefix=${bin%/bin}
  # Debian's own headers must not come in beside Slurm's.
  rm -rf "$slurm" && mkdir -p "$slurm/include"
  cp -rp "${SITE_POLICY_SLURM:-/usr}/include/slurm" "$slurm/include"
  local compiler=$bin/x86_64-conda-linux-gnu
  # conda-forge has Lua 5.3 only as an archive. RHEL has a shared library of this name.
  local lua=$prefix/lib/liblua-5.3.so
  [[ -e $lua ]] || "$compiler-gcc" -shared -o "$lua" -Wl,-soname,liblua-5.3.so \
    -Wl,--whole-archive "$prefix/lib/liblua.a" -Wl,--no-whole-archive -lm -ldl
  PATH=$bin:$PATH configure build-el8 -DCMAKE_BUILD_TYPE=Release -DSITE_POLICY_WERROR=ON \
    -DCMAKE_C_COMPILER="$compiler-gcc" -DCMAKE_CXX_COMPILER="$compiler-g++" \
    -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF \
    -DCMAKE_BUILD_RPATH="$prefix/lib" -DSLURM_ROOT="$slurm" \
    -DLUA_LIBRARY="$lua" -DLUA_MATH_LIBRARY:STRING=-lm -DBOOST_OPTIONS_ARCHIVE=OFF -DLOWDOWN=OFF
}

check_el8_glibc() {
  local name newest
  for name in site_policy.so site_policy_controller.so spolicy; do
    newest=$(objdump -p "$build/$name" | sed -n 's/.* GLIBC_//p' | sort -V | tail -n 1)
    echo "$name needs glibc $newest"
    sort -VC <<<"${newest:-unknown}"$'\n'$el8_glibc || die "RHEL 8 has only glibc $el8_glibc"
  done
}
