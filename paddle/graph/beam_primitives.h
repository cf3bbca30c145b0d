#pragma once

#include <cstdint>
#include <string>

#include "paddle/graph/graph.h"

// The primitives of beam search. Their work is small and irregular, so they run only on the host.

namespace refluid::prim {

struct BeamPrimitive : Primitive {
  explicit BeamPrimitive(int64_t end) : end_id(end) {}
  std::string Attributes() const override { return Text(end_id); }
  bool is_check() const override { return true; }
  int64_t end_id;
};

// (sentences, last_ids[n], float64 last_scores[n], float64 scores[n, k], ids[n, k]?) ->
// (ids, scores, int32 parents, offsets[n + 1], count[1]). Its size is the beam's. The first three
// outputs have room for full beams, and `count` elements in use.
struct ExtendBeams : BeamPrimitive {
  using BeamPrimitive::BeamPrimitive;
  std::string_view name() const override { return "extend_beams"; }
};

// Arrays of (ids, scores, sentences, offsets), by step -> an array of those four, traced.
struct TraceBeams : BeamPrimitive {
  using BeamPrimitive::BeamPrimitive;
  std::string_view name() const override { return "trace_beams"; }
};

}  // namespace refluid::prim
