#include "paddle/graph/builder/creation.h"

#include <algorithm>
#include <iomanip>

#include "paddle/graph/builder/elementwise.h"
#include "paddle/graph/builder/layout.h"
#include "paddle/graph/primitives.h"

namespace refluid {
namespace {

template <typename Stored, typename T>
Value EmitConstant(const std::vector<T>& elements, const Shape& shape, DType dtype) {
  Require(NumElements(shape) == std::ssize(elements), elements.size(),
          " values do not fill the shape ", shape, ".");
  Tensor tensor(dtype, shape);
  std::ranges::copy(elements, tensor.data<Stored>());
  return Emit(prim::Constant(tensor), {}, {dtype, {shape.begin(), shape.end()}});
}

std::optional<Dims> SymbolicElements(Value value, int depth);

std::optional<Dims> MapElements(const Node& node, MapFunction function, int64_t count, int depth) {
  std::vector<Dims> operands;
  for (const Value input : node.inputs) {
    auto elements = SymbolicElements(input, depth);
    if (!elements || (elements->size() != 1 && std::ssize(*elements) != count)) return std::nullopt;
    if (elements->size() == 1) elements->resize(count, Dim(elements->front()));
    operands.push_back(std::move(*elements));
  }
  Dims result = operands[0];
  if (function == MapFunction::kConvert) return result;
  for (int64_t i = 0; i < count; ++i) {
    if (function == MapFunction::kAdd) {
      result[i] = result[i] + operands[1][i];
    } else if (function == MapFunction::kSubtract) {
      result[i] = result[i] - operands[1][i];
    } else if (function == MapFunction::kMultiply) {
      result[i] = result[i] * operands[1][i];
    } else {
      return std::nullopt;
    }
  }
  return result;
}

// The elements of a tensor that is computed from constants and sizes alone.
std::optional<Dims> SymbolicElements(Value value, int depth) {
  constexpr int kMaxDepth = 12;  // Operands may be shared, so the walk can grow exponentially.
  constexpr int64_t kMaxCount = 64;
  const Node& node = *StorageOf(value).node();
  const Dim count = value.size();
  const bool wide = value.dtype() == DType::kInt32 || value.dtype() == DType::kInt64;
  if (++depth > kMaxDepth || !wide || !count.is_constant() || count.constant() < 0 ||
      count.constant() > kMaxCount) {
    return std::nullopt;
  }
  if (node.As<prim::SizeVector>() != nullptr) return node.sizes;
  if (const auto* constant = node.As<prim::Constant>()) {
    const int64_t* elements = constant->tensor.data<int64_t>();
    return Dims(elements, elements + count.constant());
  }
  if (const auto* map = node.As<prim::Map>()) {
    return MapElements(node, map->function, count.constant(), depth);
  }
  if (node.outputs[0].shape.size() != 1) return std::nullopt;

  Dims elements;
  if (node.As<prim::Concat>() != nullptr) {
    for (const Value part : node.inputs) {
      const auto more = SymbolicElements(part, depth);
      if (!more) return std::nullopt;
      elements.insert(elements.end(), more->begin(), more->end());
    }
    return elements;
  }
  const auto* slice = node.As<prim::Slice>();
  if (slice == nullptr || slice->into_zeros) return std::nullopt;
  const auto whole = SymbolicElements(node.inputs[0], depth);
  if (!whole || !node.sizes[0].is_constant() || !node.sizes[1].is_constant()) return std::nullopt;
  for (int64_t i = 0; i < count.constant(); ++i) {
    const int64_t at = (node.sizes[0] + i * node.sizes[1]).constant();
    if (at < 0 || at >= std::ssize(*whole)) return std::nullopt;  // In a body that cannot run.
    elements.push_back((*whole)[at]);
  }
  return elements;
}

bool SameDims(const Dims& a, const Dims& b) {
  return std::ranges::equal(
      a, b, [](Dim x, Dim y) { return x.id() == y.id() && x.constant() == y.constant(); });
}

// Whether both come from the same values by the same few steps.
bool SameComputation(Value a, Value b, int depth = 0) {
  constexpr int kMaxDepth = 6;
  while (a.node()->As<prim::Identity>() != nullptr) a = a.node()->inputs[0];
  while (b.node()->As<prim::Identity>() != nullptr) b = b.node()->inputs[0];
  if (a == b) return true;
  const Node& x = *a.node();
  const Node& y = *b.node();
  return depth < kMaxDepth && x.graph == y.graph && !x.primitive->is_check() &&
         x.primitive->name() == y.primitive->name() && a.index() == b.index() &&
         a.dtype() == b.dtype() && SameDims(a.shape(), b.shape()) && SameDims(x.sizes, y.sizes) &&
         x.primitive->Attributes() == y.primitive->Attributes() &&
         std::ranges::equal(x.inputs, y.inputs,
                            [&](Value i, Value j) { return SameComputation(i, j, depth + 1); });
}

}  // namespace

Value Scalar(double value, DType dtype) { return Literal(std::vector{value}, {}, dtype); }

Value IntegerScalar(int64_t value, DType dtype) { return Literal(std::vector{value}, {}, dtype); }

Value Literal(const std::vector<double>& elements, const Shape& shape, DType dtype) {
  if (dtype == DType::kFloat32) return EmitConstant<float>(elements, shape, dtype);
  const auto fits = [](double element) { return std::abs(element) < 0x1p31; };
  if (IsInteger(dtype) && std::ranges::all_of(elements, fits)) {
    return Cast(EmitConstant<int64_t>(elements, shape, DType::kInt64), dtype);
  }
  return Cast(EmitConstant<double>(elements, shape, DType::kFloat64), dtype);
}

Value Literal(const std::vector<int64_t>& elements, const Shape& shape, DType dtype) {
  return Cast(EmitConstant<int64_t>(elements, shape, DType::kInt64), dtype);
}

Value Full(const Dims& shape, double value, DType dtype) {
  return BroadcastTo(Scalar(value, dtype), shape);
}

Value FullLike(Value like, double value) { return Full(like.shape(), value, like.dtype()); }

Value Iota(Dim count) {
  Require(count >= 0, "Cannot count up to ", count, ".");
  return Emit(prim::Iota(), {}, {DType::kInt64, {count}});
}

Value SizesToValue(const Dims& sizes, DType dtype) {
  return Cast(Emit(prim::SizeVector(), {}, {DType::kInt64, {std::ssize(sizes)}}, sizes), dtype);
}

Value SizeToValue(Dim size, DType dtype) { return Reshape(SizesToValue({size}, dtype), {}); }

Dims ValueToSizes(Value value) {
  RequireInteger(value, "A tensor of sizes");
  const std::optional<int64_t> count = Fix(value.size());
  Require(count.has_value() && *count <= 64,
          "A tensor of sizes must have a known, small number of elements, but is ", value, ".");
  if (auto elements = SymbolicElements(value, 0)) return *elements;

  // Sizes that are read twice get the same symbols, so they are known to be equal.
  Graph& graph = Graph::Current();
  value = Cast(value, DType::kInt64);
  for (const Node* read : graph.checks) {
    if (read->As<prim::ReadSizes>() != nullptr && SameComputation(read->inputs[0], value)) {
      return read->sizes;
    }
  }
  Dims symbols;
  while (std::ssize(symbols) < *count) symbols.push_back(graph.sizes.NewSymbol());
  graph.Add(std::make_shared<prim::ReadSizes>(), {value}, {}, symbols);
  return symbols;
}

Value RandomUniform(Value key, int64_t stream, const Dims& shape, DType dtype) {
  Require<ErrorKind::kType>(IsFloating(dtype), "Random numbers have a floating type, not ", dtype,
                            ".");
  for (const Dim size : shape) Require(size >= 0, "The shape ", shape, " has a negative size.");
  const DType drawn = dtype == DType::kFloat64 ? dtype : DType::kFloat32;
  return Cast(Emit(prim::RandomUniform(stream), {key}, {drawn, shape}), dtype);
}

std::string prim::Constant::Attributes() const {
  if (tensor.size() > 64) return Text("at ", tensor.data<void>());
  std::ostringstream out;
  out << std::setprecision(17);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (i > 0) out << ' ';
    if (tensor.dtype() == DType::kFloat32) out << tensor.data<float>()[i];
    if (tensor.dtype() == DType::kFloat64) out << tensor.data<double>()[i];
    if (tensor.dtype() == DType::kInt64) out << tensor.data<int64_t>()[i];
  }
  return out.str();
}

}  // namespace refluid
