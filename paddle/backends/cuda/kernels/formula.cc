#include "paddle/backends/cuda/kernels/formula.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "paddle/base/text.h"

namespace refluid::cuda {
namespace {

std::string TypeName(DType dtype) {
  if (dtype == DType::kBool) return "bool";
  if (dtype == DType::kFloat16) return "Float16";
  if (dtype == DType::kBFloat16) return "BFloat16";
  if (dtype == DType::kFloat32) return "float";
  if (dtype == DType::kFloat64) return "double";
  return Text(dtype == DType::kUint8 ? "uint" : "int", 8 * SizeOf(dtype), "_t");
}

// "less_equal" is scalar::LessEqual.
std::string FunctionName(MapFunction function) {
  std::string name = "scalar::";
  char before = '_';
  for (const char letter : NameOf(function)) {
    if (letter != '_') name += before == '_' ? static_cast<char>(std::toupper(letter)) : letter;
    before = letter;
  }
  return name;
}

const char* IdentityOf(MapFunction reduction) {
  if (reduction == MapFunction::kMaximum) return "Lowest<Total>()";
  if (reduction == MapFunction::kMinimum) return "Highest<Total>()";
  return reduction == MapFunction::kMultiply ? "1" : "0";
}

// Every load comes before every store, so an output may be in an input's place.
std::string ComputeStatements(const LoopVariant& variant) {
  const Formula& formula = variant.formula;
  const auto tensor = [](DType dtype, int width, int index) {
    return Text("PackAt<", TypeName(dtype), ", ", width, ">(tensors[", index, "], at[", index,
                "])");
  };
  std::ostringstream before;
  std::ostringstream each;
  std::ostringstream after;
  int value = 0;
  for (const DType dtype : formula.inputs) {
    const bool packed = !std::ranges::binary_search(variant.unpacked, value);
    before << "    const auto in" << value << " = "
           << tensor(dtype, packed ? variant.width : 1, value) << ";\n";
    each << "      const auto v" << value << " = in" << value << ".items[" << (packed ? 'w' : '0')
         << "];\n";
    ++value;
  }
  for (const Formula::Step& step : formula.steps) {
    std::vector<std::string> operands;
    for (const int operand : step.operands) {
      if (operand >= 0) operands.push_back(Text("Widen(v", operand, ")"));
    }
    each << "      const auto v" << value++ << " = To<" << TypeName(step.dtype) << ">("
         << FunctionName(step.function) << '(' << Join(operands) << "));\n";
  }
  int stores = 0;
  int totals = 0;
  for (const Formula::Output& output : formula.outputs) {
    if (output.reduced) {
      const std::string total = Text("totals[", totals++, "].items[w]");
      each << "      " << total << " = Combine(" << total << ", v" << output.value << ");\n";
      continue;
    }
    const DType dtype = formula.TypeOf(output.value);
    const int index = static_cast<int>(formula.inputs.size()) + stores++;
    before << "    Pack<" << TypeName(dtype) << ", kWidth> out" << index << ";\n";
    each << "      out" << index << ".items[w] = v" << output.value << ";\n";
    after << "    " << tensor(dtype, variant.width, index) << " = out" << index << ";\n";
  }
  return Text(before.str(), "    REFLUID_UNROLL\n    for (int w = 0; w < kWidth; ++w) {\n",
              each.str(), "    }\n", after.str());
}

}  // namespace

int Formula::Apply(MapFunction function, DType dtype, const std::vector<int>& operands) {
  steps.push_back({function, dtype});
  std::ranges::copy(operands, steps.back().operands.begin());
  return static_cast<int>(inputs.size() + steps.size()) - 1;
}

DType Formula::TypeOf(int value) const {
  return value < inputs.size() ? inputs[value] : steps[value - inputs.size()].dtype;
}

std::string SourceOf(const LoopVariant& variant) {
  const Formula& formula = variant.formula;
  const auto totals = std::ranges::count(formula.outputs, true, &Formula::Output::reduced);
  const DType total = totals > 0 ? formula.TypeOf(formula.outputs.back().value) : DType::kFloat32;
  // clang-format off
  return Text(
      "#include \"paddle/backends/cuda/kernels/portable/loop_body.h\"\n"
      "namespace refluid::cuda {\n"
      "struct Code {\n"
      "  using Index = ", variant.needs_64_bits ? "int64_t" : "int32_t", ";\n"
      "  using Total = ", TypeName(total), ";\n"
      "  static constexpr int kTensors = ", formula.inputs.size() + formula.outputs.size(), ";\n"
      "  static constexpr int kTotals = ", totals, ";\n"
      "  static constexpr int kKeptAxes = ", variant.kept_axes, ";\n"
      "  static constexpr int kReducedAxes = ", variant.reduced_axes, ";\n"
      "  static constexpr int kWidth = ", variant.width, ";\n"
      "  static constexpr int kResultWidth = ", variant.result_width, ";\n"
      "  static REFLUID_DEVICE Total Identity() { return ", IdentityOf(formula.reduction), "; }\n"
      "  static REFLUID_DEVICE Total Combine(Total a, Total b) {\n"
      "    return ", FunctionName(formula.reduction), "(a, b);\n"
      "  }\n"
      "  static REFLUID_DEVICE void Compute(void* const* tensors, const Index* at,\n"
      "                                     Pack<Total, kWidth>* totals) {\n",
      ComputeStatements(variant),
      "  }\n"
      "};\n"
      "REFLUID_ENTRY(LoopBody<Code>)\n"
      "}\n");
  // clang-format on
}

}  // namespace refluid::cuda
