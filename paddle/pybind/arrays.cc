#include "paddle/pybind/arrays.h"

#include "paddle/base/error.h"

namespace py = pybind11;

namespace refluid {
namespace {

using Api = py::detail::npy_api;

constexpr int kHalfTypeNumber = 23;

// NumPy has no bfloat16, so Paddle passes its bits as uint16.
const std::array<std::pair<DType, int>, 10> kTypeNumbers = {{
    {DType::kFloat32, py::dtype::num_of<float>()},
    {DType::kInt64, py::dtype::num_of<int64_t>()},
    {DType::kFloat64, py::dtype::num_of<double>()},
    {DType::kInt32, py::dtype::num_of<int32_t>()},
    {DType::kBool, py::dtype::num_of<bool>()},
    {DType::kUint8, py::dtype::num_of<uint8_t>()},
    {DType::kInt8, py::dtype::num_of<int8_t>()},
    {DType::kInt16, py::dtype::num_of<int16_t>()},
    {DType::kFloat16, kHalfTypeNumber},
    {DType::kBFloat16, py::dtype::num_of<uint16_t>()},
}};

DType TypeOf(const py::array& array) {
  const int number = array.dtype().normalized_num();
  for (const auto& [dtype, known] : kTypeNumbers) {
    if (known == number) return dtype;
  }
  Fail<ErrorKind::kType>("A tensor cannot hold an array of type ",
                         std::string(py::str(array.dtype())), ".");
}

}  // namespace

py::dtype NumpyType(DType dtype) {
  return py::dtype(std::ranges::find(kTypeNumbers, dtype, &std::pair<DType, int>::first)->second);
}

py::array Contiguous(py::array array) {
  constexpr int kNeeded = Api::NPY_ARRAY_C_CONTIGUOUS_ | Api::NPY_ARRAY_ALIGNED_;
  if ((array.flags() & kNeeded) == kNeeded && array.dtype().byteorder() != '>') return array;
  return array.attr("astype")(array.dtype().attr("newbyteorder")("="), "C");
}

Tensor ViewAsTensor(const py::array& array) {
  auto* data = static_cast<std::byte*>(const_cast<void*>(array.data()));
  return {TypeOf(array),
          {array.shape(), array.shape() + array.ndim()},
          std::shared_ptr<std::byte>(std::shared_ptr<void>(), data)};
}

py::object ViewAsArray(const Tensor& tensor, py::handle type) {
  using Memory = std::shared_ptr<std::byte>;
  py::capsule owner(new Memory(tensor.memory()),
                    [](void* held) { delete static_cast<Memory*>(held); });
  // py::array cannot make a subclass, and a further view would double the cost of a small fetch.
  const Api& api = Api::get();
  auto array = py::reinterpret_steal<py::object>(api.PyArray_NewFromDescr_(
      type ? reinterpret_cast<PyTypeObject*>(type.ptr()) : api.PyArray_Type_,
      NumpyType(tensor.dtype()).release().ptr(), static_cast<int>(tensor.shape().size()),
      const_cast<Py_intptr_t*>(tensor.shape().data()), nullptr, tensor.data(),
      Api::NPY_ARRAY_WRITEABLE_, nullptr));
  if (!array || api.PyArray_SetBaseObject_(array.ptr(), owner.release().ptr()) != 0) {
    throw py::error_already_set();
  }
  return array;
}

}  // namespace refluid
