# shellcheck shell=bash
# What the scripts share. Sourcing it sets $root, $build, and the folders in that.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${TOSPIRV_BUILD_DIR:-$root/build}
recent_vulkan=$build/recent-vulkan
pocl=$build/pocl
# shellcheck disable=SC2034 # for the scripts that source this
spirv_tools=$build/spirv-tools

# conda-forge's newest. The tests put the libraries of $recent_vulkan on the search path, where the
# compiler finds them before those that it was linked with. So both must have this version.
conda_spirv_tools=spirv-tools=2026.4

say() { printf '\n== %s\n' "$*"; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# cached VARIABLE
# Prints its value in the build's CMake cache.
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

failed_steps=()

# step NAME COMMAND...
# Runs and times a command. A failure is kept for finish_steps, so that later steps still run.
step() {
  local start=$SECONDS
  "${@:2}" || failed_steps+=("$1")
  say "$1 took $((SECONDS - start)) s"
}

finish_steps() {
  ((${#failed_steps[@]} == 0)) || die "these steps failed:$(printf " '%s'" "${failed_steps[@]}")"
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || die "as root, run: $*"
    sudo "$@"
  fi
}

# An unrelated source that is out of reach must not stop what follows.
update_package_lists() { as_root apt-get update -q || true; }

# install_packages PACKAGE...
# Installs those that are missing. Without apt, that is left to the user.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  say "Installing ${missing[*]}"
  ((EUID == 0)) || command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qy --no-install-recommends "${missing[@]}" ||
    die "apt failed. LLVM 22 is in Debian 12's bookworm-security: is that among its sources?"
}

# Prints the address from which this machine gets Debian 12, or fails.
find_mirror() {
  # shellcheck disable=SC2016 # apt expands the field
  apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Label: Debian' |
    sed -n 1p | grep .
}

# unpack_debian SUITE PACKAGE...
# Unpacks packages of another suite of Debian in ./root, and leaves the system's sources as they
# are. The current folder must be a scratch folder.
unpack_debian() {
  command -v apt-get >/dev/null || return
  local mirror package
  mirror=$(find_mirror || { update_package_lists >&2 && find_mirror; }) || return
  mkdir -p lists/partial
  echo "deb $mirror $1 main" >sources.list
  local apt=(apt-get -q -o "Dir::Etc::SourceList=$PWD/sources.list"
    -o Dir::Etc::SourceParts=/dev/null -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD"
    -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none)
  "${apt[@]}" update && "${apt[@]}" download -t "$1" "${@:2}" || return
  for package in *.deb; do
    dpkg-deb --extract "$package" root || return
  done
}

# make_venv FOLDER REQUIREMENTS
# Makes or adds to a virtual environment, unless FOLDER has one with these requirements.
make_venv() {
  cmp -s "$2" "$1/${2##*/}" && return
  install_packages python3-venv
  say "Installing Python packages in $1"
  /usr/bin/python3 -m venv "$1"
  "$1/bin/pip" install --quiet --requirement "$2"
  cp "$2" "$1"
}

# Installs conda-forge's lavapipe, validation layer and SPIRV-Tools in $recent_vulkan.
install_recent_vulkan() {
  micromamba create --yes --quiet --prefix "$recent_vulkan" --override-channels \
    --channel conda-forge mesa-lavapipe=26.2.3 "$conda_spirv_tools" vulkan-validation-layers=1.4.341
}

# Installs conda-forge's PoCL, which unlike Debian's takes SPIR-V, and a Python with pyopencl.
install_pocl() {
  [[ -x $pocl/bin/python ]] ||
    micromamba create --yes --quiet --prefix "$pocl" --override-channels \
      --channel conda-forge pocl-cpu=7.1 pyopencl
}

# on_recent_lavapipe COMMAND...
on_recent_lavapipe() { TOSPIRV_VULKAN_PREFIX=$recent_vulkan "$@"; }

# on_swiftshader COMMAND...
# SwiftShader's compiler has taken 14 GB for one large kernel, so each process gets 4 GiB.
on_swiftshader() (
  VK_DRIVER_FILES=$("$root/scripts/fetch-swiftshader") || exit
  export VK_DRIVER_FILES
  # AddressSanitizer reserves far more than it uses, and cannot start under any limit.
  [[ -v ASAN_OPTIONS ]] || ulimit -d $((4 * 1024 * 1024))
  "$@"
)
