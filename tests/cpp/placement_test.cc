#include "paddle/executor/placement.h"

#include <gtest/gtest.h>

#include <random>

#include "paddle/tensor/allocation.h"

namespace refluid {
namespace {

TEST(PlacementTest, AChainNeedsTwoBuffers) {
  std::vector<Lifetime> chain(50);
  for (int i = 0; i < chain.size(); ++i) chain[i] = {1024, i, i + 1};
  EXPECT_EQ(PlaceBuffers(chain, kAlignment).bytes, 2048);
}

TEST(PlacementTest, LiveBuffersNeverOverlap) {
  std::mt19937 random(1);
  std::vector<Lifetime> buffers(300);
  for (Lifetime& buffer : buffers) {
    const int first = static_cast<int>(random() % 100);
    buffer = {random() % 5000, first, first + static_cast<int>(random() % 20)};
  }
  const auto [offsets, bytes] = PlaceBuffers(buffers, kAlignment);
  for (size_t i = 0; i < buffers.size(); ++i) {
    EXPECT_EQ(offsets[i] % kAlignment, 0);
    EXPECT_LE(offsets[i] + buffers[i].bytes, bytes);
    for (size_t j = 0; j < i; ++j) {
      if (buffers[i].last < buffers[j].first || buffers[j].last < buffers[i].first) continue;
      EXPECT_TRUE(offsets[i] + buffers[i].bytes <= offsets[j] ||
                  offsets[j] + buffers[j].bytes <= offsets[i]);
    }
  }
}

TEST(ArenaTest, ASizeThatCreepsUpSeldomMovesIt) {
  int moves = 0;
  for (size_t needed = 1000, held = 0; needed < 1'000'000; ++needed) {
    if (needed <= held) continue;
    held = GrownSize(held, needed);
    EXPECT_LE(held, needed + needed / 4);
    ++moves;
  }
  EXPECT_LT(moves, 40);
}

}  // namespace
}  // namespace refluid
