#pragma once

#include <string>

#include "paddle/graph/builder/indexing.h"
#include "paddle/graph/process_group.h"

// Values that the trainers of a job compute together. All must make the same calls in the same
// order, with equal `subject`s and types. None of them has a gradient.

namespace refluid {

// These begin a transfer, which runs beside other work until Finish gives its results.
// The tensors of a sum are all float32, or all float64.
Value StartSum(const Ranks& ranks, std::string subject, const Values& tensors);
Value StartBroadcast(const Ranks& ranks, std::string subject, const Values& tensors);
Values Finish(Value started);

// The trainers' tensors, joined along axis 0.
Value GatherFromAll(const Ranks& ranks, std::string subject, Value tensor);

// The sum of the trainers' sparse tensors, which may have different numbers of rows.
SparseRows SumOfAll(const Ranks& ranks, const std::string& subject, const SparseRows& sparse);

}  // namespace refluid
