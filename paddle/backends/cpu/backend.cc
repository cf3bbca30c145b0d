#include "paddle/backends/cpu/backend.h"

#include <map>

#include "paddle/backends/cpu/collectives.h"
#include "paddle/backends/cpu/column_moments.h"
#include "paddle/backends/cpu/detection.h"
#include "paddle/backends/cpu/fold_constants.h"
#include "paddle/backends/cpu/host_call.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/layers/fuse_layers.h"
#include "paddle/backends/cpu/layers/pack_loop_weights.h"
#include "paddle/backends/cpu/layers/primitives.h"
#include "paddle/backends/cpu/loss_with_gradient.h"
#include "paddle/backends/cpu/parameter_servers.h"
#include "paddle/backends/cpu/region.h"
#include "paddle/backends/cpu/sequences.h"
#include "paddle/backends/cpu/text/tokenizer.h"

namespace refluid::cpu {
namespace {

class HostBackend : public Backend {
  void Specialize(Graph& graph) const override {
    FuseColumnMoments(graph);
    FuseLossWithGradient(graph);
    FuseLayers(graph);
    ChainLayers(graph);
    PackLoopWeights(graph);
    FoldConstants(graph);
  }

  KernelBinder Choose(const Node& node) const override {
    static const std::map<std::string_view, KernelBinder> kBinders = {
        {"array_add", BindArrayAdd},
        {"array_join", BindArrayJoin},
        {"array_length", BindArrayLength},
        {"array_offsets", BindArrayOffsets},
        {"array_read", BindArrayRead},
        {"array_shape", BindArrayShape},
        {"array_split", BindArraySplit},
        {"array_write", BindArrayWrite},
        {"attention", BindAttention},
        {"attention_gradient", BindAttentionGradient},
        {"average_pool", BindAveragePool},
        {"biased_matmul", BindMatMul},
        {"check", BindCheck},
        {"column_moments", BindColumnMoments},
        {"concat", BindConcat},
        {"convolution", BindConvolution},
        {"cumulative_sum", BindCumulativeSum},
        {"edit_distance", BindEditDistance},
        {"extend_beams", BindExtendBeams},
        {"finish_collective", BindFinishCollective},
        {"fused_loop", BindFusedLoop},
        {"gather", BindGather},
        {"host_call", BindHostCall},
        {"iota", BindIota},
        {"join_job", BindJoinJob},
        {"layer", BindLayer},
        {"layer_chain", BindLayerChain},
        {"layer_norm", BindLayerNorm},
        {"layer_norm_gradient", BindLayerNormGradient},
        {"loss_with_gradient", BindLossWithGradient},
        {"map", BindMap},
        {"match_greedily", BindMatchGreedily},
        {"matmul", BindMatMul},
        {"max_pool", BindMaxPool},
        {"pad_tokens", BindPadTokens},
        {"pack_panels", BindPackPanels},
        {"pad_image", BindPadImage},
        {"random_mask", BindRandomMask},
        {"random_uniform", BindRandomUniform},
        {"random_rows", BindRandomRows},
        {"receive", BindReceive},
        {"reduce", BindReduce},
        {"region", BindRegion},
        {"region_averages", BindRegionAverages},
        {"region_maxima", BindRegionMaxima},
        {"remote_rows", BindRemoteRows},
        {"rows_of_max", BindRowsOfMax},
        {"scatter", BindScatter},
        {"send", BindSend},
        {"serve", BindServe},
        {"size_vector", BindSizeVector},
        {"slice", BindSlice},
        {"softmax", BindSoftmax},
        {"softmax_loss", BindSoftmaxLoss},
        {"softmax_loss_gradient", BindSoftmaxLossGradient},
        {"tokenize", BindTokenize},
        {"suppress_boxes", BindSuppressBoxes},
        {"top_indices", BindTopIndices},
        {"start_collective", BindStartCollective},
        {"trace_beams", BindTraceBeams},
        {"transpose", BindTranspose},
        {"unique_rows", BindUniqueRows},
        {"vocabulary_digest", BindVocabularyDigest},
        {"weight_gradient", BindWeightGradient},
    };
    const auto found = kBinders.find(node.primitive->name());
    Require<ErrorKind::kUnimplemented>(found != kBinders.end(), "The CPU has no kernel for ",
                                       node.primitive->name(), ".");
    return found->second;
  }
};

}  // namespace

const Backend& CpuBackend() {
  static const HostBackend backend;
  return backend;
}

}  // namespace refluid::cpu
