#include <algorithm>

#include "paddle/graph/builder/shards.h"
#include "paddle/graph/server_primitives.h"
#include "paddle/operators/lowering.h"
#include "paddle/operators/string_lists.h"
#include "paddle/program/program.h"

namespace refluid {
namespace {

constexpr int kSyncMode = 0;

// A lost process is no fault of the operands, of which there are hundreds, so errors omit them.
template <typename P>
Values EmitEffect(P primitive, Values inputs, const Values& outputs_like) {
  Graph& graph = Graph::Current();
  graph.origins[graph.origin()].operands.clear();
  std::vector<TensorType> outputs;
  for (const Value like : outputs_like) outputs.push_back({like.dtype(), like.shape()});
  return graph.Add(std::make_shared<P>(std::move(primitive)), std::move(inputs), outputs)
      .AllOutputs();
}

void LowerJoin(Lowering& op) {
  const TrainerSpec spec = {StringsAttr(op, "endpoints"), static_cast<int>(op.Int("trainer_id")),
                            op.String("fingerprint")};
  op.Set("Out", Emit(prim::JoinJob(spec), {}, {DType::kBool, {1}}));
}

void LowerSend(Lowering& op) {
  prim::Send send;
  send.names = NamesIn(op.desc().inputs, "X");
  Values inputs;
  for (const Content& content : op.Contents("X")) {
    Require<ErrorKind::kType>(!content.is_array(), "A tensor array cannot be sent.");
    send.sparse.push_back(static_cast<bool>(content.rows));
    if (content.rows) {
      const SparseRows merged = MergeRows(content.AsSparse());
      inputs.insert(inputs.end(), {merged.values, merged.rows});
    } else {
      inputs.push_back(content.tensor);
    }
  }
  EmitEffect(std::move(send), inputs, {});
}

void LowerReceive(Lowering& op) {
  prim::Receive receive;
  receive.names = NamesIn(op.desc().inputs, "X");
  op.Set("Out", EmitEffect(std::move(receive), {}, op.Ins("X")));
}

Piece::Kind KindNamed(const std::string& name) {
  const auto* const found = std::ranges::find(kPieceKinds, name);
  Require(found != kPieceKinds.end(), "The kind of a piece is '", name, "', but must be one of ",
          Join(kPieceKinds), ".");
  return static_cast<Piece::Kind>(found - kPieceKinds.begin());
}

std::vector<Piece> PiecesOf(const Lowering& op, const Program& program) {
  const Names names = StringsAttr(op, "piece_names");
  const Names kinds = StringsAttr(op, "piece_kinds");
  const Names variables = StringsAttr(op, "piece_variables");
  const std::vector<int64_t> rows = op.Ints("piece_rows");
  Require(kinds.size() == names.size() && variables.size() == names.size() &&
              rows.size() == 3 * names.size(),
          "Each piece needs a name, a kind, a variable and three numbers for its rows.");
  std::vector<Piece> pieces;
  for (size_t i = 0; i < names.size(); ++i) {
    const VarDesc* var = program.FindVar(0, names[i]);
    Require(var != nullptr, "The piece '", names[i], "' is not declared.");
    pieces.push_back({KindNamed(kinds[i]), names[i], variables[i], var->dtype, var->shape,
                      rows[3 * i], rows[3 * i + 1], rows[3 * i + 2]});
  }
  return pieces;
}

std::vector<Names> SumRoundsOf(const Lowering& op) {
  const Names names = StringsAttr(op, "sum_names");
  std::vector<Names> rounds;
  auto next = names.begin();
  for (const int64_t count : op.Ints("sum_counts")) {
    Require(0 < count && count <= names.end() - next, "sum_counts does not fit sum_names.");
    rounds.emplace_back(next, next + count);
    next += count;
  }
  return rounds;
}

void LowerServe(Lowering& op) {
  const Program* program = op.context().program();
  Require(program != nullptr, "The attribute optimize_block must be a block.");
  ServerSpec spec = {.endpoint = op.String("endpoint"),
                     .index = static_cast<int>(op.Int("pserver_id")),
                     .trainers = static_cast<int>(op.Int("Fanin")),
                     .sync = op.Int("distributed_mode") == kSyncMode,
                     .fingerprint = op.String("fingerprint"),
                     .pieces = PiecesOf(op, *program),
                     .program = std::make_shared<Program>(*program),
                     .update_block = op.Block("optimize_block"),
                     .sum_rounds = SumRoundsOf(op)};
  Require(spec.trainers > 0, "Fanin is ", spec.trainers, ", but must be positive.");
  const Values stored = op.Ins("X");
  Names names;
  for (const Piece& piece : spec.pieces) {
    if (!piece.is_stored()) continue;
    names.push_back(piece.name);
    if (names.size() > stored.size()) break;
    const Value value = stored[names.size() - 1];
    Require(SameShape(value.shape(), {piece.shape.begin(), piece.shape.end()}) &&
                Condition{value.dtype() == piece.dtype},
            "'", piece.name, "' is ", value, ", but is declared as ", piece.dtype, piece.shape,
            ".");
  }
  Require(names == NamesIn(op.desc().inputs, "X"), "X must be the stored pieces, in order.");
  op.Set("Out", EmitEffect(prim::Serve(std::move(spec)), stored, stored));
}

void LowerShard(Lowering& op) {
  const Value x = op.In("X");
  const int64_t first = op.Int("first");
  const int64_t count = op.Int("count");
  const int64_t step = op.Int("step");
  Require(
      Condition{first >= 0 && count > 0 && step > 0} && first + (Dim(count) - 1) * step < x.dim(0),
      "X is ", x, ", which has no ", count, " rows from ", first, " in steps of ", step, ".");
  op.Set("Out", ShardOf(x, first, count, step));
}

const OperatorFamily kParameterServers("Parameter servers", [] {
  Operator("join_servers", "Makes this process a trainer. Out is the input Joined of later ops.")
      .Output("Out")
      .RequiredAttr<Names>("endpoints")
      .RequiredAttr<int>("trainer_id")
      .RequiredAttr<std::string>("fingerprint")
      .NoGradient()
      .Lower(LowerJoin);

  Operator("send", "Sends a step's gradients and values, and waits for the update.")
      .Input("X", kList | kOptional)
      .Input("Joined")
      .Attr("trainer_id", 0)
      .Attr("half_async", false)  // For train_from_dataset.
      .NoGradient()
      .Lower(LowerSend);

  Operator("recv", "The servers' values of the variables X.")
      .Input("X", kList | kOptional)
      .Input("Joined")
      .Output("Out", kList | kOptional)
      .NoGradient()
      .Lower(LowerReceive);

  Operator("listen_and_serv",
           "Serves the pieces X, and updates them with optimize_block, until the trainers finish. "
           "piece_rows has a first row, a step and the variable's height for each piece.")
      .Input("X", kList | kOptional)
      .Output("Out", kList | kOptional)
      .RequiredAttr<std::string>("endpoint")
      .RequiredAttr<int>("pserver_id")
      .RequiredAttr<int>("Fanin")
      .RequiredAttr<int>("distributed_mode")
      .RequiredAttr<std::string>("fingerprint")
      .RequiredAttr<BlockIndex>("optimize_block")
      .Attr("piece_names", Names())
      .Attr("piece_kinds", Names())
      .Attr("piece_variables", Names())
      .Attr("piece_rows", std::vector<int64_t>{})
      .Attr("sum_names", Names())
      .Attr("sum_counts", std::vector<int>{})
      .NoGradient()
      .Lower(LowerServe);

  Operator("shard_rows", "X[first::step][:count]. Of random numbers, it draws only those rows.")
      .Input("X")
      .Output("Out")
      .RequiredAttr<int64_t>("first")
      .RequiredAttr<int64_t>("count")
      .Attr("step", int64_t{1})
      .NoGradient()
      .Lower(LowerShard);
});

}  // namespace
}  // namespace refluid
