#include "paddle/backends/cpu/shared_work.h"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>
#include <vector>

namespace refluid::cpu {
namespace {

constexpr double kHeavy = 1e12;

TEST(SharedWorkTest, EachItemIsDoneOnce) {
  for (const double cycles : {0.0, 1e6, kHeavy}) {
    for (const int count : {0, 1, 3, 1001}) {
      std::vector<int> visits(count);
      ShareRuns(4, count, cycles, [&](int /*part*/, Range run) {
        for (int64_t i = run.begin; i < run.end; ++i) ++visits[i];
      });
      EXPECT_THAT(visits, testing::Each(1));
    }
  }
}

TEST(SharedWorkTest, OthersTakeOverFromAStalledPart) {
  constexpr int kCount = 100;
  std::atomic<int> done_by_the_other = 0;
  std::atomic<bool> has_ended = false;
  ShareItems(2, kCount, kHeavy, [&](Share& share) {
    while (share.part() == 1 && !has_ended) std::this_thread::yield();
    for (Range run = share.Next(); run.size() > 0; run = share.Next()) {
      if (share.part() == 0) done_by_the_other += static_cast<int>(run.size());
    }
    has_ended = true;
  });
  EXPECT_EQ(done_by_the_other, kCount - 1);
}

}  // namespace
}  // namespace refluid::cpu
