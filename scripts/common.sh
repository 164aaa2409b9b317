# shellcheck shell=bash
# What the scripts share. Progress goes to standard error: standard output is the command's own.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build

die() {
  echo "error: $*" >&2
  exit 2
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    sudo "$@"
  fi
}

# install_packages LIST...: installs what is missing from scripts/packages/LIST.txt.
install_packages() {
  local list wanted=() missing
  for list; do
    mapfile -t -O "${#wanted[@]}" wanted <"$root/scripts/packages/$list.txt"
  done
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian. The build needs your system's names for: ${wanted[*]}" >&2
    return
  fi
  mapfile -t missing < <(comm -23 <(printf '%s\n' "${wanted[@]}" | sort -u) \
    <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u))
  ((${#missing[@]})) || return 0

  echo "Installing missing packages: ${missing[*]}" >&2
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One unreachable source fails the update, yet the packages may still be there to install.
  as_root "${apt[@]}" update >&2 || true
  as_root "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 ||
    die "could not install them. As root, run: apt-get install ${missing[*]}"
}

# configure [OPTION...]
configure() {
  local log
  log=$(cmake -S "$root" --preset default "$@" 2>&1) || die "CMake failed:"$'\n'"$log"
}

# build_targets [TARGET...]: one compiler a core, since more only take more memory.
build_targets() {
  ninja -C "$build" -j "$(nproc)" "$@" >&2 || die "the build failed"
}

# Two scripts started together take turns in the build folder.
lock_build() {
  [[ -d $build ]] || mkdir -p "$build"
  exec {build_lock}<"$build"
  flock "$build_lock"
}

unlock_build() {
  exec {build_lock}<&-
}

# build_benchmark TARGET
build_benchmark() {
  lock_build
  [[ -e $build/build.ninja ]] || configure -DLIFEGUARD_TESTS=OFF
  configure -DLIFEGUARD_BENCHMARKS=ON
  build_targets "$1"
  configure -DLIFEGUARD_BENCHMARKS=OFF
  unlock_build
}
