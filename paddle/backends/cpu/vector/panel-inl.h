// Included by layer_routines.cc, once for each vector level. Products with packed weights.

int64_t PanelWidth(int64_t columns_left) { return PanelVectors<float>(columns_left) * kFloats; }

// Walks through the upcoming weights as the tiles go through the present ones.
struct Prefetcher {
  const char* next;
  int64_t step;
};

HWY_NOINLINE void FinishRaggedRow(const PanelProduct& p, const float* sums, int64_t row) {
  ForEachVector<float>(p.columns, [&](auto d, int64_t i) REFLUID_INLINED {
    Finish(d, hn::LoadU(d, sums + i), p.epilogue, p.c, row * p.c_stride + i);
  });
}

template <int kVectors, int kRows>
HWY_INLINE void MultiplyTile(const PanelProduct& p, int64_t row, Prefetcher& prefetcher) {
  const Floats d;
  hn::Vec<Floats> sums[kRows][kVectors];
  const auto for_each_sum = [&](const auto& body) REFLUID_INLINED {
    Unrolled<kRows>([&](int r) REFLUID_INLINED {
      Unrolled<kVectors>([&](int v) REFLUID_INLINED { body(sums[r][v], r, v * kFloats); });
    });
  };
  const float* a[kRows];
  Unrolled<kRows>([&](int r) REFLUID_INLINED { a[r] = p.a + p.a_rows[row + r]; });
  for_each_sum([&](auto& sum, int, int64_t i)
                   REFLUID_INLINED { sum = LoadBias(d, p.epilogue, i); });
  SumTile(sums, a, 1, p.segments, p.panel, [&]() REFLUID_INLINED {
    __builtin_prefetch(prefetcher.next, 0, 2);
    prefetcher.next += prefetcher.step;
  });

  if (p.columns < kVectors * kFloats) {
    HWY_ALIGN float tile[kRows][kVectors * kFloats];
    for_each_sum([&](auto sum, int r, int64_t i)
                     REFLUID_INLINED { hn::Store(sum, d, tile[r] + i); });
    for (int r = 0; r < kRows; ++r) FinishRaggedRow(p, tile[r], row + r);
    return;
  }
  const int64_t stride = p.c_stride;
  if (p.epilogue.addend != nullptr) {
    const float* const addend = p.epilogue.addend + row * stride;
    for_each_sum([&](auto& sum, int r, int64_t i) REFLUID_INLINED {
      sum = hn::Add(sum, hn::LoadU(d, addend + r * stride + i));
    });
  }
  float* const c = p.c + row * stride;
  WithActivation(d, p.epilogue.activation, [&](auto activate) REFLUID_INLINED {
    for_each_sum([&](auto sum, int r, int64_t i)
                     REFLUID_INLINED { hn::StoreU(activate(sum), d, c + r * stride + i); });
  });
}

template <int kVectors, int kRows = TileRows(kVectors)>
HWY_NOINLINE void MultiplyRows(const PanelProduct& p, int64_t row = 0) {
  const int64_t tiles = (std::ssize(p.a_rows) - row) / kRows;
  const int64_t rounds = std::max<int64_t>(tiles * (p.terms / kTermsPerRound), 1);
  Prefetcher prefetcher = {reinterpret_cast<const char*>(p.upcoming.data()),
                           static_cast<int64_t>(p.upcoming.size_bytes()) / rounds};
  for (int64_t tile = 0; tile < tiles; ++tile, row += kRows) {
    MultiplyTile<kVectors, kRows>(p, row, prefetcher);
  }
  if constexpr (kRows > 1) {
    if (row < std::ssize(p.a_rows)) MultiplyRows<kVectors, NextTileRows(kRows)>(p, row);
  }
}

void MultiplyPanel(const PanelProduct& p) {
  WithPanelVectors(CeilDiv(p.columns, kFloats),
                   [&](auto vectors) HWY_ATTR { MultiplyRows<vectors>(p); });
}
