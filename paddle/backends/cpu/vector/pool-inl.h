// Included by routines.cc, once for each vector level. Max pooling, vectorised over the channels.

template <typename T, class D>
HWY_INLINE void MaxOfWindow(D d, const PoolRow<T>& row, Range columns, int64_t channel,
                            int64_t at) {
  using Index = LaneIndex<T>;
  const hn::Rebind<Index, D> di;
  const auto offset = [&](int64_t y, int64_t x) {
    return (y * row.width + x) * row.channels + channel;
  };
  auto best = hn::LoadU(d, row.image + offset(row.rows.begin, columns.begin));
  auto where = hn::Set(di, static_cast<Index>(offset(row.rows.begin, columns.begin)));
  for (int64_t y = row.rows.begin; y < row.rows.end; ++y) {
    for (int64_t x = columns.begin + (y == row.rows.begin); x < columns.end; ++x) {
      const auto value = hn::LoadU(d, row.image + offset(y, x));
      const auto wins = hn::Or(hn::Gt(value, best), hn::IsNaN(value));
      best = hn::IfThenElse(wins, value, best);
      where = hn::IfThenElse(hn::RebindMask(di, wins),
                             hn::Set(di, static_cast<Index>(offset(y, x))), where);
    }
  }
  hn::StoreU(best, d, row.maxima + at);
  hn::StoreU(hn::Add(where, hn::Iota(di, 0)), di, row.indices + at);
}

template <typename T>
void MaxPool(const PoolRow<T>& given) {
  const PoolRow<T> row = given;  // A copy, which the stores cannot alias.
  int64_t at = 0;
  for (const Range columns : row.columns) {
    if (row.rows.size() <= 0 || columns.size() <= 0) {
      std::fill_n(row.maxima + at, row.channels, std::numeric_limits<T>::lowest());
      std::fill_n(row.indices + at, row.channels, -1);
    } else if (row.channels >= kLanes<T>) {
      // The last vector overlaps the one before, which is cheaper than a narrow tail.
      for (int64_t next = 0; next < row.channels; next += kLanes<T>) {
        const int64_t channel = std::min(next, row.channels - kLanes<T>);
        MaxOfWindow(hn::ScalableTag<T>(), row, columns, channel, at + channel);
      }
    } else {
      ForEachVector<T>(row.channels, [&](auto d, int64_t channel) HWY_ATTR {
        MaxOfWindow(d, row, columns, channel, at + channel);
      });
    }
    at += row.channels;
  }
}
