# shellcheck shell=bash
# What the scripts share. Sourcing it sets $root and $build.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # The scripts use it.
build=${TOSPIRV_BUILD_DIR:-$root/build}

say() { printf '\n== %s\n' "$*"; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# install_packages PACKAGE...
# Installs those that are missing. Without apt, that is left to the user.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=() sudo=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  say "Installing ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  # An unrelated source that is out of reach must not stop the install.
  "${sudo[@]}" apt-get update -q || true
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qy --no-install-recommends "${missing[@]}" ||
    die "apt failed. LLVM 22 is in Debian 12's bookworm-security: is that among its sources?"
}

# make_venv FOLDER REQUIREMENTS
# Makes a virtual environment, unless FOLDER has one with these requirements.
make_venv() {
  cmp -s "$2" "$1/requirements.txt" && return
  install_packages python3-venv
  say "Installing Python packages in $1"
  /usr/bin/python3 -m venv "$1"
  "$1/bin/pip" install --quiet --requirement "$2"
  cp "$2" "$1/requirements.txt"
}
