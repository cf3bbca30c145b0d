#include <optional>

#include "paddle/graph/builder/scan.h"
#include "paddle/operators/cells.h"
#include "paddle/operators/lod_contents.h"

// Layers of recurrent cells over an Input of [steps, batch, width], in cuDNN's conventions.

namespace refluid {
namespace {

// The weights of one layer in one direction. Matrices are [gates * width, inputs].
struct Weights {
  Value input;
  Value hidden;
  Value input_bias;
  Value hidden_bias;
};

class Stack {
 public:
  Stack(Lowering& op, std::string mode)
      : op_(op),
        mode_(std::move(mode)),
        x_(op.In("Input")),
        width_(op.Int("hidden_size")),
        layers_(op.Int("num_layers")),
        directions_(op.Bool("is_bidirec") ? 2 : 1) {
    RequireFloating(x_, "Input");
    Require(x_.rank() == 3, "Input must be [steps, batch, width], but is ", x_, ".");
    Require(width_ > 0 && layers_ > 0, "hidden_size and num_layers must be positive, not ", width_,
            " and ", layers_, ".");
    constexpr int64_t kMaxLayers = 1024;
    Require(layers_ <= kMaxLayers, "num_layers is ", layers_, ", but may be at most ", kMaxLayers,
            ".");
  }

  int64_t cell_count() const { return layers_ * directions_; }

  // Those of all the matrices, by layer and direction, and then of all the biases.
  std::vector<Dims> WeightShapes() const {
    const Dim rows = width_ * (mode_ == "LSTM" ? 4 : mode_ == "GRU" ? 3 : 1);
    std::vector<Dims> shapes;
    for (int64_t cell = 0; cell < cell_count(); ++cell) {
      shapes.push_back({rows, cell < directions_ ? x_.dim(2) : directions_ * width_});
      shapes.push_back({rows, width_});
    }
    shapes.resize(4 * cell_count(), {rows});
    return shapes;
  }

  // Sets Out, and returns the last states. The sequences are packed once, for all the layers.
  Values Run(const Values& initial, const Values& weights, int64_t seed) const {
    for (const Value state : initial) {
      RequireShape(state, "An initial state", {cell_count(), x_.dim(1), width_});
    }
    std::optional<Batch> batch;
    std::optional<Packing> packing;
    if (op_.Has("SequenceLength")) {
      batch = Batch::In(op_, "Input", "SequenceLength", Batch::kTimeMajor);
      packing.emplace(batch->sequences);
    }
    const Value steps = packing ? packing->steps : EqualSteps(x_.dim(0), x_.dim(1));
    Value rows = packing ? packing->Pack(batch->Rows(x_)) : Flatten2D(x_, 2);

    std::vector<Values> last(initial.size());
    for (int64_t layer = 0; layer < layers_; ++layer) {
      if (layer > 0) rows = Dropout(rows, seed);
      Values outputs;
      for (int64_t cell = layer * directions_; cell < (layer + 1) * directions_; ++cell) {
        Values states;
        for (const Value all : initial) {
          const Value state = Squeeze(Slice(all, 0, cell, 1), 0);
          states.push_back(packing ? packing->Rank(state) : state);
        }
        const auto matrices = weights.begin() + 2 * cell;
        const auto biases = matrices + 2 * cell_count();
        const Scanned scanned =
            RunCell(steps, cell % directions_ == 0 ? Direction::kForwards : Direction::kBackwards,
                    states, rows, {matrices[0], matrices[1], biases[0], biases[1]});
        outputs.push_back(scanned.outputs[0]);
        for (size_t i = 0; i < last.size(); ++i) {
          const Value state = scanned.states[i];
          last[i].push_back(Unsqueeze(packing ? packing->Unrank(state) : state, 0));
        }
      }
      rows = Concat(outputs, 1);
    }
    op_.Set("Out", packing ? batch->Restore(packing->Unpack(rows))
                           : Reshape(rows, {x_.dim(0), x_.dim(1), rows.dim(1)}));
    Values joined;
    for (const Values& states : last) joined.push_back(Concat(states, 0));
    return joined;
  }

 private:
  Value Dropout(Value x, int64_t seed) const {
    const double rate = op_.Float("dropout_prob");
    Require(0 <= rate && rate <= 1, "dropout_prob is ", rate, ", but must lie in [0, 1].");
    if (rate == 0 || op_.Bool("is_test")) return x;
    const auto [key, stream] = op_.NextDraw(seed);
    return Where(RandomMask(key, stream, x.shape(), rate), rate < 1 ? x * (1 / (1 - rate)) : x, 0);
  }

