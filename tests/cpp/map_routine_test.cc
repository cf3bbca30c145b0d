#include "paddle/backends/cpu/map_routine.h"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "paddle/backends/cpu/backend.h"
#include "paddle/base/flags.h"

namespace refluid::cpu {
namespace {

using enum MapFunction;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
const std::vector<float> kEdges = {
    0,  1,   -1, 0.5F, -0.5F, 2.5F,  -2.5F,  1e-4F,     -1e-4F,     1e-30F, 20, -20,
    88, -87, 89, 200,  -200,  1e30F, -1e30F, kInfinity, -kInfinity, NAN,    3};

class MapRoutineTest : public testing::TestWithParam<std::string> {
  void SetUp() override { SetFlag("FLAGS_cpu_vector_level", GetParam()); }
  void TearDown() override { SetFlag("FLAGS_cpu_vector_level", ""); }
};

// Compares with the same function in double precision, over every pair of operands.
void ExpectMatches(MapFunction function, double (*reference)(double, double),
                   const std::vector<float>& lefts, const std::vector<float>& rights) {
  std::vector<float> a;
  std::vector<float> b;
  for (const float right : rights) {
    a.insert(a.end(), lefts.begin(), lefts.end());
    b.resize(a.size(), right);
  }
  std::vector<float> out(a.size());
  FindMapRoutine(function, DType::kFloat32, DType::kFloat32)(a.data(), b.data(), nullptr,
                                                             out.data(), std::ssize(a));
  for (size_t i = 0; i < a.size(); ++i) {
    const auto expected = static_cast<float>(reference(a[i], b[i]));
    const float tolerance = std::isfinite(expected) ? 5e-7F * std::abs(expected) + 2e-38F : 0;
    ASSERT_THAT(out[i], testing::NanSensitiveFloatNear(expected, tolerance))
        << NameOf(function) << " of " << a[i] << ", " << b[i];
  }
}

TEST_P(MapRoutineTest, FunctionsOfOneOperandMatchLibm) {
  std::vector<float> inputs = kEdges;
  for (int i = -4000; i <= 4000; ++i) inputs.push_back(static_cast<float>(i * std::abs(i)) / 2e5F);
  const std::pair<MapFunction, double (*)(double, double)> cases[] = {
      {kNegate, [](double x, double) { return -x; }},
      {kAbs, [](double x, double) { return std::abs(x); }},
      {kFloor, [](double x, double) { return std::floor(x); }},
      {kCeil, [](double x, double) { return std::ceil(x); }},
      {kRound, [](double x, double) { return std::round(x); }},
      {kRelu, [](double x, double) { return std::isnan(x) ? x : std::max(x, 0.0); }},
      {kSqrt, [](double x, double) { return std::sqrt(x); }},
      {kExp, [](double x, double) { return std::exp(x); }},
      {kLog, [](double x, double) { return std::log(x); }},
      {kLog1p, [](double x, double) { return std::log1p(x); }},
      {kTanh, [](double x, double) { return std::tanh(x); }},
      {kSigmoid, [](double x, double) { return 1 / (1 + std::exp(-x)); }},
      {kErf, [](double x, double) { return std::erf(x); }},
      {kSin, [](double x, double) { return std::sin(x); }},
      {kCos, [](double x, double) { return std::cos(x); }},
      {kAsin, [](double x, double) { return std::asin(x); }},
      {kAcos, [](double x, double) { return std::acos(x); }},
      {kAtan, [](double x, double) { return std::atan(x); }},
  };
  for (const auto& [function, reference] : cases) ExpectMatches(function, reference, inputs, {0});
}

TEST_P(MapRoutineTest, FunctionsOfTwoOperandsMatchLibm) {
  const std::pair<MapFunction, double (*)(double, double)> cases[] = {
      {kAdd, [](double a, double b) { return a + b; }},
      {kSubtract, [](double a, double b) { return a - b; }},
      {kMultiply, [](double a, double b) { return a * b; }},
      {kDivide, [](double a, double b) { return a / b; }},
      {kDivideOrZero, [](double a, double b) { return b == 0 ? 0 : a / b; }},
      {kRemainder, [](double a, double b) { return std::fmod(a, b); }},
      {kPow, [](double a, double b) { return std::pow(a, b); }},
      {kMaximum, [](double a, double b) { return std::isunordered(a, b) ? NAN : std::max(a, b); }},
      {kMinimum, [](double a, double b) { return std::isunordered(a, b) ? NAN : std::min(a, b); }},
      {kWherePositive, [](double a, double b) { return a > 0 ? b : 0; }},
  };
  for (const auto& [function, reference] : cases) {
    ExpectMatches(function, reference, kEdges, kEdges);
  }
}

INSTANTIATE_TEST_SUITE_P(, MapRoutineTest, testing::ValuesIn(VectorLevels()),
                         [](const auto& level) { return level.param; });

TEST(IntegerRoutineTest, DivisionNeverTraps) {
  const std::vector<int32_t> a = {INT32_MIN, 7, -7};
  const std::vector<int32_t> b = {-1, 0, 2};
  std::vector<int32_t> out(3);
  FindMapRoutine(kDivide, DType::kInt32, DType::kInt32)(a.data(), b.data(), nullptr, out.data(), 3);
  EXPECT_THAT(out, testing::ElementsAre(INT32_MIN, 0, -3));
  FindMapRoutine(kRemainder, DType::kInt32, DType::kInt32)(a.data(), b.data(), nullptr, out.data(),
                                                           3);
  EXPECT_THAT(out, testing::ElementsAre(0, 0, -1));
}

TEST(IntegerRoutineTest, ConversionSaturates) {
  const std::vector<float> x = {1e30F, -kInfinity, NAN, -2.9F};
  std::vector<int32_t> out(4);
  FindMapRoutine(kConvert, DType::kFloat32, DType::kInt32)(x.data(), nullptr, nullptr, out.data(),
                                                           4);
  EXPECT_THAT(out, testing::ElementsAre(INT32_MAX, INT32_MIN, 0, -2));
}

}  // namespace
}  // namespace refluid::cpu
