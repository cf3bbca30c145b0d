#include "paddle/tensor/multi_slot.h"

#include <pybind11/stl.h>

#include "paddle/pybind/bindings.h"
#include "paddle/pybind/gil.h"

namespace py = pybind11;

namespace refluid {

void BindMultiSlot(py::module_& module) {
  using multi_slot::Samples;
  using multi_slot::Slot;
  py::class_<Slot>(module, "Slot")
      .def(py::init([](std::string name, int64_t dtype, Shape shape, int lod_level) {
        return Slot{std::move(name), DTypeFromNumber(dtype), std::move(shape), lod_level};
      }))
      .def_readonly("name", &Slot::name);

  using Released = py::call_guard<WithoutGil>;
  py::class_<Samples>(module, "Samples")
      .def(py::init<std::vector<Slot>>())
      .def("parse", &Samples::Parse, Released())
      .def("absorb", &Samples::Absorb)
      .def("shuffle", &Samples::Shuffle)
      .def("clear", &Samples::Clear)
      .def("batch", &Samples::Batch)
      .def("__len__", &Samples::size);
}

}  // namespace refluid
