#!/usr/bin/env bash
# Usage: test.sh [--full]
# Sets everything up, then runs the C++ and Python tests, also on the simulated device and on any
# GPU. --full adds the sanitizers, the fuzzers, the quickstart's accuracy and the install tests,
# which download several gigabytes.
set -euo pipefail
cd "$(dirname "$0")/.."
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

test_cpp() {
  cmake --build "$1"
  ctest --test-dir "$1" --output-on-failure --no-tests=error
}

# Every worker must collect the tests in one order, so they share a hash seed.
test_python() {
  PYTHONHASHSEED=$RANDOM .venv/bin/python -m pytest --quiet --numprocesses="$(nproc)" \
    --dist=worksteal --capture=sys "$@"
}

test_with_address_sanitizer() {
  cmake -S . -B build-asan -G Ninja -DREFLUID_TESTS=ON -DREFLUID_SANITIZE=address,undefined \
    -DREFLUID_PYTHON=ON -DPython_EXECUTABLE="$PWD/.venv/bin/python"
  test_cpp build-asan

  # A copy of the package takes the sanitized libraries, and the checkout keeps its fast ones.
  rm -rf build-asan/python
  cp -r python build-asan/
  rm build-asan/python/paddle/fluid/*.so
  cp build-asan/lib/*.so build-asan/python/paddle/fluid/
  # Python is not built with the sanitizer, so its runtime is loaded first, with the libstdc++
  # whose exceptions it wraps. Python also leaks at exit by design. OpenVINO's TBB would load its
  # parts in a way that the sanitizer refuses.
  local python=(env PYTHONPATH="$PWD/build-asan/python" ASAN_OPTIONS=detect_leaks=0
    TBB_ENABLE_SANITIZERS=1
    LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)"
    .venv/bin/python)
  "${python[@]}" -m pytest --capture=sys tests/python/{ops,kernels,control_flow,passes}
  "${python[@]}" tests/python/ops/fuzz_operators.py --seconds 600
}

test_with_thread_sanitizer() {
  cmake -S . -B build-tsan -G Ninja -DREFLUID_TESTS=ON -DREFLUID_SANITIZE=thread -DREFLUID_NGRAPH=OFF
  test_cpp build-tsan
}

case "$*" in
  "") tools/setup.sh ;;
  --full) tools/setup.sh debootstrap qemu-user iproute2 munge openmpi-bin slurm-client slurmctld slurmd ;;
  *) echo "usage: tools/test.sh [--full]" >&2 && exit 2 ;;
esac

test_cpp build
test_python

# Tests of the CPU run again, with devices in its place. That does not reach the suites whose
# programs run in other processes, or on devices already.
on_devices=(tests/python
  --ignore=tests/python/{collectives,device,device_kernels,launch,parameter_servers,project})
if [[ -e python/paddle/fluid/librefluid_simulated.so ]]; then
  test_python --place simulated "${on_devices[@]}"
fi
if .venv/bin/python -c 'import paddle.fluid as f; exit(not f.is_compiled_with_cuda())'; then
  test_python --place cuda "${on_devices[@]}"
fi

if [[ $* == --full ]]; then
  .venv/bin/python -m pytest -m slow
  test_with_address_sanitizer
  test_with_thread_sanitizer
  tools/fuzz
  .venv/bin/python -m pytest tests/cluster tests/install
fi
