#!/usr/bin/env bash
# Usage: system_packages.sh [PACKAGE...]
# Installs whichever of the build's system packages, and of those that are named, are missing.
set -euo pipefail

packages=(
  binutils ca-certificates ccache cmake g++ git ninja-build pkg-config python3-dev python3-venv
  libeigen3-dev libgflags-dev libgloo-dev libgmock-dev libgoogle-glog-dev libgtest-dev libhwy-dev
  libgrpc++-dev libprotobuf-dev libutf8proc-dev protobuf-compiler
  dataset-fashion-mnist graphviz openssl
  "$@"
)
missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed* ]] || missing+=("$package")
done
if ((${#missing[@]})); then
  echo "Installing system packages: ${missing[*]}"
  apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install --no-install-recommends "${missing[@]}"
fi
