# shellcheck shell=bash
# Shared by the scripts in tests/ and .ci/.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${SITE_POLICY_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/spank-site-policy}
export PATH=$PATH:/usr/sbin:/sbin PYTHONDONTWRITEBYTECODE=1

die() {
  echo "${0##*/}: $*" >&2
  exit 2
}

# Prints the comment at the top of the calling script.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0"
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo -- "$@"; fi
}

# listed NAME...: the packages in tests/setup/NAME.packages, less those marked "not in SUITE", and
# less Debian's Slurm if the tests are to use another.
listed() {
  local name suite
  suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  for name; do
    sed -e "/# not in $suite\$/d" -e 's/ *#.*//' -e '/^$/d' \
      -e "${SITE_POLICY_SLURM:+/slurm\|sackd/d}" "$checkout/tests/setup/$name.packages"
  done
}

# install_packages PACKAGE...: installs those that are missing.
install_packages() {
  command -v dpkg-query >/dev/null || die "this needs Debian, to install: $*"
  local installed package missing=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n')
  for package; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  # Debian starts a daemon as it installs it, and Slurm's would join the site's cluster.
  if [[ -e /etc/slurm/slurm.conf && ${missing[*]} =~ slurm|sackd ]]; then
    die "this machine belongs to a cluster, so its Slurm is left alone; try tests/run --suite trixie"
  fi
  echo "Installing ${missing[*]}"
  local apt=(flock /var/lib/apt env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o DPkg::Lock::Timeout=600)
  as_root "${apt[@]}" update || echo "Going on with the package lists that apt already has" >&2
  as_root "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null
}

install_listed() {
  local packages
  mapfile -t packages < <(listed "$@")
  install_packages "${packages[@]}"
}

# conda_tools NAME PACKAGE...: prints the bin folder of an environment from conda-forge.
conda_tools() {
  local prefix=$cache/conda/$1
  shift
  if [[ $(cat "$prefix/wanted" 2>/dev/null) != "$*" ]]; then
    command -v micromamba >/dev/null || die "this needs micromamba, to install from conda-forge: $*"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2 ||
      die "micromamba could not install: $*"
    echo "$*" >"$prefix/wanted"
  fi
  echo "$prefix/bin"
}

# configure FOLDER [CMAKE_OPTION...]: runs CMake and sets $build. Each Slurm has its own folder.
configure() {
  local slurm=${SITE_POLICY_SLURM:-}
  build=$checkout/$1${SITE_POLICY_SUITE:+-$SITE_POLICY_SUITE}${slurm//[^[:alnum:].]/-}
  shift
  cmake -S "$checkout" -B "$build" -G Ninja --log-level=WARNING -DSLURM_ROOT="$slurm" "$@" >/dev/null
}

# use_slurm PREFIX: builds for, and tests with, the Slurm that is installed there.
use_slurm() {
  SITE_POLICY_SLURM=$(realpath "$1")
  [[ -x $SITE_POLICY_SLURM/bin/sbatch && -e $SITE_POLICY_SLURM/include/slurm/spank.h ]] ||
    die "no Slurm is installed under $1: it needs bin/sbatch and include/slurm"
  export SITE_POLICY_SLURM PATH=$SITE_POLICY_SLURM/bin:$SITE_POLICY_SLURM/sbin:$PATH
}

# shellcheck disable=SC2034
sanitize="-g1 -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all"

# The optimised build, as a site installs it.
configure_release() {
  configure build-tests -DCMAKE_BUILD_TYPE=Release -DSITE_POLICY_WERROR=ON
}

# The build that is quickest to redo after an edit.
configure_quick() {
  install_packages ccache
  export CCACHE_BASEDIR=$checkout CCACHE_NOHASHDIR=1
  configure build-dev -DCMAKE_BUILD_TYPE=None -DSITE_POLICY_STATIC=OFF -DSITE_POLICY_WERROR=ON \
    -DCMAKE_UNITY_BUILD_BATCH_SIZE=16 \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_FLAGS="-D_GLIBCXX_ASSERTIONS -fmax-errors=8"
}

# compile [TARGET...]
compile() {
  ninja -C "$build" -j "$(nproc)" "$@"
}

# harness_python ARGUMENT...: runs Debian's Python as root, set up to test $build.
harness_python() {
  as_root env PATH="$PATH" PYTHONDONTWRITEBYTECODE=1 SITE_POLICY_BUILD="$build" \
    SITE_POLICY_SLURM="${SITE_POLICY_SLURM:-}" \
    PYTHONPATH="$checkout/tests/cluster:$checkout/tests" /usr/bin/python3 "$@"
}
