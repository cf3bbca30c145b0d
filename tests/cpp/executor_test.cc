#include "paddle/executor/executor.h"

#include <gmock/gmock.h>

#include "paddle/operators/add_op.h"
#include "paddle/operators/backward.h"
#include "tests/cpp/errors.h"

namespace refluid {
namespace {

using testing::ElementsAre;

Tensor Floats(Shape shape, const std::vector<float>& elements) {
  return Tensor::CopyOf(DType::kFloat32, std::move(shape), elements.data());
}

std::vector<float> Elements(const Tensor& tensor) {
  return {tensor.data<float>(), tensor.data<float>() + tensor.size()};
}

// loss = mean(x w), trained by SGD at a rate of 1.
class ExecutorTest : public testing::Test {
 protected:
  ExecutorTest() {
    *program.DeclareVar(0, "x") = {.name = "x", .shape = {-1, 2}, .stop_gradient = true};
    *program.DeclareVar(0, "w") = {.name = "w", .shape = {2, 1}, .persistable = true};
    *program.DeclareVar(0, "rate") = {.name = "rate", .shape = {1}, .persistable = true};
    Append({"mul", {{"X", {"x"}}, {"Y", {"w"}}}, {{"Out", {"y"}}}});
    Append({"mean", {{"X", {"y"}}}, {{"Out", {"loss"}}}});
    AppendGradients(program, {.targets = {"loss"}, .target_gradients = {""}, .is_loss = true});
    Append({"sgd",
            {{"Param", {"w"}}, {"Grad", {"w@GRAD"}}, {"LearningRate", {"rate"}}},
            {{"ParamOut", {"w"}}}});
    weight() = Floats({2, 1}, {1, 10});
    scope.Var("rate")->Get<Tensor>() = Floats({1}, {1});
  }

  void Append(OpDesc op) {
    for (const std::string& name : AllNames(op.outputs)) program.DeclareVar(0, name);
    AddOp(program, 0, program.block(0).ops.size(), std::move(op));
  }

  std::vector<float> Step(const Tensor& x) {
    return Elements(executor.Run(program, scope, {{"x"}, {x}, {"loss"}}, host).at(0));
  }

  Tensor& weight() { return scope.Var("w")->Get<Tensor>(); }

  Program program;
  Scope scope;
  Executor executor;
  Host host;
};

TEST_F(ExecutorTest, TrainsInPlaceAsTheBatchSizeChanges) {
  const float* memory = weight().data<float>();
  EXPECT_THAT(Step(Floats({2, 2}, {1, 2, 3, 4})), ElementsAre(32));
  EXPECT_THAT(Elements(weight()), ElementsAre(-1, 7));
  EXPECT_THAT(Step(Floats({1, 2}, {2, 1})), ElementsAre(5));
  EXPECT_THAT(Elements(weight()), ElementsAre(-3, 6));
  EXPECT_EQ(weight().data<float>(), memory);
}

TEST_F(ExecutorTest, LeavesSharedMemoryAlone) {
  const Tensor snapshot = weight();
  Step(Floats({1, 2}, {2, 1}));
  EXPECT_THAT(Elements(snapshot), ElementsAre(1, 10));
  EXPECT_THAT(Elements(weight()), ElementsAre(-1, 9));
}

TEST_F(ExecutorTest, NoticesThatAVariableIsGone) {
  Step(Floats({1, 2}, {2, 1}));
  scope.Erase("w");
  EXPECT_THAT([&] { Step(Floats({1, 2}, {2, 1})); }, FailsWith("not initialized: w"));
}

TEST_F(ExecutorTest, ABadSizeAfterGoodOnesShowsItsOwnValues) {
  Step(Floats({1, 2}, {2, 1}));
  EXPECT_THAT([&] { Step(Floats({1, 3}, {1, 2, 3})); }, FailsWith("[1, 3] by [2, 1]"));
  EXPECT_THAT(Elements(weight()), ElementsAre(-1, 9));
}

TEST_F(ExecutorTest, PairsGradOpsThatHaveNoIds) {
  for (const auto& op : program.Edit(0).ops) op->forward_id = -1;
  Step(Floats({1, 2}, {2, 1}));
  EXPECT_THAT(Elements(weight()), ElementsAre(-1, 9));
}

}  // namespace
}  // namespace refluid
