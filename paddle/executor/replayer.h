#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <span>
#include <vector>

#include "paddle/executor/frame.h"

namespace refluid {

// Runs one stage of a frame on devices. Kernels that follow each other with no work for the host
// between them form a batch. Once a batch has come up a few times with the same shapes and
// addresses, it is recorded, and from then on one call for each device launches all of it.
class Replayer {
 public:
  Replayer(Frame& frame, int stage);

  // Call it whenever the stage has been bound.
  void NoteShapes();

  void Run(const RunContext& context);

 private:
  struct Case {
    std::vector<int64_t> shapes;
    std::vector<std::byte*> addresses;
    int sightings = 0;
    std::vector<std::unique_ptr<Recording>> recordings;
    // What the recordings use, which the frame lets go when it binds other shapes.
    std::vector<Kernel> kernels;
    std::vector<std::shared_ptr<CheckSite>> checks;
  };

  // A step that cannot be recorded is a batch by itself.
  struct Batch {
    std::span<const int> steps;
    std::vector<int64_t> shapes;
    std::list<Case> cases;  // The latest first.
  };

  Case& CurrentCase(Batch& batch);
  void Record(const Batch& batch, Case& current, const RunContext& context);

  Frame& frame_;
  int stage_;
  std::vector<Batch> batches_;
  std::vector<std::byte*> addresses_;
};

}  // namespace refluid
