#include "paddle/distributed/parameter_server/shard.h"

#include "paddle/base/error.h"
#include "paddle/distributed/parameter_server/rows.h"

namespace refluid::ps {
namespace {

constexpr const char* kShare = "@SHARE@";  // 1 / the trainers that take part.

std::string TermName(const std::string& gradient, int term) {
  return Text(gradient, ".trainer_", term);
}

Tensor Number(double value) { return Tensor::CopyOf(DType::kFloat64, {1}, &value); }

}  // namespace

Shard::Shard(const ServerSpec& spec, std::vector<Tensor> stored) : spec_(spec) {
  auto next = stored.begin();
  for (const Piece& piece : spec.pieces) {
    if (piece.is_stored()) Stored(piece.name) = std::move(*next++);
    if (piece.kind == Piece::Kind::kGradient) gradient_rows_[piece.name] = piece.shape.at(0);
  }
}

// Averaging is part of the program, so that it fuses with the update. A program that does not
// commit has no persistables, and so computes only what is fetched.
const Program& Shard::UpdateProgram(int trainers, bool commits) {
  const auto [entry, is_new] = programs_.try_emplace({trainers, commits});
  Program& program = entry->second;
  if (!is_new) return program;
  for (const int block : {0, spec_.update_block}) {
    for (const auto& [name, var] : spec_.program->block(block).vars) {
      (*program.DeclareVar(0, name) = *var).persistable &= commits;
    }
  }
  for (const auto& [name, rows] : gradient_rows_) {
    Names terms;
    for (int term = 0; term < trainers; ++term) terms.push_back(TermName(name, term));
    program.AppendOp(0, {"sum", {{"X", terms}}, {{"Out", {name}}}});
    program.AppendOp(0, {"scale", {{"X", {name}}, {"ScaleTensor", {kShare}}}, {{"Out", {name}}}});
  }
  for (const auto& op : spec_.program->block(spec_.update_block).ops) program.AppendOp(0, *op);
  return program;
}

void Shard::SetInputs(const Step& step) {
  for (int term = 0; term < step.gradients.size(); ++term) {
    for (const auto& [name, values, rows] : step.gradients[term]) {
      Variable& variable = *scope_.Var(TermName(name, term));
      if (rows.initialized()) {
        const Rows listed = RowsIn(rows);
        variable.Become<SelectedRows>() = {
            {listed.begin(), listed.end()}, gradient_rows_.at(name), values};
      } else {
        variable.Become<Tensor>() = values;
      }
    }
  }
  Stored(kShare) = Number(1 / static_cast<double>(step.gradients.size()));
  for (const Parcel& value : step.values) Stored(value.name) = value.values;
  for (size_t round = 0; round < step.totals.size(); ++round) {
    for (size_t i = 0; i < step.totals[round].size(); ++i) {
      Stored(spec_.sum_rounds[round][i]) = Number(step.totals[round][i]);
    }
  }
}

std::vector<double> Shard::Advance(const Step& step) {
  const std::lock_guard lock(mutex_);
  SetInputs(step);
  const int trainers = static_cast<int>(step.gradients.size());
  const bool commits = step.totals.size() == spec_.sum_rounds.size();
  RunRequest request;
  for (const std::string& name : commits ? Names() : spec_.sum_rounds[step.totals.size()]) {
    request.fetches.push_back(name + ServerSpec::kPartSuffix);
  }
  Host host;
  std::vector<double> parts;
  for (const Tensor& part :
       executor_.Run(UpdateProgram(trainers, commits), scope_, request, host)) {
    Require(part.dtype() == DType::kFloat64 && part.size() == 1,
            "A part of a sum must be one float64, not ", part.dtype(), part.shape(), ".");
    parts.push_back(*part.data<double>());
  }
  // This frees the gradients' memory for the next step's.
  for (const auto& [name, rows] : gradient_rows_) {
    for (int term = 0; term < trainers; ++term) Stored(TermName(name, term)) = {};
  }
  return parts;
}

// The executor writes in place only into memory that nothing shares.
Parcels Shard::Read(const Parcels& wanted) {
  const std::lock_guard lock(mutex_);
  Parcels found;
  for (const auto& [name, unset, rows] : wanted) {
    found.push_back(
        {name, rows.initialized() ? TakeRows(Stored(name), RowsIn(rows)) : Stored(name)});
  }
  return found;
}

void Shard::Write(const Parcels& parcels) {
  const std::lock_guard lock(mutex_);
  for (const auto& [name, values, rows] : parcels) {
    Tensor& stored = Stored(name);
    if (!rows.initialized()) {
      stored = values;
      continue;
    }
    if (stored.memory().use_count() > 1) stored = stored.Clone();
    PutRows(stored, RowsIn(rows), values);
  }
}

}  // namespace refluid::ps
