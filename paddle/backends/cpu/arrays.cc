#include <algorithm>
#include <cstring>

#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/map_routine.h"
#include "paddle/tensor/run_store.h"

namespace refluid::cpu {
namespace {

int64_t Operand(const Buffers& buffers, int index) { return *buffers.in<int64_t>(index); }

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
    *buffers.out<int64_t>() =
        buffers.store->Write(Operand(buffers, 0), index,
                             erases ? Tensor() : Tensor::CopyOf(dtype, shape, buffers.in(2)));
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
    if (or_zeros && buffers.store->Read(Operand(buffers, 0), Operand(buffers, 1)) == nullptr) {
      std::memset(buffers.out(), 0, NumElements(shape) * SizeOf(dtype));
      return;
    }
    const Tensor& element = RequireElement(buffers);
    RequireShape(element, dtype, shape);
    std::memcpy(buffers.out(), element.data(), element.bytes());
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
        sum = sum.Clone();
        FindMapRoutine(MapFunction::kAdd, sum.dtype(), sum.dtype())(
            old->data(), sum.data(), nullptr, sum.data(), sum.size());
      }
      total = store.Write(total, position, std::move(sum));
    }
    *buffers.out<int64_t>() = total;
  }};
}

}  // namespace refluid::cpu
