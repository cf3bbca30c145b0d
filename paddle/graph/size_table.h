#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "paddle/graph/dim.h"

namespace refluid {

// All the size arithmetic of one graph, as a straight-line program over integers.
//
// Sizes of the graph's inputs are known in stage 0. Each ReadSizes primitive starts a further
// stage, whose sizes are known once it has run.
class SizeTable {
 public:
  enum class Op { kSymbol, kAdd, kSubtract, kMultiply, kDivide, kMin, kMax, kEqual, kLess };

  Dim NewSymbol(std::optional<int64_t> hint, int stage);
  Dim Apply(Op op, Dim a, Dim b);
  int NewStage() { return stage_count_++; }

  int size() const { return static_cast<int>(entries_.size()); }
  int stage_count() const { return stage_count_; }
  std::optional<int64_t> HintOf(Dim dim) const;
  int StageOf(Dim dim) const { return dim.is_constant() ? 0 : entries_[dim.id()].stage; }

  // A guard is a fact that compilation relied on. A check is one that the user must meet.
  void AddGuard(Condition condition);
  void AddCheck(Condition condition, const std::function<std::string()>& message, int origin);

  // The hint or -1; but in a check's message, a mark that is filled in if the check fails.
  std::string Show(Dim dim) const;

  // Computes the sizes of `stage` in `values`, which holds the symbols and the earlier stages.
  void Evaluate(int stage, std::vector<int64_t>& values) const;

  // Guards concern stage 0 alone, since later sizes have no hints.
  bool GuardsHold(const std::vector<int64_t>& values) const;

  struct Check {
    Dim holds;
    std::string message;
    int origin;
  };
  std::optional<Check> FirstFailedCheck(int stage, const std::vector<int64_t>& values) const;

 private:
  struct Entry {
    Op op;
    Dim a;
    Dim b;
    std::optional<int64_t> hint;
    int stage;
  };

  std::vector<Entry> entries_;
  std::map<std::tuple<Op, int, int64_t, int, int64_t>, int> entry_by_operands_;
  std::set<int> guards_;
  std::vector<Check> checks_;
  int stage_count_ = 1;
  bool in_check_message_ = false;
};

inline int64_t ValueOf(Dim dim, const std::vector<int64_t>& values) {
  return dim.is_constant() ? dim.constant() : values[dim.id()];
}

}  // namespace refluid
