#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "paddle/graph/dim.h"
#include "paddle/graph/size_values.h"

namespace refluid {

// All the size arithmetic of a graph and its loops' bodies, as a straight-line program over
// integers.
class SizeTable {
 public:
  enum class Op { kSymbol, kAdd, kSubtract, kMultiply, kDivide, kMin, kMax, kEqual, kLess };

  Dim NewSymbol(std::optional<int64_t> hint = std::nullopt);
  Dim Apply(Op op, Dim a, Dim b);

  int size() const { return static_cast<int>(entries_.size()); }
  std::optional<int64_t> HintOf(Dim dim) const;

  // Gives each of a Closure's sizes the highest rank among the symbols that it depends on.
  void PropagateRanks(std::span<const int> ids, SizeValues& ranks) const;

  // Whether `dim` has no hint because of a symbol that was made when size() was `since`, or later.
  bool VariesSince(Dim dim, int since) const;

  // The ids of `dims` and of all that they are computed from, ascending.
  std::vector<int> Closure(const Dims& dims) const;
  bool IsSymbol(int id) const { return entries_[id].op == Op::kSymbol; }

  // Computes the sizes `ids` in `values`, which holds what they are computed from.
  void Evaluate(std::span<const int> ids, SizeValues& values) const;
  int64_t EvaluateOne(Dim dim, SizeValues values) const;

  // The facts that compilation relied on. They concern only the sizes of the outermost inputs.
  void AddGuard(Condition condition);
  Dims guards() const;

  // Text that shows sizes: the hint or -1; or, within Template, a mark that Fill replaces.
  std::string Show(Dim dim) const;
  std::string Template(const std::function<std::string()>& text);
  std::string Fill(const std::string& text, const SizeValues& values) const;

 private:
  struct Entry {
    Op op;
    Dim a;
    Dim b;
    std::optional<int64_t> hint;
    int newest_symbol;
  };

  using Operands = std::tuple<Op, int, int64_t, int, int64_t>;
  struct OperandsHash {
    size_t operator()(const Operands& operands) const noexcept;
  };

  std::vector<Entry> entries_;
  std::unordered_map<Operands, int, OperandsHash> entry_by_operands_;
  std::set<int> guards_;

  bool in_template_ = false;
};

}  // namespace refluid
