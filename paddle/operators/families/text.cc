#include "paddle/graph/primitives.h"
#include "paddle/graph/text_primitives.h"
#include "paddle/operators/lowering.h"
#include "paddle/operators/string_lists.h"
#include "paddle/program/program.h"
#include "paddle/tensor/vocabulary.h"

namespace refluid {
namespace {

Value VocabularyIn(const Lowering& op) {
  const Value vocabulary = op.In("Vocab");
  Require<ErrorKind::kType>(vocabulary.dtype() == DType::kVocabulary,
                            "Vocab must be a vocabulary from create_vocab, but is ", vocabulary,
                            ".");
  return vocabulary;
}

// Appends the bytes and the offsets of a slot's strings, and returns how many strings there are.
Dim AppendStrings(const Lowering& op, std::string_view slot, Values& inputs) {
  const Content& strings = op.Contents(slot)[0];
  Require<ErrorKind::kType>(strings.tensor.dtype() == DType::kString && strings.lod.size() == 1,
                            slot, " must be strings, as from fluid.data(name, [None], 'string'), ",
                            "but is ", strings.tensor, ".");
  inputs.insert(inputs.end(), {strings.tensor, strings.lod[0]});
  return strings.lod[0].size() - 1;
}

prim::Tokenize SettingsOf(const Lowering& op) {
  prim::Tokenize settings;
  settings.lower_case = op.Bool("do_lower_case");
  settings.by_character = op.Bool("is_split_into_words");
  settings.limit = op.Int("max_seq_len");
  const int64_t strip_accents = op.Int("strip_accents");
  Require(-1 <= strip_accents && strip_accents <= 1, "strip_accents is ", strip_accents,
          ", but must be true, false, or -1 for Paddle's rules.");
  if (strip_accents >= 0) settings.strip_accents = strip_accents == 1;
  const int fewest = op.Has("TextPair") ? 3 : 2;
  Require(settings.limit == 0 || settings.limit >= fewest, "max_seq_len is ", settings.limit,
          ", but must be 0 for no limit, or have room for the ", fewest, " special tokens.");
  return settings;
}

void LowerTokenizer(Lowering& op) {
  const prim::Tokenize settings = SettingsOf(op);
  const Value vocabulary = VocabularyIn(op);
  Values inputs = {vocabulary};
  const Dim rows = AppendStrings(op, "Text", inputs);
  Dim room = op.In("Text").size() + rows * prim::Tokenize::kMostSpecialTokens;
  if (op.Has("TextPair")) {
    const Dim pairs = AppendStrings(op, "TextPair", inputs);
    Require(pairs == rows, "Text has ", rows, " strings, but TextPair has ", pairs, ".");
    room = room + op.In("TextPair").size();
  }

  Graph& graph = Graph::Current();
  Node& tokens =
      graph.Add(std::make_shared<prim::Tokenize>(settings), inputs,
                {{DType::kInt32, {room}}, {DType::kInt64, {rows, 3}}, {DType::kInt64, {1}}});
  const bool is_fixed = op.Bool("pad_to_max_seq_len") && settings.limit > 0;
  const Dim width = is_fixed ? settings.limit : ValueToSizes(tokens.output(2))[0];
  const TensorType table = {DType::kInt64, {rows, width}};
  Node& padded = graph.Add(std::make_shared<prim::PadTokens>(settings.strip_accents.has_value()),
                           {vocabulary, tokens.output(0), tokens.output(1)}, {table, table});
  op.Set("InputIds", padded.output(0));
  op.Set("SegmentIds", padded.output(1));
}

void LowerAssignVocabulary(Lowering& op) {
  const Names tokens = StringsAttr(op, "tokens");
  const std::vector<int64_t> ids = op.Ints("ids");
  Require(tokens.size() == ids.size(), "The ", ids.size(), " ids need as many tokens.");
  std::vector<Vocabulary::Entry> entries;
  for (size_t i = 0; i < ids.size(); ++i) {
    entries.push_back({tokens[i], static_cast<int32_t>(ids[i])});
  }
  const Tensor table = Vocabulary::Make(std::move(entries));
  op.Set("Out", Emit(prim::Constant(table), {}, {table.dtype(), {table.size()}}));
}

const OperatorFamily kTextFamily("Text", [] {
  Operator("faster_tokenizer",
           "BERT's WordPiece ids of strings, or of pairs of them. With strip_accents 0 or 1, "
           "characters follow Hugging Face's rules instead of Paddle's.")
      .Input("Vocab", kText)
      .Input("Text", kText)
      .Input("TextPair", kText | kOptional)
      .Output("InputIds")
      .Output("SegmentIds")
      .Attr("do_lower_case", false)
      .Attr("is_split_into_words", false)
      .Attr("max_seq_len", 0)
      .Attr("pad_to_max_seq_len", false)
      .Attr("strip_accents", -1)
      .NoGradient()
      .Lower(LowerTokenizer);

  Operator("assign_vocab", "The vocabulary that gives each of the tokens its id.")
      .Output("Out")
      .RequiredAttr<Names>("tokens")
      .RequiredAttr<std::vector<int>>("ids")
      .NoGradient()
      .Lower(LowerAssignVocabulary);

  Operator("vocab_digest", "A hash of a vocabulary, by which trainers compare theirs.")
      .Input("Vocab", kText)
      .Output("Out")
      .NoGradient()
      .Lower([](Lowering& op) {
        op.Set("Out", Emit(prim::VocabularyDigest(), {VocabularyIn(op)}, {DType::kInt64, {1}}));
      });

  Operator("check_vocab_digests", "Fails unless X, the trainers' digests of `vocab`, are equal.")
      .Input("X")
      .RequiredAttr<std::string>("vocab")
      .NoGradient()
      .Lower([](Lowering& op) {
        const Value digests = op.In("X");
        CheckElements(Equal(digests, Slice(digests, 0, 0, 1)), Iota(digests.size()),
                      Text("The vocabulary '", op.String("vocab"),
                           "' of trainer {value} differs from that of trainer 0. Each trainer "
                           "keeps its own, so give them all the same file."));
      });
});

}  // namespace
}  // namespace refluid
