#include <gmock/gmock.h>
#include <malloc.h>
#include <paddle_inference_api.h>

#include <future>

#include "paddle/operators/add_op.h"
#include "paddle/program/saved_variables.h"
#include "paddle/program/wire_format.h"
#include "tests/cpp/errors.h"

namespace refluid {
namespace {

using paddle::PaddlePredictor;
using paddle::PaddleTensor;
using paddle_infer::PlaceType;
using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;

constexpr int kFilters = 16;

// Ones as a 3x3 filter, then a batch norm that computes (x - 1) / 2 * 4 + 3. It also counts runs.
paddle::AnalysisConfig Model() {
  Program program;
  const auto append = [&](OpDesc op) {
    for (const std::string& name : AllNames(op.outputs)) program.DeclareVar(0, name);
    AddOp(program, 0, program.block(0).ops.size(), std::move(op));
  };
  std::string weights;
  const auto add_weight = [&](const std::string& name, const Shape& shape, float value) {
    *program.DeclareVar(0, name) = {.name = name, .shape = shape, .persistable = true};
    const std::vector<float> elements(NumElements(shape), value);
    WriteRecord(Tensor::CopyOf(DType::kFloat32, shape, elements.data()),
                [&](std::string_view bytes) { weights += bytes; });
  };
  add_weight("bias", {kFilters}, 3);
  add_weight("filter", {kFilters, 1, 3, 3}, 1);
  add_weight("mean", {kFilters}, 1);
  add_weight("runs", {1}, 0);
  add_weight("scale", {kFilters}, 4);
  add_weight("variance", {kFilters}, 4);
  *program.DeclareVar(0, "x") = {.name = "x", .shape = {-1, 1, -1, -1}};
  program.DeclareVar(0, "feed")->kind = VarKind::kFeedMinibatch;
  program.DeclareVar(0, "fetch")->kind = VarKind::kFetchList;

  program.AppendOp(0, {"feed", {{"X", {"feed"}}}, {{"Out", {"x"}}}, {{"col", 0}}});
  append({"conv2d", {{"Input", {"x"}}, {"Filter", {"filter"}}}, {{"Output", {"sums"}}}});
  append({"batch_norm",
          {{"X", {"sums"}},
           {"Scale", {"scale"}},
           {"Bias", {"bias"}},
           {"Mean", {"mean"}},
           {"Variance", {"variance"}}},
          {{"Y", {"y"}}, {"MeanOut", {"mean"}}, {"VarianceOut", {"variance"}}}});
  append({"increment", {{"X", {"runs"}}}, {{"Out", {"runs"}}}});
  program.AppendOp(0, {"fetch", {{"X", {"y"}}}, {{"Out", {"fetch"}}}, {{"col", 0}}});
  program.AppendOp(0, {"fetch", {{"X", {"runs"}}}, {{"Out", {"fetch"}}}, {{"col", 1}}});

  const std::string bytes = SerializeProgram(program);
  paddle::AnalysisConfig config;
  config.SetModelBuffer(bytes.data(), bytes.size(), weights.data(), weights.size());
  config.SetCpuMathLibraryNumThreads(2);
  return config;
}

auto IsResultFor(float pixel) { return Each(FloatNear(18 * pixel + 1, 1e-2)); }

std::vector<float> Elements(const PaddleTensor& tensor) {
  const auto* first = static_cast<const float*>(tensor.data.data());
  return {first, first + tensor.data.length() / sizeof(float)};
}

std::vector<PaddleTensor> RunTensors(PaddlePredictor& predictor, int height, int width,
                                     float pixel) {
  std::vector<float> image(height * width, pixel);
  std::vector<PaddleTensor> outputs;
  predictor.Run({{"", {1, 1, height, width}, {image.data(), image.size() * sizeof(float)}}},
                &outputs);
  return outputs;
}

std::vector<float> RunHandles(PaddlePredictor& predictor, int height, int width, float pixel) {
  const auto input = predictor.GetInputTensor("x");
  input->Reshape({1, 1, height, width});
  input->copy_from_cpu(std::vector(height * width, pixel).data());
  predictor.ZeroCopyRun();
  std::vector<float> result(kFilters * (height - 2) * (width - 2));
  predictor.GetOutputTensor("y")->copy_to_cpu(result.data());
  return result;
}

// Waits for all, and throws what any has thrown.
void OnThreads(int count, const std::function<void(int)>& work) {
  std::vector<std::future<void>> threads(count);
  for (int i = 0; i < count; ++i) threads[i] = std::async(std::launch::async, work, i);
  for (auto& thread : threads) thread.get();
}

TEST(InferenceTest, RunFillsNamedTensors) {
  const auto predictor =
      paddle::CreatePaddlePredictor<paddle::AnalysisConfig, paddle::PaddleEngineKind::kAnalysis>(
          Model());
  const std::vector<PaddleTensor> outputs = RunTensors(*predictor, 3, 4, 2);
  EXPECT_EQ(outputs.at(0).name, "y");
  EXPECT_EQ(outputs[0].dtype, paddle::FLOAT32);
  EXPECT_THAT(outputs[0].shape, ElementsAre(1, kFilters, 1, 2));
  EXPECT_THAT(Elements(outputs[0]), testing::AllOf(testing::SizeIs(2 * kFilters), IsResultFor(2)));
}

TEST(InferenceTest, AnInputIsWrittenInPlaceOrBorrowed) {
  paddle_infer::services::PredictorPool pool(Model(), 2);
  paddle_infer::Predictor& predictor = *pool.Retrive(1);
  const auto input = predictor.GetInputHandle("x");
  const auto result = [&] {
    predictor.Run();
    PlaceType place = PlaceType::kUNK;
    int size = 0;
    const float* first = predictor.GetOutputHandle("y")->data<float>(&place, &size);
    EXPECT_EQ(size, kFilters);
    return std::vector(first, first + size);
  };
  input->Reshape({1, 1, 3, 3});
  float* pixels = input->mutable_data<float>(PlaceType::kCPU);
  for (const float pixel : {1, 5}) {
    std::fill_n(pixels, 9, pixel);
    EXPECT_THAT(result(), IsResultFor(pixel));
  }
  std::vector<float> lent(9);
  input->ShareExternalData(lent.data(), {1, 1, 3, 3}, PlaceType::kCPU);
  std::ranges::fill(lent, 7);
  EXPECT_THAT(result(), IsResultFor(7));
  input->CopyFromCpu(std::vector<float>(9, 2).data());
  EXPECT_THAT(result(), IsResultFor(2));
  EXPECT_THAT(lent, Each(7));
}

TEST(InferenceTest, MistakesThrowAndLeaveThePredictorUsable) {
  PaddlePredictor predictor(Model());
  const auto input = predictor.GetInputTensor("x");
  const auto output = predictor.GetOutputTensor("y");
  float numbers[kFilters] = {};
  int64_t integers[kFilters] = {};
  EXPECT_THAT([&] { input->CopyFromCpu(numbers); }, FailsWith("Call Reshape on the input 'x'"));
  EXPECT_THAT([&] { input->Reshape({-1, 3}); }, FailsWith("negative size"));
  EXPECT_THAT([&] { output->CopyToCpu(numbers); }, FailsWith("'y' has no value yet"));
  EXPECT_THAT([&] { output->Reshape({1}); }, FailsWith("'y' is an output"));
  EXPECT_THAT([&] { predictor.ZeroCopyRun(); }, FailsWith("not in the feed: x"));

  RunHandles(predictor, 3, 3, 1);
  EXPECT_THAT([&] { output->CopyToCpu(integers); }, FailsWith("cannot be read as int64"));
  EXPECT_THAT([&] { input->mutable_data<float>(PlaceType::kGPU); }, FailsWith("kCPU"));
  input->SetLoD({{0, 2}});
  EXPECT_THAT([&] { predictor.ZeroCopyRun(); }, FailsWith("The LoD of 'x' is malformed"));
  input->SetLoD({});
  input->Reshape({1, 1, 30, 30});
  EXPECT_THAT([&] { predictor.ZeroCopyRun(); }, FailsWith("but not filled since"));

  std::vector<PaddleTensor> outputs;
  const std::vector<PaddleTensor> too_short = {{"", {1, 1, 3, 3}, paddle::PaddleBuf(8)}};
  EXPECT_THAT([&] { predictor.Run(too_short, &outputs); }, FailsWith("has 8 bytes, but float32"));
  EXPECT_THAT([&] { predictor.Run({}, &outputs); }, FailsWith("was given 0 tensors"));
  EXPECT_THAT([] { Model().EnableMkldnnBfloat16(); }, FailsWith("not supported"));
  EXPECT_THAT(RunHandles(predictor, 4, 4, 3), IsResultFor(3));
}

TEST(InferenceTest, AnErrorSpellsOutTheControlCharactersOfAName) {
  PaddlePredictor predictor(Model());
  const std::string name = std::string("a\x1b[2J\r") + '\0' + "\xff";
  EXPECT_THAT([&] { predictor.GetInputTensor(name); }, FailsWith(R"(a\x1b[2J\r\x00\xff)"));
}

TEST(InferenceTest, ABufferCopiesWhatItOwnsAndSharesWhatItBorrows) {
  const paddle::PaddleBuf owning(4);
  EXPECT_NE(paddle::PaddleBuf(owning).data(), owning.data());
  char memory[8];
  paddle::PaddleBuf borrowing(memory, 8);
  borrowing.Resize(2);
  borrowing.Resize(6);
  EXPECT_EQ(paddle::PaddleBuf(borrowing).data(), memory);
  EXPECT_EQ(borrowing.length(), 6);
  EXPECT_THAT([&] { borrowing.Resize(9); }, FailsWith("borrows 8 bytes cannot grow to 9"));
}

TEST(InferenceTest, ThreadsCloneAPredictorWhileItRuns) {
  PaddlePredictor parent(Model());
  OnThreads(8, [&](int thread) {
    const auto clone = parent.Clone();
    for (int size = 3; size < 60; size += 8) {
      EXPECT_THAT(RunHandles(*clone, size, 70, thread), IsResultFor(thread));
      EXPECT_THAT(Elements(RunTensors(parent, size, 5, -thread)[0]), IsResultFor(-thread));
    }
    EXPECT_THAT(Elements(RunTensors(*clone, 3, 3, 0)[1]), ElementsAre(8 + 1));
  });
  EXPECT_THAT(Elements(RunTensors(parent, 3, 3, 0)[1]), ElementsAre(8 * 8 + 1));
}

TEST(InferenceTest, ThreadsThatShareHandlesTakeTurns) {
  PaddlePredictor predictor(Model());
  OnThreads(4, [&](int) {
    for (int run = 0; run < 20; ++run) EXPECT_THAT(RunHandles(predictor, 9, 9, 2), IsResultFor(2));
  });
}

TEST(InferenceTest, ClonesAndHandlesOutliveTheirParentsOnOtherThreads) {
  for (int swap = 0; swap < 5; ++swap) {
    std::vector<std::unique_ptr<PaddlePredictor>> family;
    family.push_back(paddle::CreatePaddlePredictor(Model()));
    while (family.size() < 6) family.push_back(family.back()->Clone());
    if (swap % 2 == 0) family[0] = nullptr;
    OnThreads(6, [&](int thread) {
      if (family[thread] == nullptr) return;
      RunHandles(*family[thread], 3, 3, thread);
      const auto output = family[thread]->GetOutputTensor("y");
      family[thread] = nullptr;
      std::vector<float> result(kFilters);
      output->CopyToCpu(result.data());
      EXPECT_THAT(result, IsResultFor(thread));
    });
  }
}

TEST(InferenceTest, MemoryLevelsOffOver10000ShapesAndManyModels) {
  const auto allocated = [] {
    return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  if (allocated() == 0) GTEST_SKIP() << "A sanitizer has replaced the allocator.";
  PaddlePredictor predictor(Model());
  int64_t early = 0;
  for (int i = 0; i < 10000; ++i) {
    const int shape = i * 7919 % 10000;
    RunHandles(predictor, 3 + shape / 100, 3 + shape % 100, 1);
    RunTensors(predictor, 3 + shape % 100, 3 + shape / 100, 1);
    if (i % 20 == 0) RunHandles(*paddle::CreatePaddlePredictor(Model()), 3, 3, 1);
    if (i == 2000) early = allocated();
  }
  EXPECT_LT(allocated() - early, 500'000);
}

}  // namespace
}  // namespace refluid
