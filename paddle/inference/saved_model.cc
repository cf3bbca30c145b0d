#include "paddle/inference/saved_model.h"

#include <algorithm>
#include <fstream>

#include "paddle/base/error.h"
#include "paddle/base/printable.h"
#include "paddle/executor/feed.h"
#include "paddle/inference/model_checks.h"
#include "paddle/program/limits.h"
#include "paddle/program/saved_folder.h"
#include "paddle/program/saved_variables.h"
#include "paddle/program/wire_format.h"

namespace refluid {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxListed = 20;

Names FirstFew(Names items) {
  if (items.size() <= kMaxListed) return items;
  items[kMaxListed] = Text("and ", items.size() - kMaxListed, " more");
  items.resize(kMaxListed + 1);
  return items;
}

fs::path FolderOf(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : fs::path(".");
}

fs::path LastSaved(const fs::path& file) { return SavedFile(FolderOf(file), file.filename()); }

bool IsFile(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

[[noreturn]] void FailWithoutProgram(const fs::path& file) {
  Names files;
  for (const auto& entry : fs::directory_iterator(FolderOf(file))) {
    files.push_back(entry.path().filename());
  }
  std::ranges::sort(files);
  const bool has_json =
      std::ranges::any_of(files, [](const std::string& name) { return name.ends_with(".json"); });
  Fail<ErrorKind::kIo>(FolderOf(file).string(), " has no program ", file.filename().string(),
                       ", but has ", FirstFew(files),
                       ". Give the names of its program and of its file of weights.",
                       has_json ? " Paddle 3's .json programs are not supported." : "");
}

// The variables of the feed or the fetch ops.
Names Ports(const Program& program, std::string_view type) {
  std::multimap<int32_t, std::string> by_column;
  for (const auto& op : program.block(0).ops) {
    if (op->type != type) continue;
    const Names names = AllNames(type == "feed" ? op->outputs : op->inputs);
    const auto found = op->attrs.find("col");
    const auto column = found == op->attrs.end() ? std::nullopt : ConvertLike(0, found->second);
    Require(column && names.size() == 1 && program.FindVar(0, names[0]) != nullptr, "A ", type,
            " op needs a col and one declared variable, but has ", names, ".");
    by_column.emplace(std::get<int32_t>(*column), names[0]);
  }
  Names ports;
  for (const auto& [column, name] : by_column) ports.push_back(name);
  return ports;
}

// `bytes` are the whole of a source of `size` bytes, unless that is too large.
SavedModel ParseOutline(std::string_view bytes, uint64_t size, const std::string& source) {
  try {
    Require(size <= kMaxProgramBytes, "A program may have at most ", kMaxProgramBytes, " bytes.");
    Program program = ParseProgram(bytes);
    Names inputs = Ports(program, "feed");
    Names outputs = Ports(program, "fetch");
    return {std::move(program), std::move(inputs), std::move(outputs)};
  } catch (const Error& error) {
    throw Error(error.kind(),
                Text("Cannot load ", source, ", which has ", size, " bytes and looks like ",
                     DescribeFile(bytes.substr(0, 512)), ".\n  ", error.what()));
  }
}

SavedModel ReadOutline(const fs::path& program) {
  const fs::path file = LastSaved(program);
  if (!IsFile(file)) FailWithoutProgram(program);
  const uint64_t size = fs::file_size(file);
  std::string bytes(size <= kMaxProgramBytes ? size : 512, '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.read(bytes.data(), std::ssize(bytes));
  Require<ErrorKind::kIo>(stream.good(), "Cannot read ", file.string(), ". Check its permissions.");
  return ParseOutline(bytes, size, file);
}

// Collects weights, and what is wrong with them.
class WeightReader {
 public:
  explicit WeightReader(SavedModel& model) : model_(model) {
    for (int block = 0; block < model.program.block_count(); ++block) {
      for (const auto& [name, var] : model.program.block(block).vars) {
        if (IsSaved(*var)) wanted_.emplace(name, var.get());
      }
    }
  }

  bool has_nothing_to_read() const { return wanted_.empty(); }

  void ReadFolder(const fs::path& folder) {
    const fs::path root = fs::canonical(folder);
    Names missing;
    for (const auto& [name, var] : wanted_) {
      try {
        const fs::path file = SavedFile(folder, name);
        if (!IsFile(file)) {
          missing.push_back(name);
          continue;
        }
        // The program chose this name, so it must not be able to point anywhere.
        Require(*fs::canonical(file).lexically_relative(root).begin() != "..", file.string(),
                " is a link that leads out of the folder. Copy the model with `cp -rL`.");
        RecordReader reader = RecordReader::FromFile(file);
        Read(*var, reader);
        reader.RequireEnd();
      } catch (const Error& error) {
        faults_.push_back(error.what());
      }
    }
    if (!missing.empty()) {
      faults_.push_back(Text("In the program, but not saved: ", Printable(Join(FirstFew(missing))),
                             ". If the weights are in one file, give its name."));
    }
    RequireNoFaults(folder);
  }

  void ReadCombined(RecordReader reader, const std::string& source) {
    try {
      for (const auto& [name, var] : wanted_) {
        Require(!reader.AtEnd(), "It ends after ", model_.weights.size(), " of the program's ",
                wanted_.size(), " weights, before ", name, ".");
        Read(*var, reader);
      }
      Require(reader.AtEnd(), "It holds more than the program's ", wanted_.size(), " weights.");
    } catch (const Error& error) {
      faults_.push_back(error.what());
    }
    RequireNoFaults(source);
  }

 private:
  static bool IsSaved(const VarDesc& var) {
    return var.persistable && (var.kind == VarKind::kLodTensor ||
                               var.kind == VarKind::kSelectedRows || IsText(var.dtype));
  }

  void Read(const VarDesc& var, RecordReader& reader) {
    if (var.kind == VarKind::kSelectedRows) {
      model_.weights[var.name] = reader.ReadSelectedRows();
      return;
    }
    const Tensor tensor = reader.Read(var.dtype);
    const std::string misfit = Misfit(var, tensor.dtype(), tensor.shape());
    if (!misfit.empty()) faults_.push_back(misfit);
    model_.weights[var.name] = tensor;
  }

  void RequireNoFaults(const std::string& source) const {
    Require(faults_.empty(), "Nothing was loaded from ", source, ".\n  ",
            Join(FirstFew(faults_), "\n  "));
  }

  SavedModel& model_;
  std::map<std::string, const VarDesc*> wanted_;  // In the order of a combined file.
  Names faults_;
};

}  // namespace

std::string Misfit(const VarDesc& var, DType dtype, const Shape& shape) {
  // The shape of text is that of its bytes.
  if (dtype == var.dtype && (IsText(dtype) || MatchesDeclared(var.shape, shape))) return "";
  return Text(Printable(var.name), " is ", dtype, shape, " there, but ", var.dtype, var.shape,
              " in the program.");
}

ModelFiles LocateModel(const fs::path& folder, const fs::path& program, const fs::path& weights) {
  Require(!folder.empty() || !program.empty(),
          "The config names no model. Give it a folder, or a program and its weights.");
  return {program.empty() ? folder / "__model__" : program, weights};
}

SavedModel ReadModelOutline(const fs::path& program) {
  const ReadLock lock(FolderOf(program));
  return ReadOutline(program);
}

SavedModel LoadModel(const ModelFiles& files) {
  const ReadLock lock(FolderOf(files.program));
  SavedModel model = ReadOutline(files.program);
  CheckOperators(model.program);
  WeightReader weights(model);
  if (weights.has_nothing_to_read()) return model;  // Paddle then saves no file.
  if (!files.weights.empty()) {
    const fs::path file = LastSaved(files.weights);
    weights.ReadCombined(RecordReader::FromFile(file), file);
  } else {
    weights.ReadFolder(FolderOf(files.program));
  }
  return model;
}

SavedModel LoadModelFromMemory(std::string_view program, std::string weights) {
  SavedModel model = ParseOutline(program, program.size(), "the program's buffer");
  CheckOperators(model.program);
  WeightReader(model).ReadCombined(RecordReader::FromMemory(std::move(weights)), "memory");
  return model;
}

}  // namespace refluid
