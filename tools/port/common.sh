# shellcheck shell=bash
# What the scripts of tools/ports share. Each starts in the repository's root, and keeps its files in $work.
# Line 2 of a script describes it.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD
work=${TWINGRID_PORTS:-$root/build-ports}/${0##*/}
jobs=$(getconf _NPROCESSORS_ONLN)
mkdir -p "$work"
if command -v ccache >/dev/null; then
  export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
fi

# quietly COMMAND...: shows its output only if it fails.
quietly() {
  "$@" >"$work/last.log" 2>&1 || { grep -v "^\[ *[0-9]*%\]" "$work/last.log" | tail -n 100 >&2 && return 1; }
}

# configure [OPTION...], and then build TARGET..., make twingrid in $work/build.
configure() { quietly cmake -S "$root" -B "$work/build" -DTWINGRID_WERROR=ON "$@"; }
build() { quietly cmake --build "$work/build" --parallel "$jobs" --target "$@" -- -k; }

# debian_apt TYPE ARCHITECTURE ARGUMENT...: apt-get on Debian's `deb` or `deb-src` lists, from the mirrors that
# this system uses. Its state is in $work/apt, so the system's is untouched.
debian_apt() {
  local type=$1 architecture=$2 state=$work/apt
  shift 2
  local options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o "Dir::State::Lists=$state/lists" -o "Dir::State::Status=$state/status" -o "Dir::Cache=$state"
    -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
    -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1)
  if [ ! -e "$state/ready" ]; then
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    : >"$state/status"
    apt-get indextargets --format "$type \$(REPO_URI) \$(RELEASE) main" "Origin: Debian" "Component: main" \
      | LC_ALL=C sort -ru >"$state/sources.list"
    if [ ! -s "$state/sources.list" ]; then
      echo "$0: apt knows no Debian mirror; run apt-get update" >&2
      return 1
    fi
    apt-get "${options[@]}" --error-on=any update
    touch "$state/ready"
  fi
  apt-get "${options[@]}" "$@"
}

# check PYTEST_ARGUMENT...: runs Python tests against the program in the folder $TWINGRID_BUILD.
check() { /usr/bin/python3 -B -m pytest -q -rs --tb=short -p no:cacheprovider "$@"; }

# check_hashes BACK_END...: every committed hash.
check_hashes() {
  local wanted="committed_hash and ($*)"
  TWINGRID_LONG=1 check tests/app/test_hashes.py -k "$(sed -E 's/(cpu|fragment|compute) /\1 or /g' <<<"$wanted")"
}

# build_natively TARGET...: makes them in $TWINGRID_BUILD, by default the everyday build folder.
build_natively() {
  export TWINGRID_BUILD=${TWINGRID_BUILD:-$root/build}
  [ -f "$TWINGRID_BUILD/cmake_install.cmake" ] || quietly cmake -S "$root" -B "$TWINGRID_BUILD"
  quietly cmake --build "$TWINGRID_BUILD" --parallel "$jobs" --target "$@"
}

# check_browser NAME: builds the page, and tests it in that browser, on an X server of its own.
check_browser() {
  build_natively twingrid
  quietly tools/web --build
  OTHER_BROWSER=$1 xvfb-run -a -s "-screen 0 1280x1024x24 -nolisten tcp" \
    web/node_modules/.bin/tsx --test-reporter=spec web/tests/other/site.test.js
}

# check_c TEST...: runs C tests that have been built, through the toolchain's emulator if it has one.
check_c() {
  ctest --test-dir "$work/build" --parallel "$jobs" --output-on-failure --no-tests=error -R "^($(IFS='|' && echo "$*"))$"
  grep -iE '^skipped: ' "$work/build/Testing/Temporary/LastTest.log" | sort -u || true
}

# launcher LINE: makes $TWINGRID_BUILD/twingrid a script of that line, for a program that needs an emulator.
launcher() {
  mkdir -p "$TWINGRID_BUILD"
  printf '#!/bin/sh\n%s\n' "$1" >"$TWINGRID_BUILD/twingrid"
  chmod +x "$TWINGRID_BUILD/twingrid"
}
