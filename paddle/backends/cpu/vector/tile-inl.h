// Included once for each vector level. The core of every matrix product.
//
// B is packed into panels of a few vectors' width, each with its rows end to end. A tile of C stays
// in three quarters of the registers while it sums broadcast elements of A times rows of one panel.

constexpr int kTileVectors = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 12 : 24;
constexpr int kMaxPanelVectors = kTileVectors == 12 ? 3 : 4;

// Each row of A takes a general register.
constexpr int TileRows(int vectors) { return std::min(kTileVectors / vectors, 8); }

// The height to go on with once fewer than `rows` are left.
constexpr int NextTileRows(int rows) { return rows > 4 ? 4 : rows - 1; }

// Three vectors make the tile that loads least. No panel is left with one.
template <typename T>
int PanelVectors(int64_t columns_left) {
  const int64_t vectors = CeilDiv(columns_left, kLanes<T>);
  if (vectors <= kMaxPanelVectors) return static_cast<int>(vectors);
  if (kMaxPanelVectors == 4) return vectors == 5 || vectors % 3 == 0 ? 3 : 4;
  return vectors == 4 ? 2 : 3;
}

// Calls `body` with the number of a panel's vectors as a constant.
template <int kVectors = kMaxPanelVectors, typename Body>
HWY_INLINE void WithPanelVectors(int64_t vectors, const Body& body) {
  if (vectors == kVectors) return body(std::integral_constant<int, kVectors>());
  if constexpr (kVectors > 1) WithPanelVectors<kVectors - 1>(vectors, body);
}

constexpr int kTermsPerRound = 4;

// Adds the segments' terms to `sums`, and calls `each_round` between them.
template <typename T, class V, int kRows, int kVectors, typename Callback>
HWY_INLINE void SumTile(V (&sums)[kRows][kVectors], const T* const (&a)[kRows], int64_t a_step,
                        std::span<const Segment> segments, const T* panel,
                        const Callback& each_round) {
  const hn::ScalableTag<T> d;
  constexpr int64_t kWidth = kVectors * kLanes<T>;
  const auto add_term = [&](int64_t k, const T* b) REFLUID_INLINED {
    V right[kVectors];
    Unrolled<kVectors>([&](int v) REFLUID_INLINED {
      right[v] = hn::LoadU(d, b + v * kLanes<T>);
      // With a cache line in each vector, the processor's own prefetching falls behind.
      if constexpr (sizeof(V) == 64 && kVectors > 2)
        __builtin_prefetch(b + 8 * kWidth + v * kLanes<T>);
    });
    Unrolled<kRows>([&](int r) REFLUID_INLINED {
      const V left = hn::Set(d, a[r][k]);
      Unrolled<kVectors>(
          [&](int v) REFLUID_INLINED { sums[r][v] = hn::MulAdd(left, right[v], sums[r][v]); });
    });
  };

  for (const Segment& segment : segments) {
    const T* b = panel + segment.b * kWidth;
    const T* const end = b + segment.length * kWidth;
    int64_t k = segment.a;
    // When another thread shares the core, the count of instructions sets the speed.
    if constexpr (kRows == TileRows(kVectors)) {
      for (const T* stop = end - segment.length % kTermsPerRound * kWidth; b != stop;) {
        each_round();
#pragma GCC unroll 4
        for (int i = 0; i < kTermsPerRound; ++i, k += a_step, b += kWidth) {
          asm("" : "+r"(k));  // Keeps one index for all the rows, instead of a pointer for each.
          add_term(k, b);
        }
      }
    }
    for (; b != end; k += a_step, b += kWidth) add_term(k, b);
  }
}
