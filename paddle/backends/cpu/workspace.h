#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "paddle/graph/kernel.h"
#include "paddle/tensor/allocation.h"
#include "paddle/tensor/shape.h"

namespace refluid::cpu {

// Lays arrays out in a kernel's workspace.
class WorkspaceLayout {
 public:
  template <typename T>
  struct Array {
    size_t offset = 0;
    T* In(const Buffers& buffers, int part = 0) const {
      return reinterpret_cast<T*>(buffers.workspace + part * buffers.workspace_stride + offset);
    }
  };

  // An array for each of `parts`.
  template <typename T>
  Array<T> Add(int64_t count, int parts = 1) {
    const Array<T> array = {workspace_.bytes};
    workspace_.bytes += RoundUp(count * sizeof(T), kAlignment);
    workspace_.parts = std::max(workspace_.parts, parts);
    return array;
  }

  Workspace workspace() const { return workspace_; }

 private:
  Workspace workspace_;
};

// A kernel from a callable that knows its workspace().
template <typename Runner>
Kernel KernelOf(Runner runner) {
  const Workspace workspace = runner.workspace();
  return {std::move(runner), workspace};
}

}  // namespace refluid::cpu
