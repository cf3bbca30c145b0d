#include <array>

#include "paddle/backends/cpu/convolution_shape.h"
#include "paddle/backends/cpu/workspace.h"
#include "paddle/backends/cuda/kernels/binders.h"
#include "paddle/backends/cuda/kernels/copy.h"
#include "paddle/backends/cuda/kernels/cudnn_plan.h"
#include "paddle/base/flags.h"

// cuDNN's engines want all three tensors in one layout, and even padding. A tensor that is not so
// is copied to or from the workspace. Usually that is just the filter.

namespace refluid::cuda {
namespace {

using Role = prim::Convolution::Role;

// For sizes in the order (batch, channels, height, width).
Shape PackedStrides(const Shape& sizes, bool channels_last) {
  if (!channels_last) return StridesOf(sizes);
  const Shape strides = StridesOf({sizes[0], sizes[2], sizes[3], sizes[1]});
  return {strides[0], strides[3], strides[1], strides[2]};
}

// The zeros that we must put round the image ourselves, along one axis.
struct Margin {
  explicit Margin(const cpu::WindowAxis& axis) {
    const int64_t extent = axis.dilation * (axis.taps - 1) + 1;
    const int64_t room = axis.image + 2 * axis.padding - extent;
    if (axis.padding < extent && room >= 0 && room / axis.stride + 1 == axis.result) return;
    before = axis.padding;
    after =
        std::max<int64_t>(axis.ImagePosition(axis.result - 1, axis.taps - 1) + 1 - axis.image, 0);
  }

  int64_t before = 0;
  int64_t after = 0;
};

// One of the three tensors, as we hold it and as cuDNN is given it.
class Operand {
 public:
  Operand() = default;

  // Ours is the part of cuDNN's that starts at `offset`.
  Operand(DType dtype, const CudnnConvolution::Tensor& ours, const CudnnConvolution::Tensor& theirs,
          int64_t offset, bool is_output, cpu::WorkspaceLayout& layout)
      : is_output_(is_output) {
    bool same = ours.sizes == theirs.sizes;
    for (int axis = 0; axis < 4; ++axis) {
      same = same && (ours.sizes[axis] == 1 || ours.strides[axis] == theirs.strides[axis]);
    }
    if (same) return;
    cpu::ViewCopy copy = {ours.sizes, {ours.strides}, {theirs.strides, offset}};
    if (is_output) std::swap(copy.from, copy.to);
    copy_ = StridedCopy(dtype, InOrderOfTarget(copy));
    const int64_t bytes = NumElements(theirs.sizes) * SizeOf(dtype);
    staged_ = layout.Add<std::byte>(bytes);
    if (ours.sizes != theirs.sizes) zeroed_bytes_ = bytes;
  }

  // Gives cuDNN's tensor.
  std::byte* Before(const Buffers& buffers, std::byte* ours) const {
    if (!copy_) return ours;
    if (!is_output_) {
      ZeroBytes(QueueOf(buffers), staged_.In(buffers), zeroed_bytes_);
      copy_(QueueOf(buffers), ours, staged_.In(buffers));
    }
    return staged_.In(buffers);
  }

  void After(const Buffers& buffers) const {
    if (copy_ && is_output_) copy_(QueueOf(buffers), staged_.In(buffers), buffers.out());
  }

 private:
  // A loop's last axis should be the one along which it writes neighbours.
  static cpu::ViewCopy InOrderOfTarget(cpu::ViewCopy copy) {
    if (copy.to.strides[1] != 1) return copy;
    for (Shape* by_axis : {&copy.shape, &copy.from.strides, &copy.to.strides}) {
      std::rotate(by_axis->begin() + 1, by_axis->begin() + 2, by_axis->end());
    }
    return copy;
  }

  bool is_output_ = false;
  Copier copy_;
  cpu::WorkspaceLayout::Array<std::byte> staged_;
  int64_t zeroed_bytes_ = 0;
};

}  // namespace

Kernel BindConvolution(const BoundNode& node) {
  const DType dtype = node.input_dtype();
  if (NumElements(node.inputs[0]) == 0 || NumElements(node.inputs[1]) == 0 ||
      NumElements(node.outputs[0]) == 0) {
    return {[bytes = NumElements(node.outputs[0]) * SizeOf(dtype)](const Buffers& buffers) {
      ZeroBytes(QueueOf(buffers), buffers.out(), bytes);
    }};
  }

  const Role computes = node.primitive<prim::Convolution>().computes;
  const auto [batch, groups, image_channels, result_channels, y, x] = cpu::ConvolutionShape(node);
  const std::array<Shape, 3> sizes = {
      Shape{batch, groups * image_channels, y.image, x.image},
      Shape{groups * result_channels, image_channels, y.taps, x.taps},
      Shape{batch, groups * result_channels, y.result, x.result}};
  const Margin rows(y);
  const Margin columns(x);
  const Flags flags = CurrentFlags();
  CudnnConvolution convolution = {.computes = computes,
                                  .dtype = dtype,
                                  .strides = {y.stride, x.stride},
                                  .dilations = {y.dilation, x.dilation},
                                  .padding = {y.padding - rows.before, x.padding - columns.before},
                                  .allow_tf32 = flags.allow_tf32,
                                  .deterministic = flags.cudnn_deterministic};
  const bool channels_last = dtype != DType::kFloat64;  // Which cuDNN has only in part.
  cpu::WorkspaceLayout layout;
  std::array<Operand, 3> operands;
  for (const Role role : {Role::kImage, Role::kFilter, Role::kResult}) {
    CudnnConvolution::Tensor& theirs = convolution.tensors[role];
    theirs.sizes = sizes[role];
    if (role == Role::kImage) {
      theirs.sizes[2] += rows.before + rows.after;
      theirs.sizes[3] += columns.before + columns.after;
    }
    theirs.strides = PackedStrides(theirs.sizes, channels_last);
    const int64_t offset = rows.before * theirs.strides[2] + columns.before * theirs.strides[3];
    operands[role] =
        Operand(dtype, {sizes[role], PackedStrides(sizes[role], role != Role::kFilter)}, theirs,
                role == Role::kImage ? offset : 0, role == computes, layout);
  }

  const CudnnPlan plan = PlanConvolution(convolution);
  const auto scratch = layout.Add<std::byte>(plan.workspace_bytes);
  const auto run = [=](const Buffers& buffers) {
    std::array<void*, 3> tensors;
    for (int role = 0, input = 0; role < 3; ++role) {
      tensors[role] = operands[role].Before(
          buffers, role == computes ? buffers.out() : buffers.inputs[input++]);
    }
    plan.run(QueueOf(buffers), tensors, scratch.In(buffers));
    operands[computes].After(buffers);
  };
  return {run, layout.workspace()};
}

}  // namespace refluid::cuda
