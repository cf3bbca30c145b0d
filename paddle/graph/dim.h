#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "paddle/base/error.h"

// Symbolic sizes. A shape rule is written once, over Dims, and serves both build time and run time:
// the arithmetic is recorded in the current graph's SizeTable and replayed for each new shape.
//
// A size usually has a hint, its value in the run that is being compiled. It has none at build
// time, or when it depends on a tensor's elements.

namespace refluid {

class Dim {
 public:
  Dim(int64_t constant = 0) : constant_(constant) {}
  static Dim FromId(int id);

  bool is_constant() const { return id_ < 0; }
  int id() const { return id_; }
  int64_t constant() const { return constant_; }

  // Choices that are right for every size, such as a layout, may read the hint. All others go
  // through Known or Decide.
  std::optional<int64_t> hint() const;

 private:
  int64_t constant_;
  int id_ = -1;
};

using Dims = std::vector<Dim>;

// A fact about sizes. It has no conversion to bool: ask Known, Decide or Require.
struct Condition {
  Dim value;  // 1 or 0.
};

Dim operator+(Dim a, Dim b);
Dim operator-(Dim a, Dim b);
Dim operator*(Dim a, Dim b);
Dim operator/(Dim a, Dim b);  // Rounds down. Dividing by zero gives zero.
Dim operator%(Dim a, Dim b);
Dim Min(Dim a, Dim b);
Dim Max(Dim a, Dim b);
Dim Select(Condition condition, Dim if_true, Dim if_false);

// The product of dims[begin:end].
Dim Product(const Dims& dims, int begin, int end);
Dim Product(const Dims& dims);

Condition operator==(Dim a, Dim b);
Condition operator!=(Dim a, Dim b);
Condition operator<(Dim a, Dim b);
Condition operator<=(Dim a, Dim b);
Condition operator>(Dim a, Dim b);
Condition operator>=(Dim a, Dim b);
Condition operator!(Condition a);
Condition operator&&(Condition a, Condition b);
Condition operator||(Condition a, Condition b);
Condition SameShape(const Dims& a, const Dims& b);

// Whether the hints show that `condition` holds. If they do, the plan gets a guard, and is compiled
// again for sizes that break it. False promises nothing.
bool Known(Condition condition);

// Like Known, but guards either answer. Empty when the hints do not tell.
std::optional<bool> Decide(Condition condition);

// The hint, guarded to stay the same: every new value compiles again, so use it sparingly.
std::optional<int64_t> Fix(Dim dim);

void RequireLazily(Condition condition, const std::function<std::string()>& message);

// Throws a value error unless `condition` holds: now if the hints tell, else once the sizes arrive.
template <typename... Parts>
void Require(Condition condition, const Parts&... message) {
  RequireLazily(condition, [&] { return Text(message...); });
}

// Prints the hint, or -1 as Fluid does.
std::ostream& operator<<(std::ostream& out, Dim dim);

}  // namespace refluid
