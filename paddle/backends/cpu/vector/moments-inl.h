// Included by routines.cc, once for each vector level.

// Merges kRows more rows into the moments of `done` rows.
template <int kRows>
HWY_INLINE void MergeRows(const Rows<float>& rows, int64_t done, float* means, float* squares) {
  const hn::ScalableTag<float> d;
  const float share = kRows / static_cast<float>(done + kRows);
  const float* const first = rows.first + done * rows.stride;
  for (int64_t i = 0; i < rows.width; i += kLanes<float>) {
    const auto old_mean = hn::LoadU(d, means + i);
    hn::Vec<decltype(d)> x[kRows];
    auto sum = hn::Zero(d);
    Unrolled<kRows>([&](int r) REFLUID_INLINED {
      sum = hn::Add(sum, x[r] = hn::LoadU(d, first + r * rows.stride + i));
    });
    const auto mean = hn::Mul(sum, hn::Set(d, 1.0F / kRows));
    const auto gap = hn::Sub(mean, old_mean);
    auto more = hn::Mul(hn::Mul(gap, hn::Set(d, share * static_cast<float>(done))), gap);
    Unrolled<kRows>([&](int r) REFLUID_INLINED {
      more = hn::MulAdd(hn::Sub(x[r], mean), hn::Sub(x[r], mean), more);
    });
    hn::StoreU(hn::MulAdd(gap, hn::Set(d, share), old_mean), d, means + i);
    hn::StoreU(hn::Add(more, hn::LoadU(d, squares + i)), d, squares + i);
  }
}

void MomentsOfColumns(const Rows<float>& given, float* means, float* squares) {
  constexpr int kAtOnce = 8;
  const Rows<float> rows = given;
  std::fill_n(means, rows.width, 0);
  std::fill_n(squares, rows.width, 0);
  int64_t done = 0;
  for (; done + kAtOnce <= rows.count; done += kAtOnce)
    MergeRows<kAtOnce>(rows, done, means, squares);
  for (; done < rows.count; ++done) MergeRows<1>(rows, done, means, squares);
}
