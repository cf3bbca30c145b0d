#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "paddle/executor/compiled_block.h"
#include "paddle/executor/frame.h"
#include "paddle/tensor/scope.h"

namespace refluid {

// A variable's value, or none if `variable` is null or empty.
Argument ArgumentOf(Variable* variable);

// Runs a compiled block against scopes, one run at a time: Attach, Run, Finish. Only Run may
// overlap with other uses of the scope.
class Runner {
 public:
  Runner(std::shared_ptr<const CompiledBlock> block, Devices* devices);

  // False if the block was compiled for other types or sizes, or an input has no value. The
  // scope's tensors that it reads move to where it runs, and stay there.
  bool Attach(std::span<const Tensor> feeds, Scope& scope);

  void Run(FunctionRef<void()> poll);

  // Stores the writes, and returns the fetches.
  std::vector<Tensor> Finish(Scope& scope);

  // Lets go of the scope's memory, after Finish or a failure.
  void Detach();

 private:
  // The memory that a write goes to.
  struct Destination {
    std::shared_ptr<std::byte> memory;
    size_t bytes = 0;
    std::optional<Shape> old_shape;  // On a device, if the memory is the variable's already.
  };

  void FindVariables(Scope& scope);
  void BringNear(Variable* variable) const;
  void SetInputs(const CompiledBlock::Source& source, Argument argument);
  void RunFrame(FunctionRef<void()> poll);
  bool OnlyOverwrites() const;
  Lod ResultLod(const CompiledBlock::Sink& sink) const;
  void Store(int write, Variable& variable);

  std::shared_ptr<const CompiledBlock> block_;
  Devices* devices_;
  const DeviceMemory* memory_;  // Of the scope's tensors.
  Frame frame_;
  RunStore store_;

  // Valid while the scope has this stamp. An entry is null if the scope lacks the variable.
  Scope::Stamp stamp_;
  std::vector<Variable*> source_variables_;
  std::vector<Variable*> written_variables_;

  // What the run reads stays alive even if another thread replaces it in the scope.
  std::vector<std::shared_ptr<std::byte>> held_;
  std::vector<Destination> destinations_;
  std::vector<Tensor> fetches_;
};

}  // namespace refluid
