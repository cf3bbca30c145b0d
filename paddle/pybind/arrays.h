#pragma once

#include <pybind11/numpy.h>

#include "paddle/tensor/tensor.h"

// Tensors as NumPy arrays, and back.

namespace refluid {

pybind11::dtype NumpyType(DType dtype);

// `array` itself if it is contiguous, aligned and in native byte order; else a copy that is.
pybind11::array Contiguous(pybind11::array array);

// A tensor that borrows the memory of a contiguous array.
Tensor ViewAsTensor(const pybind11::array& array);

// An array that shares the tensor's memory and keeps it alive. `type` may name a subclass.
pybind11::object ViewAsArray(const Tensor& tensor, pybind11::handle type = {});

}  // namespace refluid
