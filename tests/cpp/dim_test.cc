#include <gmock/gmock.h>

#include <algorithm>

#include "paddle/graph/builder.h"
#include "paddle/graph/graph.h"
#include "tests/cpp/errors.h"

namespace refluid {
namespace {

class DimTest : public testing::Test {
 protected:
  SizeValues Replay(int64_t new_n) {
    SizeValues values;
    values[n.id()] = new_n;
    values[unknown.id()] = 0;
    return values;
  }
  int64_t ValueAt(int64_t new_n, Dim dim) { return graph.sizes.EvaluateOne(dim, Replay(new_n)); }
  bool GuardsHold(int64_t new_n) {
    return std::ranges::all_of(graph.sizes.guards(),
                               [&](Dim guard) { return ValueAt(new_n, guard) != 0; });
  }

  Graph graph;
  Graph::Building building{graph};
  Dim n = graph.sizes.NewSymbol(10);
  Dim unknown = graph.sizes.NewSymbol();
};

TEST_F(DimTest, ArithmeticReplaysForNewSizes) {
  const Dim size = Max((n - 3) / 2, 1) * 4;
  EXPECT_EQ(size.hint(), 12);
  EXPECT_EQ(ValueAt(21, size), 36);
  EXPECT_EQ(ValueAt(0, size), 4);
}

TEST_F(DimTest, DivisionRoundsDown) {
  EXPECT_EQ((Dim(-7) / 2).hint(), -4);
  EXPECT_EQ((Dim(-7) % 2).hint(), 1);
}

TEST_F(DimTest, AKnownFactIsGuarded) {
  EXPECT_FALSE(Known(n == 3));
  EXPECT_TRUE(GuardsHold(5));
  EXPECT_TRUE(Known(n > 5));
  EXPECT_TRUE(GuardsHold(6));
  EXPECT_FALSE(GuardsHold(5));
}

TEST_F(DimTest, ARequirementOnAnUnknownSizeWaitsForIt) {
  EXPECT_EQ(Decide(unknown == n), std::nullopt);
  Require(unknown + 4 == n, unknown, " is not 4 below ", n);
  const SizeCheck& check = graph.size_checks.at(0);
  EXPECT_EQ(ValueAt(4, check.holds), 1);
  EXPECT_EQ(ValueAt(5, check.holds), 0);
  EXPECT_EQ(graph.sizes.Fill(check.message, Replay(5)), "0 is not 4 below 5");
}

TEST_F(DimTest, ABrokenRequirementShowsTheSizes) {
  EXPECT_THAT([&] { Require(n == 3, "got ", Dims{n, unknown}); }, FailsWith("got [10, -1]"));
}

TEST_F(DimTest, OverflowIsAnError) {
  EXPECT_THAT([&] { n* INT64_MAX; }, FailsWith("too large"));
}

TEST_F(DimTest, SizesComputedFromShapesNeedNoStage) {
  const Value shape = SizesToValue({n, 6}, DType::kInt32);
  const Dims sizes = ValueToSizes(Concat({Slice(shape, 0, 1, 1), Slice(shape, 0, 0, 1) * 2}, 0));
  EXPECT_EQ(Text(sizes), "[6, 20]");
  EXPECT_EQ(graph.checks.size(), 0);

  EXPECT_EQ(Text(ValueToSizes(graph.AddInput({DType::kInt32, {2}}))), "[-1, -1]");
  EXPECT_EQ(graph.checks.size(), 1);
}

}  // namespace
}  // namespace refluid
