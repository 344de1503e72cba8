# shellcheck shell=bash
# Sourced by the scripts beside it. Each need_* function installs something only if it is missing.
# Messages go to standard error, which leaves standard output to the result.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }

# apt_install WHAT PACKAGE...: installs on Debian or Ubuntu, and elsewhere says what is wanted.
apt_install() {
  local what=$1 apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  shift
  have apt-get || fail "Install $what (on Debian: $*), then run this again."
  if ((EUID != 0)); then
    have sudo || fail "$what is missing. As root, run: apt-get install $*"
    apt=(sudo "${apt[@]}")
  fi
  say "Installing $what"
  [[ ${apt_is_updated:-} ]] || "${apt[@]}" update >&2 || say "Some package lists could not be updated"
  apt_is_updated=yes
  "${apt[@]}" install -y --no-install-recommends "$@" >&2 || fail "Could not install $what. Install it, then run this again."
}

# need PROGRAM PACKAGE...
need() { have "$1" || apt_install "$@"; }

# Runs rustup to add something to the toolchain.
rustup_add() {
  have rustup || fail "This Rust lacks the $1 $2. Install it, or install Rust from https://rustup.rs."
  say "Installing the Rust $1 $2"
  rustup "$1" add "$2" >&2
}

need_rust() {
  local wanted found
  wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  need cc build-essential
  have cargo || have rustup || fail "Install Rust $wanted or later from https://rustup.rs, then run this again."
  found=$(rustc --version 2>/dev/null | cut -d' ' -f2) || found=0
  if ! printf '%s\n' "$wanted" "$found" | sort -CV; then
    have rustup || fail "Rust $found is too old. Install $wanted or later from https://rustup.rs."
    say "Using Rust $wanted, since the default toolchain is older"
    export RUSTUP_TOOLCHAIN=$wanted
    rustup toolchain install --profile minimal --no-self-update "$wanted" >&2
  fi
  [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]] || rustup_add target wasm32-unknown-unknown
}

need_rust_linters() {
  cargo fmt --version &>/dev/null || rustup_add component rustfmt
  cargo clippy --version &>/dev/null || rustup_add component clippy
}

need_chrome() {
  local name
  [[ ${CHROME:-} ]] && return
  for name in chromium chromium-browser google-chrome google-chrome-stable /Applications/{Google\ Chrome,Chromium}.app/Contents/MacOS/*; do
    have "$name" && return
  done
  apt_install "Chromium or Chrome" chromium fonts-liberation
  # Optional, and not in every distribution.
  (apt_install "Chromium's headless shell" chromium-headless-shell) || true
}

need_node_modules() {
  local wanted
  wanted=$(sed -n 's/.*"node": ">=\([0-9]*\)".*/\1/p' package.json)
  PATH="$PWD/target/tools/node/node_modules/.bin:$PATH"
  need node nodejs
  need npm npm
  if (($(node -p 'parseInt(process.versions.node)') < wanted)); then
    say "Installing Node.js $wanted into target/tools, since this machine's is older"
    npm install --prefix target/tools/node --no-audit --no-fund "node@$wanted" >&2
    hash -r
  fi
  if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
    say "Installing the JavaScript linters and the widgets that tests load"
    npm ci --ignore-scripts --no-audit --no-fund >&2
  fi
}

# Both go into target/tools. wasm-bindgen has to be of the very version that the crates use.
need_wasm_pack() {
  local tools=$PWD/target/tools version install
  version=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' agent-wasm/Cargo.toml)
  # Unoptimised, they build in a third of the time and are fast enough.
  install=(cargo install --quiet --locked --debug --config profile.dev.debug=false --root "$tools")
  PATH="$tools/bin:$PATH"
  if ! have wasm-pack; then
    say "Installing wasm-pack"
    if have micromamba; then
      micromamba create --quiet --yes --prefix "$tools/conda" --channel conda-forge wasm-pack >&2
      mkdir -p "$tools/bin" && ln -sf ../conda/bin/wasm-pack "$tools/bin"
    else
      "${install[@]}" wasm-pack
    fi
  fi
  if [[ $(wasm-bindgen --version 2>/dev/null) != "wasm-bindgen $version"* ]]; then
    say "Installing wasm-bindgen $version (a few minutes)"
    "${install[@]}" "wasm-bindgen-cli@$version"
  fi
}

need_python_tools() {
  local wanted=host/python/requirements-dev.txt
  cmp -s "$wanted" .venv/installed && return
  python3 -c 'import ensurepip' 2>/dev/null || apt_install "Python with venv" python3-venv
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || fail "Install Python 3.11 or later as python3."
  say "Installing maturin, the Python linters, Scrapy and Yosoi into .venv"
  python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check --requirement "$wanted" >&2
  cp "$wanted" .venv/installed
}

# install_wheel PROFILE [PIP_FLAG...]: builds the wheel into target/wheels/PROFILE, and installs it in .venv.
install_wheel() {
  local out=${CARGO_TARGET_DIR:-target}/wheels/$1
  rm -rf "$out"
  .venv/bin/maturin build --quiet --manifest-path host/python/Cargo.toml --profile "$1" --out "$out" >&2 &&
    .venv/bin/pip install --quiet --disable-pip-version-check --force-reinstall --no-deps "${@:2}" "$out"/*.whl >&2
}
