#!/usr/bin/env bash
# Usage: setup.sh [PACKAGE...]
# Prepares a checkout on Debian 12, Ubuntu 24.04 or later: system packages (with any more that are
# named), .venv/ and build/. It does only what is still missing.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/system_packages.sh "$@"
tools/environment.sh .venv dev
site_packages=$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
echo "$PWD/python" >"$site_packages/refluid.pth"

# Once configured, the build keeps itself up to date.
if [[ ! build/configured -nt tools/setup.sh ]]; then
  cmake --fresh -S . -B build -G Ninja -DREFLUID_PYTHON=ON -DREFLUID_TESTS=ON \
    -DPython_EXECUTABLE="$PWD/.venv/bin/python"
  touch build/configured
fi
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
