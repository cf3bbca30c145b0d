#pragma once

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "paddle/backends/cpu/map_routine.h"
#include "paddle/backends/cpu/vector/loop_instruction.h"
#include "paddle/backends/cpu/vector/rows.h"
#include "paddle/base/thread_pool.h"

// The inner loops that are compiled once for each vector level.

namespace refluid::cpu {

// A run of the summed index: `length` terms, from element `a` of a row of A and row `b` of B.
struct Segment {
  int64_t a;
  int64_t b;
  int64_t length;
};

// Joins it to the last one if it goes on from there.
inline void AppendSegment(std::vector<Segment>& segments, Segment next) {
  Segment* last = segments.empty() ? nullptr : &segments.back();
  if (last != nullptr && last->a + last->length == next.a && last->b + last->length == next.b) {
    last->length += next.length;
  } else {
    segments.push_back(next);
  }
}

// C = A B, where the rows of A and C lie at any offsets and the sum covers any segments. That one
// form is a matrix product, or a convolution in any of its three directions, with no copy of A.
template <typename T>
struct Product {
  const T* a;
  const int64_t* a_rows;
  int64_t a_step;  // Between the terms of a segment.
  std::span<const Segment> segments;
  const T* packed_b;
  int64_t depth;  // The rows of the packed B.
  T* c;
  const int64_t* c_rows;
  int64_t rows;
  int64_t columns;
  bool accumulate;
  const T* bias = nullptr;  // For each column, and on to a whole vector.
  Rows<T> upcoming = {};    // Memory that is fetched meanwhile, as far as there is time.
};

// Some rows of B, to be packed as rows [first_row, first_row + rows) of a matrix of `depth` rows.
// That matrix takes depth * RoundUp(columns, lanes) elements.
template <typename T>
struct Packing {
  const T* b;
  int64_t row_stride;
  int64_t column_stride;
  int64_t rows;
  int64_t columns;
  T* packed_b;
  int64_t first_row;
  int64_t depth;
};

template <typename T>
using LaneIndex = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;

// One output row of max pooling over a channels-last image.
template <typename T>
struct PoolRow {
  const T* image;
  int64_t width;
  int64_t channels;
  Range rows;
  std::span<const Range> columns;  // One window for each output pixel.
  T* maxima;
  LaneIndex<T>* indices;
};

template <typename T>
struct TypedRoutines {
  int64_t lanes;
  void (*pack)(const Packing<T>&);
  void (*multiply)(const Product<T>&);
  void (*max_pool)(const PoolRow<T>&);
  RowRoutines<T> rows;
};

struct LayerRoutines;

struct VectorRoutines {
  // Null where there is only the scalar routine.
  MapRoutine (*find_map)(MapFunction function, DType operand, DType result);
  void (*run_loop)(std::span<const LoopInstruction>, const Slot*, int64_t count);
  float (*sum)(const float* x, int64_t count);
  // Each column's mean, and the sum of its squared distances from that. The width is whole vectors.
  void (*column_moments)(const Rows<float>&, float* means, float* squares);
  TypedRoutines<float> float32;
  TypedRoutines<double> float64;
  const LayerRoutines* layers;

  template <typename T>
  const TypedRoutines<T>& For() const {
    if constexpr (std::is_same_v<T, float>) {
      return float32;
    } else {
      return float64;
    }
  }
};

// The routines of the level that FLAGS_cpu_vector_level names, by default the processor's best.
const VectorRoutines& CurrentVectorRoutines();

}  // namespace refluid::cpu
