#include "paddle/backends/cpu/column_moments.h"

#include <algorithm>
#include <numeric>

#include "paddle/backends/cpu/vector/routines.h"
#include "paddle/backends/cpu/workspace.h"

// The moments of blocks of rows are merged by the formula of Chan, Golub and LeVeque, which does
// not cancel as the mean of squares does. A few narrow rows count as one line of whole vectors.

namespace refluid::cpu {
namespace {

// Merging in double this often bounds the rounding error of float32.
constexpr int64_t kLinesAtOnce = 1024;

struct Spread {
  void Merge(const Spread& other) {
    if (count > 0 && other.count > 0) {
      const double gap = other.sum * count - sum * other.count;
      squares += gap * gap / (count * other.count * (count + other.count));
    }
    count += other.count;
    sum += other.sum;
    squares += other.squares;
  }

  double count = 0;
  double sum = 0;
  double squares = 0;
};

}  // namespace

Kernel BindColumnMoments(const BoundNode& node) {
  const int64_t rows = node.inputs[0][0];
  const int64_t columns = node.inputs[0][1];
  const VectorRoutines& routines = CurrentVectorRoutines();
  const int64_t lanes = routines.float32.lanes;
  const int64_t whole = lanes / std::gcd(lanes, columns);
  const int64_t width = whole * columns * CeilDiv(4 * lanes, whole * columns);
  const int64_t lines = rows * columns / width;
  const int parts = PartsFor(0.5 * static_cast<double>(rows * columns), lines);
  WorkspaceLayout layout;
  const auto means = layout.Add<float>(width, parts);
  const auto squares = layout.Add<float>(width, parts);

  const auto totals = layout.Add<Spread>(columns, parts);

  const auto add_lines = [=, moments = routines.column_moments](const Buffers& buffers, int part,
                                                                Range some) {
    float* const mean = means.In(buffers, part);
    float* const square = squares.In(buffers, part);
    moments({buffers.in<float>() + some.begin * width, width, some.size(), width}, mean, square);
    const auto count = static_cast<double>(some.size());
    for (int64_t start = 0; start < width; start += columns) {
      for (int64_t i = 0; i < columns; ++i) {
        totals.In(buffers, part)[i].Merge({count, count * mean[start + i], square[start + i]});
      }
    }
  };
  const auto run = [=](const Buffers& buffers) {
    RunParts(parts, [&](int part) {
      std::fill_n(totals.In(buffers, part), columns, Spread());
      const Range mine = PartOf(lines, part, parts);
      for (int64_t line = mine.begin; line < mine.end; line += kLinesAtOnce) {
        add_lines(buffers, part, {line, std::min(line + kLinesAtOnce, mine.end)});
      }
    });
    for (int64_t column = 0; column < columns; ++column) {
      Spread total;
      for (int part = 0; part < parts; ++part) total.Merge(totals.In(buffers, part)[column]);
      for (int64_t i = lines * width + column; i < rows * columns; i += columns)
        total.Merge({1, buffers.in<float>()[i], 0});
      buffers.out<float>(0)[column] = static_cast<float>(total.sum);
      buffers.out<float>(1)[column] = static_cast<float>(total.squares);
    }
  };
  return {run, layout.workspace()};
}

}  // namespace refluid::cpu