  Values Step(const Values& states, Value from_input, Value from_hidden) const {
    if (mode_ == "LSTM") {
      const LstmCell::Step step = LstmCell{.order = "ifco"}(from_hidden + from_input, states[1]);
      return {step.hidden, step.cell};
    }
    if (mode_ != "GRU") return {(mode_ == "RNN_TANH" ? Tanh : Relu)(from_hidden + from_input)};
    const auto input = [&](int gate) { return PartOfColumns(from_input, gate, 3); };
    const auto hidden = [&](int gate) { return PartOfColumns(from_hidden, gate, 3); };
    const Value reset = Sigmoid(input(0) + hidden(0));
    const Value update = Sigmoid(input(1) + hidden(1));
    const Value proposed = Tanh(input(2) + reset * hidden(2));
    return {proposed + update * (states[0] - proposed)};
  }

  Scanned RunCell(Value steps, Direction direction, const Values& initial, Value rows,
                  const Weights& weights) const {
    const auto step = [&](const Values& states, const Values& products) {
      const Values next =
          Step(states, products[0] + weights.input_bias,
               MatMul(states[0], weights.hidden, false, true) + weights.hidden_bias);
      return Scanned{next, {next[0]}};
    };
    return Scan(steps, direction, initial, {MatMul(rows, weights.input, false, true)}, step);
  }

  Lowering& op_;
  std::string mode_;
  Value x_;
  int64_t width_;
  int64_t layers_;
  int64_t directions_;
};

void LowerRnn(Lowering& op) {
  const Stack stack(op, op.String("mode"));
  const Values initial = op.Ins("PreState");
  const size_t states = op.String("mode") == "LSTM" ? 2 : 1;
  Require(initial.size() == states, "PreState must have ", states, " tensors, not ", initial.size(),
          ".");
  const Values weights = op.Ins("WeightList");
  Require(std::ssize(weights) == 4 * stack.cell_count(), "WeightList must have ",
          4 * stack.cell_count(), " tensors, not ", weights.size(), ".");
  const std::vector<Dims> shapes = stack.WeightShapes();
  for (size_t i = 0; i < shapes.size(); ++i) {
    RequireShape(weights[i], Text("WeightList[", i, ']'), shapes[i]);
  }
  op.Set("State", stack.Run(initial, weights, op.Int("seed")));
  for (const char* slot : {"Reserve", "DropoutState"}) op.Set(slot, Full({0}, 0, DType::kUint8));
}

void LowerCudnnLstm(Lowering& op) {
  const Stack stack(op, "LSTM");
  const Value all = op.In("W");
  Dim size = 0;
  for (const Dims& shape : stack.WeightShapes()) size = size + Product(shape);
  Require(all.size() == size, "W must have ", size, " elements, but is ", all, ".");
  Values weights;
  Dim start = 0;
  for (const Dims& shape : stack.WeightShapes()) {
    weights.push_back(Reshape(Slice(Reshape(all, {size}), 0, start, Product(shape)), shape));
    start = start + Product(shape);
  }
  // Its default seed of -1 is the one that draws anew in each run.
  const Values last = stack.Run({op.In("InitH"), op.In("InitC")}, weights, op.Int("seed") + 1);
  op.Set("last_h", last[0]);
  op.Set("last_c", last[1]);
}

Operator StackOperator(const char* type, const char* summary) {
  return Operator(type, summary)
      .Input("Input")
      .Input("SequenceLength", kOptional)
      .Output("Out")
      .Attr("hidden_size", 100)
      .Attr("num_layers", 1)
      .Attr("is_bidirec", false)
      .Attr("dropout_prob", 0.0F)
      .Attr("is_test", false);
}

const OperatorFamily kRecurrentStacks("Recurrent stacks", [] {
  StackOperator("rnn",
                "Layers of cells over [steps, batch, width], with dropout between them. An LSTM's "
                "gates are input, forget, candidate, output, and a GRU's reset, update, candidate. "
                "WeightList has the input and hidden matrices by layer and direction, then the "
                "biases.")
      .Input("PreState", kList)
      .Input("WeightList", kList)
      .Output("State", kList)
      .Output("Reserve", kIntermediate | kNoGradient)
      .Output("DropoutState", kOptional | kNoGradient)
      .Choice("mode", {"LSTM", "GRU", "RNN_TANH", "RNN_RELU"})
      .Attr("seed", 0)
      .Lower(LowerRnn);

  StackOperator("cudnn_lstm", "An rnn of LSTM cells, whose weights lie end to end in W.")
      .Input("InitH")
      .Input("InitC")
      .Input("W")
      .Input("Cache", kOptional | kMayBeUnset | kNoGradient)
      .Output("last_h")
      .Output("last_c")
      .Attr("seed", -1)
      .Lower(LowerCudnnLstm);
});

}  // namespace
}  // namespace refluid
