#include <algorithm>
#include <cstring>

#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/map_routine.h"
#include "paddle/graph/device_call.h"
#include "paddle/tensor/run_store.h"
#include "paddle/tensor/stream.h"

// These also serve a run on a device, which then holds the elements of floating types.

namespace refluid::cpu {
namespace {

int64_t Operand(const Buffers& buffers, int index) { return *buffers.in<int64_t>(index); }

Stream* StreamFor(const Buffers& buffers, DType dtype) {
  return buffers.device != nullptr && IsFloating(dtype) ? buffers.device->stream : nullptr;
}

// Under data parallelism an element may have been written on another device.
Tensor Near(Stream* stream, const Tensor& element) {
  return element.On(stream == nullptr ? nullptr : &stream->memory());
}

Tensor Sum(const Tensor& a, const Tensor& b, Stream* stream) {
  const DType dtype = a.dtype();
  Tensor sum = Tensor::CopyOf(dtype, a.shape(), Near(stream, a).data(), stream);
  if (stream != nullptr) {
    stream->Add(dtype, sum.data(), Near(stream, b).data(), sum.size());
  } else {
    FindMapRoutine(MapFunction::kAdd, dtype, dtype)(b.data(), sum.data(), nullptr, sum.data(),
                                                    sum.size());
  }
  return sum;
}

const Tensor& RequireElement(const Buffers& buffers) {
  const Tensor* element = buffers.store->Read(Operand(buffers, 0), Operand(buffers, 1));
  if (element == nullptr) {
    Fail("Nothing was written to position ", Operand(buffers, 1), " of the array, whose length is ",
         buffers.store->Length(Operand(buffers, 0)), ".");
  }
  return *element;
}

void RequireShape(const Tensor& element, DType dtype, const Shape& shape) {
  Require(element.dtype() == dtype && element.shape() == shape, "The array holds ", element.dtype(),
          element.shape(), " where ", dtype, shape, " is needed.");
}

}  // namespace

Kernel BindArrayLength(const BoundNode& /*node*/) {
  return {[](const Buffers& buffers) {
    *buffers.out<int64_t>() = buffers.store->Length(Operand(buffers, 0));
  }};
}

Kernel BindArrayWrite(const BoundNode& node) {
  const bool erases = node.inputs.size() == 2;
  return {[erases, dtype = node.node.inputs.back().dtype(),
           shape = node.inputs.back()](const Buffers& buffers) {
    const int64_t index = Operand(buffers, 1);
    Require(0 <= index && index < INT32_MAX, "An array has no position ", index, ".");
    *buffers.out<int64_t>() = buffers.store->Write(
        Operand(buffers, 0), index,
        erases ? Tensor() : Tensor::CopyOf(dtype, shape, buffers.in(2), StreamFor(buffers, dtype)));
  }};
}

Kernel BindArrayShape(const BoundNode& node) {
  return {[rank = node.outputs[0][0]](const Buffers& buffers) {
    const Shape& shape = RequireElement(buffers).shape();
    Require(std::ssize(shape) == rank, "The array holds a tensor of shape ", shape, " where ", rank,
            " axes are needed.");
    std::ranges::copy(shape, buffers.out<int64_t>());
  }};
}

Kernel BindArrayRead(const BoundNode& node) {
  return {[or_zeros = node.primitive<prim::ArrayRead>().or_zeros, dtype = node.output_dtype(),
           shape = node.outputs[0]](const Buffers& buffers) {
    Stream* const stream = StreamFor(buffers, dtype);
    const size_t bytes = NumElements(shape) * SizeOf(dtype);
    if (or_zeros && buffers.store->Read(Operand(buffers, 0), Operand(buffers, 1)) == nullptr) {
      if (stream != nullptr) return stream->Zero(buffers.out(), bytes);
      std::memset(buffers.out(), 0, bytes);
      return;
    }
    const Tensor& element = RequireElement(buffers);
    RequireShape(element, dtype, shape);
    CopyBytes(buffers.out(), Near(stream, element).data(), bytes, stream);
  }};
}

// Adds the smaller into the larger, so that a loop's many one-element gradients cost little each.
Kernel BindArrayAdd(const BoundNode& /*node*/) {
  return {[](const Buffers& buffers) {
    RunStore& store = *buffers.store;
    int64_t total = Operand(buffers, 0);
    int64_t added = Operand(buffers, 1);
    if (store.MaxPositions(total) < store.MaxPositions(added)) std::swap(total, added);
    for (const int64_t position : store.Positions(added)) {
      Tensor sum = *store.Read(added, position);
      if (const Tensor* old = store.Read(total, position)) {
        RequireShape(*old, sum.dtype(), sum.shape());
        sum = Sum(sum, *old, StreamFor(buffers, sum.dtype()));
      }
      total = store.Write(total, position, std::move(sum));
    }
    *buffers.out<int64_t>() = total;
  }};
}

}  // namespace refluid::cpu
