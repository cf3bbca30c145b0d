#pragma once

#include <cstdint>

#include "paddle/graph/value.h"

// Beam search. Nothing here is differentiable.

namespace refluid {

// Scored ids under two levels of offsets, which group them into hypotheses and those by sentence.
struct Beams {
  Value ids;
  Value scores;
  Value sentences;
  Value hypotheses;
};

// The continuations of n hypotheses.
struct Candidates {
  Value sentences;    // Offsets into the n.
  Value last_ids;     // int64[n]
  Value last_scores;  // [n]
  Value scores;       // [n, k], of whole hypotheses.
  Value ids;          // int64[n, k], or none for 0, 1, ... k - 1.
};

struct BeamStep {
  Beams beams;    // The chosen ids, under the hypotheses that they continue.
  Value parents;  // For each id, the int32 index of that hypothesis.
};

// Keeps the best `beam_size` candidates of each sentence. A hypothesis that has ended competes with
// its last score, and a sentence that keeps only such hypotheses is dropped.
BeamStep ExtendBeams(const Candidates& candidates, int64_t beam_size, int64_t end_id);

// Given tensor arrays of every step's beams, the whole hypotheses, best first in each sentence.
Beams TraceBeams(const Beams& steps, DType score_dtype, int64_t end_id);

}  // namespace refluid
