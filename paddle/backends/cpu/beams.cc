#include <algorithm>
#include <cmath>
#include <numeric>

#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/graph/beam_primitives.h"
#include "paddle/tensor/run_store.h"

namespace refluid::cpu {
namespace {

struct Candidate {
  int64_t parent;
  int64_t id;
  double score;

  // As in Fluid, the later parent wins a tie.
  bool Beats(const Candidate& other) const {
    return score > other.score || (score == other.score && parent > other.parent);
  }
};

// `beam` is ordered, best first.
void Offer(const Candidate& candidate, size_t beam_size, std::vector<Candidate>& beam) {
  if (beam.size() == beam_size) {
    if (beam.back().Beats(candidate)) return;
    beam.pop_back();
  }
  const auto is_beaten = [&](const Candidate& other) { return candidate.Beats(other); };
  beam.insert(std::find_if(beam.begin(), beam.end(), is_beaten), candidate);
}

// The beams that one step kept.
struct Step {
  Tensor ids;
  Tensor scores;
  Lod lod;

  int64_t sentence_count() const { return std::ssize(lod[0]) - 1; }
  int64_t FirstRow(int64_t sentence) const { return lod[1][lod[0][sentence]]; }
  int64_t ParentOf(int64_t row) const {
    return std::upper_bound(lod[1].begin(), lod[1].end(), row) - lod[1].begin() - 1;
  }
};

Step ReadStep(const Buffers& buffers, int64_t position) {
  const auto read = [&](int input, const char* what) {
    const Tensor* element = buffers.store->Read(*buffers.in<int64_t>(input), position);
    if (element == nullptr) Fail("Step ", position, " has no ", what, ".");
    return element->On(nullptr);
  };
  Step step = {read(0, "ids"), read(1, "scores").On(nullptr)};
  for (const int input : {2, 3}) {
    const Tensor offsets = read(input, "two-level LoD on its ids");
    step.lod.emplace_back(offsets.data<int64_t>(), offsets.data<int64_t>() + offsets.size());
  }
  Require(step.ids.size() == step.scores.size(), "Step ", position, " has ", step.ids.size(),
          " ids, but ", step.scores.size(), " scores.");
  const std::string fault = LodFault(step.lod, step.ids.size());
  Require(fault.empty(), "The LoD of the ids of step ", position, " is wrong: ", fault, ".");
  return step;
}

std::vector<Step> ReadSteps(const Buffers& buffers) {
  const int64_t count = buffers.store->Length(*buffers.in<int64_t>(0));
  const int64_t scored = buffers.store->Length(*buffers.in<int64_t>(1));
  Require(count > 0, "The array of ids is empty.");
  Require(count == scored, "There are ", count, " steps of ids, but ", scored, " of scores.");
  std::vector<Step> steps = {ReadStep(buffers, 0)};
  for (int64_t i = 1; i < count; ++i) {
    const Step& step = steps.emplace_back(ReadStep(buffers, i));
    const Step& before = steps[i - 1];
    Require(step.sentence_count() == before.sentence_count(), "Step ", i, " has ",
            step.sentence_count(), " sentences, but the step before has ", before.sentence_count(),
            ".");
    for (int64_t sentence = 0; sentence < step.sentence_count(); ++sentence) {
      const int64_t continued = step.lod[0][sentence + 1] - step.lod[0][sentence];
      const int64_t kept = before.FirstRow(sentence + 1) - before.FirstRow(sentence);
      Require(continued == kept, "Step ", i, " continues ", continued, " hypotheses of sentence ",
              sentence, ", but the step before kept ", kept, ".");
    }
  }
  return steps;
}

template <typename T>
Tensor VectorTensor(DType dtype, const std::vector<T>& elements) {
  return Tensor::CopyOf(dtype, {std::ssize(elements)}, elements.data());
}

// Gives the ids, their scores, and the two levels of offsets.
template <typename T>
std::vector<Tensor> Trace(const std::vector<Step>& steps, int64_t end_id) {
  std::vector<int64_t> ids;
  std::vector<T> scores;
  std::vector<int64_t> sentences = {0};
  std::vector<int64_t> hypotheses = {0};
  for (int64_t sentence = 0; sentence < steps[0].sentence_count(); ++sentence) {
    const auto count = [&](const Step& step) {
      return step.FirstRow(sentence + 1) - step.FirstRow(sentence);
    };
    auto last = steps.rbegin();
    while (last + 1 != steps.rend() && count(*last) == 0) ++last;

    std::vector<int64_t> ends(count(*last));
    std::iota(ends.begin(), ends.end(), last->FirstRow(sentence));
    std::stable_sort(ends.begin(), ends.end(), [&](int64_t a, int64_t b) {
      const T* const totals = last->scores.data<T>();
      return totals[a] > totals[b] || (std::isnan(totals[b]) && !std::isnan(totals[a]));
    });
    for (int64_t row : ends) {
      for (auto step = last; step != steps.rend(); row = step->ParentOf(row), ++step) {
        const int64_t id = step->ids.data<int64_t>()[row];
        if (id == end_id && step != last) continue;  // An ended hypothesis repeats its end.
        ids.push_back(id);
        scores.push_back(step->scores.data<T>()[row]);
      }
      std::reverse(ids.begin() + hypotheses.back(), ids.end());
      std::reverse(scores.begin() + hypotheses.back(), scores.end());
      hypotheses.push_back(std::ssize(ids));
    }
    sentences.push_back(std::ssize(hypotheses) - 1);
  }
  return {VectorTensor(DType::kInt64, ids), VectorTensor(steps[0].scores.dtype(), scores),
          VectorTensor(DType::kInt64, sentences), VectorTensor(DType::kInt64, hypotheses)};
}

}  // namespace

Kernel BindExtendBeams(const BoundNode& node) {
  const int64_t offset_count = node.inputs[0][0];
  const int64_t rows = node.inputs[3][0];
  const int64_t width = node.inputs[3][1];
  const bool has_ids = node.inputs.size() > 4;
  const int64_t beam_size = node.sizes[0];
  const int64_t end_id = node.primitive<prim::ExtendBeams>().end_id;

  return {[=](const Buffers& buffers) {
    const int64_t* const sentences = buffers.in<int64_t>(0);
    const std::string fault = LodFault({{sentences, sentences + offset_count}}, rows);
    Require(fault.empty(), "The LoD of the scores is wrong: ", fault, ".");
    const auto has_ended = [&](int64_t row) { return buffers.in<int64_t>(1)[row] == end_id; };

    int64_t* const offsets = buffers.out<int64_t>(3);
    std::fill_n(offsets, rows + 1, 0);
    int64_t count = 0;
    std::vector<Candidate> beam;
    for (int64_t sentence = 0; sentence + 1 < offset_count; ++sentence) {
      beam.clear();
      for (int64_t row = sentences[sentence]; row < sentences[sentence + 1]; ++row) {
        if (has_ended(row)) {
          Offer({row, end_id, buffers.in<double>(2)[row]}, beam_size, beam);
          continue;
        }
        for (int64_t column = 0, i = row * width; column < width; ++column, ++i) {
          const int64_t id = has_ids ? buffers.in<int64_t>(4)[i] : column;
          Offer({row, id, buffers.in<double>(3)[i]}, beam_size, beam);
        }
      }
      if (std::ranges::all_of(beam, has_ended, &Candidate::parent)) continue;
      std::ranges::stable_sort(beam, {}, &Candidate::parent);
      for (const Candidate& kept : beam) {
        buffers.out<int64_t>(0)[count] = kept.id;
        buffers.out<double>(1)[count] = kept.score;
        buffers.out<int32_t>(2)[count] = static_cast<int32_t>(kept.parent);
        ++offsets[kept.parent + 1];
        ++count;
      }
    }
    std::partial_sum(offsets, offsets + rows + 1, offsets);
    *buffers.out<int64_t>(4) = count;
  }};
}

Kernel BindTraceBeams(const BoundNode& node) {
  return {[end_id = node.primitive<prim::TraceBeams>().end_id](const Buffers& buffers) {
    const std::vector<Step> steps = ReadSteps(buffers);
    const auto trace = [&]<typename T>(T) { return Trace<T>(steps, end_id); };
    int64_t array = 0;
    for (const Tensor& result : VisitFloatType(steps[0].scores.dtype(), trace)) {
      array = buffers.store->Write(array, buffers.store->Length(array), result);
    }
    *buffers.out<int64_t>() = array;
  }};
}

}  // namespace refluid::cpu
