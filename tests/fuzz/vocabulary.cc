// A vocabulary, saved or as lines, that is also a text to tokenize. Every token can be found, and
// no text gives more ids than it has bytes, which is all the room that the tokenizer has.

#include "paddle/tensor/vocabulary.h"

#include <cstdlib>
#include <sstream>

#include "paddle/backends/cpu/text/word_pieces.h"
#include "paddle/base/error.h"
#include "paddle/program/saved_variables.h"

namespace {

using namespace refluid;

Tensor FromLines(const std::string& file) {
  std::vector<Vocabulary::Entry> entries;
  std::istringstream lines(file);
  for (std::string token; std::getline(lines, token);) {
    entries.push_back({token, static_cast<int32_t>(entries.size())});
  }
  return Vocabulary::Make(std::move(entries));
}

Tensor FromRecord(const std::string& file) {
  return RecordReader::FromMemory(file).Read(DType::kVocabulary);
}

void Tokenize(const Vocabulary& vocabulary, std::string_view text) {
  for (const std::optional<bool> strip_accents : {std::optional<bool>(), {false}, {true}}) {
    prim::Tokenize settings;
    settings.strip_accents = strip_accents;
    settings.lower_case = text.size() % 2 == 0;
    settings.by_character = text.size() % 5 == 0;
    std::vector<int32_t> ids;
    cpu::WordPieces(settings, vocabulary, 0).Split(text, ids);
    if (ids.size() > text.size()) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string file(data, size);
  for (const auto read : {FromLines, FromRecord}) {
    Tensor table;
    try {
      table = read(file);
    } catch (const Error&) {
      continue;
    }
    const Vocabulary vocabulary(table.data());
    for (const auto& [token, id] : vocabulary.Entries()) {
      if (vocabulary.Find(token) != id) std::abort();
      Tokenize(vocabulary, token);
    }
    Tokenize(vocabulary, file);
    std::string saved;
    WriteRecord(table, [&](std::string_view bytes) { saved += bytes; });
    if (Vocabulary(FromRecord(saved).data()).digest() != vocabulary.digest()) std::abort();
  }
  return 0;
}
