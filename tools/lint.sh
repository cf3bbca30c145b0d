#!/usr/bin/env bash
# Runs every linter over every file, and fails at the end if any of them found something.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh clang-format clang-tidy

sources() { find paddle tests -name "$1" -print0; }
# Without the CUDA toolkit, some sources are not built.
built() { grep -oP "\"file\": \"$PWD/\K(paddle|tests)/.*\.cc" build/compile_commands.json | sort -u; }
failed=()
check() {
  echo "== $1"
  "${@:2}" || failed+=("$1")
}

check "ruff check" .venv/bin/ruff check
check "ruff format" .venv/bin/ruff format --check
check mypy .venv/bin/mypy
check clang-format xargs -0 clang-format --dry-run --Werror < <(sources '*.h' && sources '*.c[cu]')
check clang-tidy xargs -n 1 -P "$(nproc)" clang-tidy -p build --quiet \
  --extra-arg=-fno-caret-diagnostics < <(built)

if ((${#failed[@]})); then
  printf 'Failed: %s\n' "${failed[@]}" >&2
  exit 1
fi
