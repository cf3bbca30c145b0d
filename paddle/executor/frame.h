#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "paddle/base/function_ref.h"
#include "paddle/executor/devices.h"
#include "paddle/executor/frame_memory.h"
#include "paddle/executor/plan.h"
#include "paddle/tensor/run_store.h"
#include "paddle/tensor/tensor.h"

namespace refluid {

class LoopRunner;
class Replayer;
class ScanRunner;

// What the frames of one run share.
struct RunContext {
  RunStore& store;
  FunctionRef<void()> poll;  // Called now and then by loops. It may throw to stop the run.
};

// What one caller needs to run a plan: the sizes, the kernels bound to them, and the memory. All of
// it is kept from run to run, and a kernel is bound again only when one of its own sizes changes.
// A frame that has run out of memory must not be used again.
class Frame {
 public:
  explicit Frame(const Plan& plan, Devices* devices = nullptr);
  ~Frame();

  // The memory stays the caller's, and is never written unless an update is sent there.
  void SetInput(int index, std::span<const int64_t> shape, const void* data);

  // Whether the inputs' sizes meet the plan's guards.
  bool Fits();

  // Needs Fits(). `destination` gives the memory for an update, of so many bytes, which may be that
  // of its old value. Nothing is written there if a check fails.
  void Run(const RunContext& context,
           FunctionRef<std::byte*(int update, size_t bytes)> destination);

  // After a run. The copy is on the host.
  Tensor CopyResult(int index) const;
  const Shape& UpdateShape(int index) const { return update_shapes_[index]; }
  int64_t SizeOf(Dim dim) const { return ValueOf(dim, sizes_); }

 private:
  friend class LoopRunner;
  friend class Replayer;
  friend class ScanRunner;

  // An instruction with the sizes of this frame.
  struct Step {
    Kernel kernel;
    BoundNode bound;
    bool is_due = false;  // It is kept, and its outputs are out of date.
    std::unique_ptr<LoopRunner> loop;
    std::unique_ptr<ScanRunner> scan;
    std::shared_ptr<CheckSite> check;
  };

  // Returns whether `shape` has changed.
  bool Refresh(Shape& shape, const Dims& dims) const;
  bool Refresh(BoundNode& bound) const;
  Shape ShapeOf(const Dims& dims) const;
  void SetSymbol(Dim symbol, int64_t value, int stage);

  void BindStage(int stage);
  bool BindKernel(int index);
  void RunStage(int stage, const RunContext& context);
  void RunStep(int index, int stage, const RunContext& context);
  void RunKernel(int index, const RunContext& context);
  void RecordProfile() const;

  const Plan& plan_;
  Devices* devices_;
  SizeValues sizes_;
  bool fits_ = false;
  int bound_stages_ = 0;
  int warm_stages_ = 0;  // These have run since they were bound, and so hold their kept values.

  std::vector<Step> steps_;          // By instruction.
  std::vector<Replayer> replayers_;  // By stage, if a device's work is replayed.
  FrameMemory memory_;
  std::vector<Shape> update_shapes_;
  std::vector<size_t> update_bytes_;
  std::vector<std::byte*> operands_;  // Of the running instruction.
  std::vector<double> seconds_;       // By instruction, and empty unless this run is profiled.
};

}  // namespace refluid
