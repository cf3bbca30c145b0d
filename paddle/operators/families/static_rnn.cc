#include "paddle/graph/primitives.h"
#include "paddle/operators/array_contents.h"
#include "paddle/operators/lowered_body.h"
#include "paddle/operators/string_lists.h"

// What Paddle saves for a StaticRNN. Ours is a `while`.

namespace refluid {
namespace {

// The loop carries the states, and an array for each output.
void LowerRecurrent(Lowering& op) {
  const Values sequences = op.Ins("inputs");
  const Dim steps = sequences[0].dim(0);
  const Names& outputs = NamesIn(op.desc().outputs, "outputs");
  const Names old_states = StringsAttr(op, "ex_states");
  Names wanted = StringsAttr(op, "states");
  Values carried = op.Ins("initial_states");
  const size_t states = carried.size();
  Require(old_states.size() == states && wanted.size() == states,
          "ex_states and states must name as many variables as initial_states, ", states, ".");
  for (const Value sequence : sequences) {
    Require(sequence.dim(0) == steps, "The inputs have ", steps, " and ", sequence.dim(0),
            " steps.");
  }
  carried.resize(states + outputs.size(), EmptyArray());
  wanted.insert(wanted.end(), outputs.begin(), outputs.end());
  const bool backwards = op.Bool("reverse");

  Graph& graph = Graph::Current().NewBody();
  std::vector<TensorType> types;
  for (const Value value : carried)
    graph.AddInput(types.emplace_back(value.dtype(), value.shape()));
  const Value iteration = graph.AddInput({DType::kInt64, {1}});
  std::vector<std::optional<Pattern>> patterns;
  {
    const Graph::Building building(graph);
    const int first_body_size = graph.sizes.size();
    const Value last = SizeToValue(steps - 1, DType::kInt64);
    const Value step = Reshape(backwards ? last - iteration : iteration, {});
    Variables given;
    for (size_t i = 0; i < states; ++i) given[old_states[i]] = {graph.inputs[i]};
    for (size_t i = 0; i < sequences.size(); ++i) {
      const Value row = GatherRows(sequences[i], step);
      given[NamesIn(op.desc().inputs, "inputs")[i]] = {row.rank() == 0 ? Reshape(row, {1}) : row};
    }
    LoweredBody body = op.context().LowerBody(op.Block("sub_block"), given, wanted, iteration);
    for (size_t i = 0; i < wanted.size(); ++i) {
      const Value result = body.outputs[wanted[i]].Dense();
      Require(static_cast<bool>(result), "The step never writes '", wanted[i], "'.");
      if (i < states) RequireSameDType(result, carried[i]);
      graph.results.push_back(i < states ? Reshape(result, types[i].shape)
                                         : ArrayWrite(graph.inputs[i], step, result));
      for (auto& size : patterns.emplace_back(PatternOf({result})).value().shape) {
        if (graph.sizes.VariesSince(size.value(), first_body_size)) size.reset();
      }
    }
    graph.results.push_back(Less(iteration, last));
  }

  const auto loop = std::make_shared<prim::Loop>(graph, static_cast<int>(carried.size()));
  carried.push_back(SizeToValue((steps > 0).value, DType::kBool));
  types.push_back({DType::kHandle, {1}});
  const Values results = Graph::Current().Add(loop, carried, types).AllOutputs();
  Values stacked;
  for (size_t i = states; i < wanted.size(); ++i) {
    stacked.push_back(StackArray({.tensor = results[i], .elements = patterns[i]}, steps));
  }
  op.Set("outputs", stacked);
}

const OperatorFamily kStaticRnn("StaticRNN as Paddle saves it", [] {
  Operator("recurrent", "Runs sub_block for each row of `inputs`. It cannot be trained.")
      .Input("inputs", kList)
      .Input("initial_states", kList | kOptional)
      .Input("parameters", kList | kOptional)
      .Output("outputs", kList)
      .Output("step_scopes", kIntermediate | kNoGradient)
      .RequiredAttr<BlockIndex>("sub_block")
      .Attr("ex_states", Names())
      .Attr("states", Names())
      .Attr("reverse", false)
      .Gradient([](GradientLowering& /*op*/) {
        Fail<ErrorKind::kUnimplemented>(
            "A StaticRNN that Paddle saved cannot be trained. Build the network with "
            "fluid.layers.StaticRNN, and load the parameters into that.");
      })
      .Lower(LowerRecurrent);

  Operator("rnn_memory_helper", "X.")
      .Input("X")
      .Output("Out")
      .ShareLod("X", "Out")
      .Lower([](Lowering& op) { op.Set("Out", op.In("X")); });
});

}  // namespace
}  // namespace refluid
