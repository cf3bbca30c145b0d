// Included by routines.cc, once for each vector level. The matrix product.

template <typename T>
HWY_INLINE void CopyElements(const T* from, T* to, int64_t count) {
  ForEachVector<T>(
      count, [=](auto d, int64_t i) HWY_ATTR { hn::StoreU(hn::LoadU(d, from + i), d, to + i); });
}

#if HWY_TARGET != HWY_SCALAR
// Writes the transpose of 4 floats from each of kRows rows. Vectors are shuffled in blocks of four
// lanes, so each block can do a 4 x 4 transpose of its own.
template <int kRows, typename T>
HWY_INLINE void Transpose4(const T* from, int64_t from_stride, T* to, int64_t to_stride) {
  const hn::CappedTag<T, kRows> d;
  const auto four = [&](int i) HWY_ATTR {
    return hn::LoadU(hn::CappedTag<T, 4>(), from + i * from_stride);
  };
  const auto row = [&](int i) HWY_ATTR {
    if constexpr (kRows == 4) {
      return four(i);
    } else {
      return hn::Combine(d, four(i + 4), four(i));
    }
  };
  const auto low02 = hn::InterleaveLower(d, row(0), row(2));
  const auto low13 = hn::InterleaveLower(d, row(1), row(3));
  const auto high02 = hn::InterleaveUpper(d, row(0), row(2));
  const auto high13 = hn::InterleaveUpper(d, row(1), row(3));
  hn::StoreU(hn::InterleaveLower(d, low02, low13), d, to);
  hn::StoreU(hn::InterleaveUpper(d, low02, low13), d, to + to_stride);
  hn::StoreU(hn::InterleaveLower(d, high02, high13), d, to + 2 * to_stride);
  hn::StoreU(hn::InterleaveUpper(d, high02, high13), d, to + 3 * to_stride);
}
#endif

template <typename T>
HWY_INLINE void PackPanel(const Packing<T>& p, Range rows, int64_t column, int64_t width) {
  const hn::ScalableTag<T> d;
  const int64_t used = std::min(width, p.columns - column);
  const T* from = p.b + rows.begin * p.row_stride + column * p.column_stride;
  T* to = p.packed_b + column * p.depth + (p.first_row + rows.begin) * width;
  if (p.column_stride == 1 && used == width) {
    WithPanelVectors(width / kLanes<T>, [&](auto vectors) REFLUID_INLINED {
      for (int64_t left = rows.size(); left > 0; --left, from += p.row_stride, to += width) {
        Unrolled<vectors>([&](int v) REFLUID_INLINED {
          hn::StoreU(hn::LoadU(d, from + v * kLanes<T>), d, to + v * kLanes<T>);
        });
      }
    });
    return;
  }
#if HWY_TARGET != HWY_SCALAR
  if constexpr (sizeof(T) == 4) {
    for (; p.row_stride == 1 && used == width && rows.size() >= 4;
         rows.begin += 4, from += 4, to += 4 * width) {
      constexpr int kRows = std::min<int>(kLanes<T>, 8);
      for (int64_t i = 0; i < width; i += kRows) {
        Transpose4<kRows>(from + i * p.column_stride, p.column_stride, to + i, width);
      }
    }
  }
#endif
  for (int64_t left = rows.size(); left > 0; --left, from += p.row_stride, to += width) {
    if (used < width) hn::StoreU(hn::Zero(d), d, to + width - kLanes<T>);
    if (p.column_stride == 1) {
      CopyElements(from, to, used);
    } else {
#pragma GCC unroll 8
      for (int64_t i = 0; i < used; ++i) to[i] = from[i * p.column_stride];
    }
  }
}

template <typename T>
void Pack(const Packing<T>& given) {
  const Packing<T> p = given;  // A copy, which the stores cannot alias.
  const int64_t block = p.column_stride == 1 ? 8 : p.rows;
  for (int64_t row = 0; row < p.rows; row += block) {
    for (int64_t column = 0, width = 0; column < p.columns; column += width) {
      width = PanelVectors<T>(p.columns - column) * kLanes<T>;
      // Weights are seldom cached, and these runs are too short for the processor's own
      // prefetching.
      const T* const here = p.b + row * p.row_stride + column * p.column_stride;
      if (p.column_stride == 1 && row + 2 * block <= p.rows) {
        Prefetch(Rows<T>{here + block * p.row_stride, p.row_stride, block, width});
      } else if (p.column_stride != 1 && column + 2 * width <= p.columns) {
        Prefetch(Rows<T>{here + width * p.column_stride, p.column_stride, width, p.rows});
      }
      PackPanel(p, {row, std::min(row + block, p.rows)}, column, width);
    }
  }
}

