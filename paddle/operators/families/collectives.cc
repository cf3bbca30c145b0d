#include "paddle/graph/builder/collectives.h"

#include "paddle/operators/lowering.h"
#include "paddle/operators/string_lists.h"
#include "paddle/program/program.h"

namespace refluid {
namespace {

using Bucket = std::vector<size_t>;  // Positions in X.
using Starter = Value (*)(const Ranks&, std::string, const Values&);

Ranks RanksOf(const Lowering& op) {
  const Ranks ranks = {StringsAttr(op, "endpoints"), static_cast<int>(op.Int("trainer_id"))};
  Require(0 <= ranks.own && ranks.own < ranks.count(), "trainer_id is ", ranks.own,
          ", but must be in [0, ", ranks.count(), ").");
  return ranks;
}

// Runs of dense tensors of one type, each just large enough to be worth a transfer.
std::vector<Bucket> FillBuckets(const std::vector<Content>& contents, int64_t bucket_bytes) {
  std::vector<Bucket> buckets;
  int64_t bytes = 0;
  for (size_t i = 0; i < contents.size(); ++i) {
    const Value tensor = contents[i].tensor;
    if (contents[i].rows) continue;
    if (buckets.empty() || bytes >= bucket_bytes ||
        contents[buckets.back()[0]].tensor.dtype() != tensor.dtype()) {
      buckets.emplace_back();
      bytes = 0;
    }
    buckets.back().push_back(i);
    bytes += tensor.size().hint().value_or(0) * static_cast<int64_t>(SizeOf(tensor.dtype()));
  }
  return buckets;
}

// Replaces the dense tensors of `contents`. Each bucket starts as soon as it is computed.
void TransferInBuckets(const Lowering& op, Starter start, std::vector<Content>& contents) {
  const Names& names = NamesIn(op.desc().inputs, "X");
  const std::vector<Bucket> buckets = FillBuckets(contents, op.Int("bucket_bytes"));
  Values started;
  for (const Bucket& bucket : buckets) {
    Values tensors;
    for (const size_t i : bucket) tensors.push_back(contents[i].tensor);
    const std::string more = bucket.size() > 1 ? Text(" to ", names[bucket.back()]) : "";
    started.push_back(start(RanksOf(op), names[bucket[0]] + more, tensors));
  }
  for (size_t b = 0; b < buckets.size(); ++b) {
    const Values results = Finish(started[b]);
    for (size_t i = 0; i < results.size(); ++i) contents[buckets[b][i]].tensor = results[i];
  }
}

void LowerSum(Lowering& op) {
  const std::vector<Content>& given = op.Contents("X");
  std::vector<Content> sums = given;
  for (Content& sum : sums) {
    RequireFloating(sum.tensor, "X");
    if (sum.tensor.dtype() != DType::kFloat64) sum.tensor = Cast(sum.tensor, DType::kFloat32);
  }
  TransferInBuckets(op, StartSum, sums);
  for (size_t i = 0; i < sums.size(); ++i) {
    if (sums[i].rows) {
      const SparseRows all =
          SumOfAll(RanksOf(op), NamesIn(op.desc().inputs, "X")[i], sums[i].AsSparse());
      sums[i] = {.tensor = all.values, .rows = all.rows, .height = all.height};
    }
    sums[i].tensor = Cast(sums[i].tensor, given[i].tensor.dtype());
  }
  op.Set("Out", std::move(sums));
}

void LowerBroadcast(Lowering& op) {
  std::vector<Content> copies;
  for (const Content& own : op.Contents("X")) copies.push_back({own.Dense(), own.lod});
  TransferInBuckets(op, StartBroadcast, copies);
  op.Set("Out", std::move(copies));
}

Operator Collective(std::string type, std::string summary, unsigned flags) {
  return Operator(std::move(type), std::move(summary))
      .Input("X", flags)
      .Output("Out", flags)
      .RequiredAttr<Names>("endpoints")
      .RequiredAttr<int>("trainer_id")
      .NoGradient();
}

const OperatorFamily kCollectives("Collectives", [] {
  constexpr int kBucketBytes = 4 << 20;

  Collective("c_allreduce_sum", "The sums of the trainers' X, dense or sparse.", kList)
      .Attr("bucket_bytes", kBucketBytes)
      .Lower(LowerSum);

  Collective("c_broadcast", "Trainer 0's X.", kList)
      .Attr("bucket_bytes", kBucketBytes)
      .Lower(LowerBroadcast);

  Collective("c_allgather", "The trainers' X, joined along axis 0.", 0).Lower([](Lowering& op) {
    op.Set("Out", GatherFromAll(RanksOf(op), op.InputName("X"), op.In("X")));
  });
});

}  // namespace
}  // namespace refluid
