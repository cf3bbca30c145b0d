#include <pybind11/stl.h>

#include <array>

#include "paddle/backends/cpu/backend.h"
#include "paddle/base/error.h"
#include "paddle/base/flags.h"
#include "paddle/base/printable.h"
#include "paddle/base/profiler.h"
#include "paddle/base/thread_pool.h"
#include "paddle/pybind/bindings.h"

namespace py = pybind11;

namespace refluid {
namespace {

// Each error is both Fluid's EnforceNotMet, which old scripts catch, and a built-in exception.
void BindErrors(py::module_& module) {
  const auto declare = [&](const char* name, const py::tuple& bases) {
    PyObject* type =
        PyErr_NewException(Text("paddle.fluid.core.", name).c_str(), bases.ptr(), nullptr);
    if (type == nullptr) throw py::error_already_set();
    module.add_object(name, type);
    return py::handle(type);
  };
  const py::handle base = declare("EnforceNotMet", py::make_tuple(py::handle(PyExc_Exception)));
  const auto derive = [&](const char* name, auto*... built_in) {
    return declare(name, py::make_tuple(base, py::handle(built_in)...));
  };
  const py::handle precondition = derive("PreconditionNotMetError", PyExc_RuntimeError);
  static const std::array kTypeOfKind = {
      derive("InvalidArgumentError", PyExc_ValueError),
      derive("InvalidTypeError", PyExc_TypeError, PyExc_ValueError),
      precondition,
      derive("UnimplementedError", PyExc_NotImplementedError),
      derive("FileError", PyExc_OSError),
      declare("UninitializedError", py::make_tuple(precondition)),
      derive("DeviceError", PyExc_RuntimeError),
  };
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      py::set_error(kTypeOfKind[static_cast<size_t>(error.kind())], error.what());
    }
  });
}

void BindProfiler(py::module_& module) {
  py::class_<Timing>(module, "Timing")
      .def_readonly("calls", &Timing::calls)
      .def_readonly("total_seconds", &Timing::total_seconds)
      .def_readonly("min_seconds", &Timing::min_seconds)
      .def_readonly("max_seconds", &Timing::max_seconds)
      .def_readonly("max_bytes", &Timing::max_bytes);
  py::class_<Span>(module, "Span")
      .def_readonly("site", &Span::site)
      .def_readonly("kernel", &Span::kernel)
      .def_readonly("start", &Span::start)
      .def_readonly("seconds", &Span::seconds)
      .def_readonly("bytes", &Span::bytes)
      .def_readonly("thread", &Span::thread);
  py::class_<Profile>(module, "Profile")
      .def_readonly("timings", &Profile::timings)
      .def_readonly("spans", &Profile::spans)
      .def_readonly("dropped_spans", &Profile::dropped_spans);
  module.def("is_profiling", IsProfiling);
  module.def("set_profiling", SetProfiling);
  module.def("take_profile", TakeProfile);
}

}  // namespace
}  // namespace refluid

PYBIND11_MODULE(_core, module) {
  using namespace refluid;
  BindErrors(module);
  SetFlagsFromEnvironment();
  module.def("flag_names", FlagNames);
  module.def("get_flag", GetFlag);
  module.def("set_flag", SetFlag);
  module.def("vector_levels", cpu::VectorLevels);
  module.def("thread_count", ThreadCount);
  module.def("printable", [](std::string_view text) { return Printable(text); });
  BindProfiler(module);
  BindPrograms(module);
  BindOperators(module);
  BindTensors(module);
  BindExecutor(module);
  BindEngine(module);
  BindSavedVariables(module);
  BindParameterServers(module);
  BindInference(module);
  BindMultiSlot(module);
}