template <typename T, class V>
HWY_INLINE void StoreSum(V sum, T* to, int64_t count, bool accumulate) {
  const hn::ScalableTag<T> d;
  if (count >= kLanes<T>) {
    hn::StoreU(accumulate ? hn::Add(sum, hn::LoadU(d, to)) : sum, d, to);
    return;
  }
  HWY_ALIGN T lanes[kLanes<T>];
  hn::Store(sum, d, lanes);
  ForEachVector<T>(count, [&](auto narrow, int64_t i) HWY_ATTR {
    const auto part = hn::LoadU(narrow, lanes + i);
    hn::StoreU(accumulate ? hn::Add(part, hn::LoadU(narrow, to + i)) : part, narrow, to + i);
  });
}

// Goes through some rows, a cache line at a time, and then repeats the last.
template <typename T>
class RowFetcher {
 public:
  explicit RowFetcher(const Rows<T>& rows)
      : rows_(rows), next_(rows.first), end_(rows.first + rows.width) {}

  HWY_INLINE void FetchLine() {
    __builtin_prefetch(next_, 0, 2);
    next_ += 64 / sizeof(T);
    if (HWY_LIKELY(next_ < end_)) return;
    if (--rows_.count > 0) end_ += rows_.stride;
    next_ = end_ - rows_.width;
  }

 private:
  Rows<T> rows_;
  const T* next_;
  const T* end_;
};

template <typename T, int kVectors, int kRows>
HWY_INLINE void MultiplyTile(const Product<T>& p, int64_t row, int64_t column,
                             RowFetcher<T>& fetcher) {
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> sums[kRows][kVectors];
  const T* a[kRows];
  Unrolled<kRows>([&](int r) REFLUID_INLINED {
    a[r] = p.a + p.a_rows[row + r];
    Prefetch(Rows<T>{p.c + p.c_rows[row + r] + column, 0, 1, kVectors * kLanes<T>});
    Unrolled<kVectors>([&](int v) REFLUID_INLINED {
      sums[r][v] = p.bias == nullptr ? hn::Zero(d) : hn::LoadU(d, p.bias + column + v * kLanes<T>);
    });
  });
  SumTile(sums, a, p.a_step, p.segments, p.packed_b + column * p.depth,
          [&]() REFLUID_INLINED { fetcher.FetchLine(); });

  const int64_t last_count = p.columns - column - (kVectors - 1) * kLanes<T>;
  const bool accumulate = p.accumulate;
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) {
    T* c = p.c + p.c_rows[row + r] + column;
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      StoreSum(sums[r][v], c + v * kLanes<T>, v + 1 < kVectors ? kLanes<T> : last_count,
               accumulate);
    }
  }
}

template <typename T, int kVectors, int kRows = TileRows(kVectors)>
HWY_NOINLINE void MultiplyPanel(const Product<T>& p, Range rows, int64_t column,
                                RowFetcher<T>& fetcher) {
  for (; rows.size() >= kRows; rows.begin += kRows) {
    MultiplyTile<T, kVectors, kRows>(p, rows.begin, column, fetcher);
  }
  if constexpr (kRows > 1) {
    if (rows.size() > 0) MultiplyPanel<T, kVectors, NextTileRows(kRows)>(p, rows, column, fetcher);
  }
}

template <typename T>
void Multiply(const Product<T>& p) {
  // A multiple of every tile's height, and few enough rows of A to stay cached across the panels.
  constexpr int64_t kBlockRows = 72;
  RowFetcher<T> fetcher(p.upcoming.count * p.upcoming.width > 0 ? p.upcoming
                                                                : Rows<T>{p.packed_b, 0, 1, 1});

  for (int64_t row = 0; row < p.rows; row += kBlockRows) {
    const Range rows = {row, std::min(row + kBlockRows, p.rows)};
    for (int64_t column = 0; column < p.columns;) {
      const int vectors = PanelVectors<T>(p.columns - column);
      WithPanelVectors(
          vectors, [&](auto count) HWY_ATTR { MultiplyPanel<T, count>(p, rows, column, fetcher); });
      column += vectors * kLanes<T>;
    }
  }
}
