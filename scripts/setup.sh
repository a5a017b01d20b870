# shellcheck shell=bash
# Installs what is missing, on Debian or macOS. The other scripts source this.

readonly RUST_MINOR=95
PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH:/usr/sbin"

have() { command -v "$1" >/dev/null; }

say() { printf '\n%s\n' "$*" >&2; }

fail() {
  say "$*"
  exit 1
}

on_macos() { [[ $(uname) == Darwin ]]; }

# need PROGRAM:PACKAGE...
# Installs the package of each program that is not there.
need() {
  local pair missing=()
  for pair in "$@"; do
    have "${pair%%:*}" || missing+=("${pair#*:}")
  done
  ((${#missing[@]})) || return 0

  say "Installing ${missing[*]}"
  if on_macos; then
    have brew || fail "That needs Homebrew: see https://brew.sh"
    brew install "${missing[@]}"
  elif have apt-get; then
    local as_root=(env)
    ((EUID == 0)) || as_root=(sudo env)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  else
    fail "Please install them with this system's package manager, and try again."
  fi
}

# A C compiler, for SQLite and the voice detector, and a recent enough Rust.
need_toolchain() {
  on_macos || need cc:build-essential curl:curl update-ca-certificates:ca-certificates
  local minor
  minor=$(rustc --version 2>/dev/null | cut -d. -f2) || true
  ((${minor:-0} >= RUST_MINOR)) && return

  say "Installing Rust"
  if have rustup; then
    # Beside the user's own toolchain, which stays their default.
    export RUSTUP_TOOLCHAIN=1.$RUST_MINOR
    rustup toolchain install "$RUSTUP_TOOLCHAIN"
  else
    curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y
  fi
}
