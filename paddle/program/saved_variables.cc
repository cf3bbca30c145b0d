#include "paddle/program/saved_variables.h"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <utility>
#include <vector>

#include "paddle/base/error.h"
#include "paddle/program/framework.pb.h"
#include "paddle/program/limits.h"
#include "paddle/tensor/vocabulary.h"

namespace refluid {
namespace {

using namespace std::string_view_literals;

static_assert(std::endian::native == std::endian::little, "Records are little-endian.");

constexpr uint32_t kVersion = 0;
constexpr size_t kHeadBytes = 512;

template <typename T>
void WriteNumber(T number, ByteSink sink) {
  sink({reinterpret_cast<const char*>(&number), sizeof(number)});
}

void WriteNumbers(const std::vector<int64_t>& numbers, ByteSink sink) {
  sink({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(int64_t)});
}

void WriteType(DType dtype, const Shape& shape, ByteSink sink) {
  proto::VarType::TensorDesc desc;
  desc.set_data_type(static_cast<proto::VarType::Type>(dtype));
  desc.mutable_dims()->Add(shape.begin(), shape.end());
  const std::string desc_bytes = desc.SerializeAsString();

  WriteNumber(kVersion, sink);
  WriteNumber<uint32_t>(desc_bytes.size(), sink);
  sink(desc_bytes);
}

void WriteLod(const Lod& lod, ByteSink sink) {
  WriteNumber(kVersion, sink);
  WriteNumber<uint64_t>(lod.size(), sink);
  for (const auto& level : lod) {
    WriteNumber<uint64_t>(level.size() * sizeof(int64_t), sink);
    WriteNumbers(level, sink);
  }
}

void WriteBody(const Tensor& tensor, ByteSink sink) {
  Require<ErrorKind::kPrecondition>(tensor.initialized(), "The tensor to save holds no value.");
  Require(tensor.shape().size() <= kMaxRank, "Cannot save a tensor of rank ", tensor.shape().size(),
          ": the most is ", kMaxRank, ".");
  WriteType(tensor.dtype() == DType::kString ? DType::kUint8 : tensor.dtype(), tensor.shape(),
            sink);
  sink({tensor.On(nullptr).data<char>(), tensor.bytes()});
}

void WriteVocabulary(const Tensor& tensor, ByteSink sink) {
  std::string record;
  const auto append = [&](std::string_view bytes) { record += bytes; };
  const std::vector<Vocabulary::Entry> entries = Vocabulary(tensor.data()).Entries();
  WriteNumber<uint64_t>(entries.size(), append);
  for (const auto& [token, id] : entries) {
    WriteNumber<uint64_t>(token.size(), append);
    append(token);
    WriteNumber(id, append);
  }
  sink(record);
}

// What is wrong with a value, or "". Writing checks too, so that whatever is saved can be loaded.
std::string FaultOf(const Tensor& tensor) { return LodFault(tensor.lod(), tensor.rows()); }

std::string FaultOf(const SelectedRows& selected) {
  if (std::ssize(selected.rows) == selected.values.rows()) return "";
  return Text(selected.rows.size(), " row ids go with ", selected.values.rows(), " rows of values");
}

}  // namespace

void WriteRecord(const Tensor& tensor, ByteSink sink) {
  if (tensor.dtype() == DType::kVocabulary) return WriteVocabulary(tensor, sink);
  Require(tensor.lod().size() <= kMaxLodLevels, "Cannot save ", tensor.lod().size(),
          " levels of LoD: the most is ", kMaxLodLevels, ".");
  const std::string fault = FaultOf(tensor);
  Require(fault.empty(), "Cannot save a tensor with a wrong LoD: ", fault);
  WriteLod(tensor.lod(), sink);
  WriteBody(tensor, sink);
}

std::string TensorRecordHeader(DType dtype, const Shape& shape) {
  std::string header;
  const auto append = [&](std::string_view bytes) { header += bytes; };
  WriteLod({}, append);
  WriteType(dtype, shape, append);
  return header;
}

void WriteRecord(const SelectedRows& selected, ByteSink sink) {
  const std::string fault = FaultOf(selected);
  Require(fault.empty(), "Cannot save these selected rows: ", fault);
  WriteNumber(kVersion, sink);
  WriteNumber<uint64_t>(selected.rows.size(), sink);
  WriteNumbers(selected.rows, sink);
  WriteNumber(selected.height, sink);
  WriteBody(selected.values, sink);
}

RecordReader::RecordReader(std::unique_ptr<std::istream> stream, uint64_t size, std::string name)
    : stream_(std::move(stream)), size_(size), name_(std::move(name)) {}

RecordReader::RecordReader(RecordReader&& other) noexcept = default;
RecordReader::~RecordReader() = default;

RecordReader RecordReader::FromFile(const std::string& path) {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  Require<ErrorKind::kIo>(!error, "Cannot read ", path, ": ", error.message(), ".");
  auto stream = std::make_unique<std::ifstream>(path, std::ios::binary);
  Require<ErrorKind::kIo>(stream->is_open(), "Cannot open ", path, ". Check its permissions.");
  return {std::move(stream), size, path};
}

RecordReader RecordReader::FromMemory(std::string bytes) {
  const uint64_t size = bytes.size();
  return {std::make_unique<std::istringstream>(std::move(bytes)), size, "The buffer of weights"};
}

Tensor RecordReader::Read(DType declared) {
  if (declared == DType::kVocabulary) return ReadVocabulary();
  Tensor tensor = ReadTensor();
  const bool holds_strings = declared == DType::kString && tensor.dtype() == DType::kUint8 &&
                             tensor.shape().size() == 1 && tensor.lod().size() == 1;
  if (!holds_strings) return tensor;
  Tensor strings(declared, tensor.shape(), tensor.memory());
  strings.set_lod(tensor.lod());
  return strings;
}

Tensor RecordReader::ReadVocabulary() {
  const auto count = ReadNumber<uint64_t>("the size of a vocabulary");
  RequireItems(count, sizeof(uint64_t) + sizeof(int32_t), "a vocabulary");
  std::vector<Vocabulary::Entry> entries;
  while (entries.size() < count) {
    const auto size = ReadNumber<uint64_t>("the length of a token");
    entries.push_back({ReadItems<std::string>(size, "a token"), ReadNumber<int32_t>("an id")});
  }
  try {
    return Vocabulary::Make(std::move(entries));
  } catch (Error& error) {
    error.AddContext("in " + name_);
    throw;
  }
}

Tensor RecordReader::ReadTensor() {
  ReadVersion();
  const auto levels = ReadNumber<uint64_t>("the count of LoD levels");
  RequireItems(levels, sizeof(uint64_t), "the LoD");
  if (levels > kMaxLodLevels) {
    FailDamaged(Text("a LoD has ", levels, " levels, but may have at most ", kMaxLodLevels));
  }
  Lod lod;
  while (lod.size() < levels) {
    const auto bytes = ReadNumber<uint64_t>("the length of a LoD level");
    if (bytes == 0 || bytes % sizeof(int64_t) != 0) {
      FailDamaged(Text("a LoD level has ", bytes, " bytes, which is no list of offsets"));
    }
    lod.push_back(ReadItems<std::vector<int64_t>>(bytes / sizeof(int64_t), "a LoD level"));
  }
  Tensor tensor = ReadBody();
  tensor.set_lod(std::move(lod));
  if (const std::string fault = FaultOf(tensor); !fault.empty()) FailDamaged(fault);
  return tensor;
}

SelectedRows RecordReader::ReadSelectedRows() {
  ReadVersion();
  const auto count = ReadNumber<uint64_t>("the count of rows");
  SelectedRows selected{.rows = ReadItems<std::vector<int64_t>>(count, "the row ids"),
                        .height = ReadNumber<int64_t>("the height"),
                        .values = ReadBody()};
  if (const std::string fault = FaultOf(selected); !fault.empty()) FailDamaged(fault);
  return selected;
}

void RecordReader::RequireEnd() const {
  Require(AtEnd(), name_, " has ", size_, " bytes, but its variable ends after ", position_,
          ". If it holds several variables, load it by its file name.");
}

void RecordReader::ReadVersion() {
  if (position_ == 0) {
    std::string head(std::min<uint64_t>(size_, kHeadBytes), '\0');
    ReadBytes(head.data(), head.size());
    stream_->seekg(0);
    position_ = 0;
    Require(head.find_first_not_of('\0') >= sizeof(kVersion), name_,
            " is not a tensor file. It looks like ", DescribeFile(head), ".");
  }
  const auto version = ReadNumber<uint32_t>("a record's header");
  if (version != kVersion) FailDamaged("no record starts where one should");
}

Tensor RecordReader::ReadBody() {
  ReadVersion();
  const auto desc_size = ReadNumber<uint32_t>("the length of a tensor's description");
  const auto desc_bytes = ReadItems<std::string>(desc_size, "a tensor's description");
  proto::VarType::TensorDesc desc;
  if (!desc.ParsePartialFromString(desc_bytes) || !desc.IsInitialized()) {
    FailDamaged("a tensor's description cannot be parsed");
  }
  if (desc.dims_size() > kMaxRank) {
    FailDamaged(Text("a tensor has rank ", desc.dims_size(), ", but may have at most ", kMaxRank));
  }
  const Shape shape(desc.dims().begin(), desc.dims().end());
  DType dtype{};
  int64_t count = 0;
  try {
    dtype = DTypeFromNumber(desc.data_type());
    count = NumElements(shape);
  } catch (Error& error) {
    error.AddContext("in " + name_);
    throw;
  }
  RequireItems(count, SizeOf(dtype), Text("the elements of a ", dtype, shape, " tensor"));
  Tensor tensor(dtype, shape);
  ReadBytes(tensor.data(), tensor.bytes());
  return tensor;
}

template <typename T>
T RecordReader::ReadNumber(std::string_view what) {
  return ReadItems<std::vector<T>>(1, what).front();
}

template <typename Container>
Container RecordReader::ReadItems(uint64_t count, std::string_view what) {
  using Item = typename Container::value_type;
  RequireItems(count, sizeof(Item), what);
  Container items(count, Item{});
  ReadBytes(items.data(), count * sizeof(Item));
  return items;
}

void RecordReader::RequireItems(uint64_t count, size_t item_bytes, std::string_view what) const {
  if (count <= (size_ - position_) / item_bytes) return;
  const long double needed = position_ + static_cast<long double>(count) * item_bytes;
  Fail(name_, " is cut short or damaged: it has ", size_, " bytes, but needs at least ", std::fixed,
       std::setprecision(0), needed, " to hold ", what, ".");
}

void RecordReader::ReadBytes(void* destination, uint64_t bytes) {
  stream_->read(static_cast<char*>(destination), static_cast<std::streamsize>(bytes));
  Require<ErrorKind::kIo>(stream_->good(), "Reading ", name_, " failed after byte ", position_);
  position_ += bytes;
}

void RecordReader::FailDamaged(std::string_view fault) const {
  Fail(name_, " is damaged before byte ", position_, ": ", fault, ".");
}

std::string_view DescribeFile(std::string_view head) {
  static constexpr std::pair<std::string_view, std::string_view> kSignatures[] = {
      {"\0\0\0\0"sv, "saved variables, which load_vars and its kin read"},
      {"\x80", "a Python pickle, such as the .pdparams files that fluid.load reads"},
      {"PK\x03\x04", "a zip archive"},
      {"\x1f\x8b", "a gzip archive"},
      {"BZh", "a bzip2 archive"},
      {"\xfd\x37zXZ", "an xz archive"},
      {"\x93NUMPY", "a NumPy .npy file"},
      {"\x89HDF", "an HDF5 file"},
      {"version https://git-lfs", "a Git LFS pointer: run `git lfs pull`"},
      {"{", "JSON text, such as a Paddle 3 program"},
      {"<", "a web page, such as a failed download leaves"},
  };
  constexpr size_t kTarSignatureOffset = 257;
  constexpr std::string_view kRootBlock = "\x08\x00\x10\xff"sv;  // Index 0, and parent -1.

  if (head.empty()) return "an empty file";
  if (head.find("ustar") == kTarSignatureOffset) return "a tar archive";
  for (const auto& [signature, description] : kSignatures) {
    if (head.starts_with(signature)) return description;
  }
  if (head[0] == '\n' && head.find(kRootBlock) < 8) return "a program, which holds no weights";
  // Its fields are a small version number, and then the name of what produced it.
  if (head.size() > 2 && head[0] == '\x08' && head[2] == '\x12') return "an ONNX model";
  const auto is_text = [](unsigned char c) { return c >= ' ' || (c >= '\t' && c <= '\r'); };
  return std::ranges::all_of(head, is_text) ? "text" : "binary data of an unknown kind";
}

}  // namespace refluid
