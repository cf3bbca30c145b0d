#!/usr/bin/env bash
# Sets everything up, then trains LeNet on Fashion-MNIST. Arguments go to examples/lenet.py.
set -euo pipefail
root=$(dirname "$0")/..

"$root/tools/setup.sh"
exec "$root/.venv/bin/python" "$root/examples/lenet.py" "$@"
