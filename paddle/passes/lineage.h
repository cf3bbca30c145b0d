#pragma once

#include <map>
#include <vector>

#include "paddle/graph/graph.h"

namespace refluid {

// While one lives, it notes what the thread's passes replace, so that a profile can name all the
// operators whose work a fused node does.
class Lineage {
 public:
  Lineage();
  ~Lineage();
  Lineage(const Lineage&) = delete;
  Lineage& operator=(const Lineage&) = delete;

  // Call it before the node of `old` is changed.
  static void Note(Value old, Value replacement);

  // For each of `nodes`, which are all that is left of a graph and in running order: its own origin
  // and those of the nodes that went into it, ascending.
  std::map<const Node*, std::vector<int>> Origins(const std::vector<Node*>& nodes) const;

 private:
  // A node as it was when it was replaced.
  struct Ancestor {
    const Node* node;
    Values inputs;
    bool computes;
  };

  Lineage* previous_;
  std::multimap<const Node*, Ancestor> ancestors_;  // By their heirs.
  std::vector<const Node*> replaced_;
};

}  // namespace refluid
