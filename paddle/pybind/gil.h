#pragma once

#include <cxxabi.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

namespace refluid {

// Releases the GIL while it lives. Unlike pybind11's, it is safe in a daemon thread at exit.
class WithoutGil {
 public:
  WithoutGil() { Release(); }
  ~WithoutGil() { Acquire(); }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  // Within one, runs Python's signal handlers, and throws what they raise.
  static void CheckSignals() {
    Acquire();
    std::exception_ptr raised;
    if (PyErr_CheckSignals() != 0) raised = std::make_exception_ptr(pybind11::error_already_set());
    Release();
    if (raised) std::rethrow_exception(raised);
  }

 private:
  static void Release() { state = PyEval_SaveThread(); }

  // An exiting Python ends a thread that asks for the GIL. Unwinding C++ frames then aborts the
  // process, so the thread waits for the exit instead, as Python 3.14 has it do.
  static void Acquire() {
    try {
      PyEval_RestoreThread(state);
    } catch (const abi::__forced_unwind&) {
      while (true) pause();
    }
  }

  static inline thread_local PyThreadState* state = nullptr;
};

}  // namespace refluid
