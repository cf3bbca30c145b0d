#pragma once

#include "paddle/graph/value.h"

// Indices are integers of any type. One that is out of range reads zeros and writes nothing, so -1
// can mean "no row". To refuse such indices, call CheckRange.

namespace refluid {

// x[index]: the result's shape is index's, followed by that of one row of x.
Value GatherRows(Value x, Value index);

// `base` with the rows of `updates`, shaped like GatherRows(base, index), added or put at `index`.
// Of several rows put at one index, the last stays.
Value ScatterAddRows(Value base, Value index, Value updates);
Value ScatterRows(Value base, Value index, Value updates);

// Picks along the last axis: x is [..., n], and index and the result are [..., k].
Value TakeLastAxis(Value x, Value index);

// The int64 positions of the k largest or smallest elements along the last axis, best first. Ties
// go to the earlier position, and NaN counts as the largest.
Value TopIndices(Value x, Dim k, bool largest);

// Some rows of a tensor of `height` rows, the others being zero. Repeated rows add up, and entries
// whose row is -1 are unused.
struct SparseRows {
  Value rows;  // int64[n]
  Value values;
  Dim height;
};

// The same tensor with no row repeated. It keeps n entries. Not differentiable.
SparseRows MergeRows(const SparseRows& sparse);

Value ToDense(const SparseRows& sparse);

}  // namespace refluid
