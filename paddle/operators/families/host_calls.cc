#include "paddle/operators/host_calls.h"

#include <atomic>
#include <cstdio>
#include <map>
#include <mutex>
#include <sstream>

#include "paddle/base/printable.h"
#include "paddle/operators/lowering.h"
#include "paddle/program/program.h"
#include "paddle/program/saved_variables.h"

namespace refluid {
namespace {

// How often an op has printed. The count outlives a plan, so it belongs to the program.
std::shared_ptr<std::atomic<int64_t>> TimesPrinted(const Program& program, const OpDesc& op,
                                                   const std::string& name) {
  using Counts = std::map<std::string, std::shared_ptr<std::atomic<int64_t>>>;
  static std::map<std::weak_ptr<uint64_t>, Counts, std::owner_less<>> counts;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::erase_if(counts, [](const auto& entry) { return entry.first.expired(); });
  auto& count = counts[program.revision()][Text(op.id, ' ', name)];
  if (count == nullptr) count = std::make_shared<std::atomic<int64_t>>();
  return count;
}

template <typename T>
std::string Listed(const T* items, int64_t count) {
  std::ostringstream out;
  for (int64_t i = 0; i < count; ++i) out << items[i] << ',';
  return out.str();
}

// Only the elements that are shown travel to the host.
void Print(const Lowering& op, const std::string& name, Value x, const Values& lod) {
  if (op.context().at_build_time()) return;
  const int64_t most = op.Int("summarize");
  const Value first =
      Slice(Reshape(x, {x.size()}), 0, 0, most < 0 ? x.size() : Min(x.size(), most));
  const Value elements = Cast(first, IsFloating(x.dtype()) ? DType::kFloat64 : DType::kInt64);
  const std::string title = op.Bool("print_tensor_name") ? "Tensor[" + Printable(name) + "]" : "";
  const auto print = [heading = Text(op.String("message"), '\t', title),
                      type = op.Bool("print_tensor_type") ? Text("\tdtype: ", x.dtype(), '\n') : "",
                      shows_shape = op.Bool("print_tensor_shape"),
                      shows_lod = op.Bool("print_tensor_lod"), limit = op.Int("first_n"),
                      times = TimesPrinted(*op.context().program(), op.desc(), name)](
                         const std::vector<Tensor>& arguments) {
    if (limit > 0 && ++*times > limit) return std::vector<Tensor>();
    const Tensor& data = arguments[0];
    const Tensor& shape = arguments[1];
    std::string text = heading + '\n';
    if (shows_shape) text += Text("\tshape: [", Listed(shape.data<int64_t>(), shape.size()), "]\n");
    text += type;
    if (shows_lod && !data.lod().empty()) text += Text("\tLoD: ", data.lod(), '\n');
    text += Text("\tdata: ",
                 IsFloating(data.dtype()) ? Listed(data.data<double>(), data.size())
                                          : Listed(data.data<int64_t>(), data.size()),
                 '\n');
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
    return std::vector<Tensor>();
  };
  CallOnHost(print, {{elements, lod}, {SizesToValue(x.shape())}});
}

void LowerPrint(Lowering& op) {
  const Value x = op.In("In");
  const Content& content = op.Contents("In")[0];
  // In a training program that Paddle saved, a second print op stands for the gradient.
  if (op.String("print_phase") != (op.Bool("is_forward") ? "BACKWARD" : "FORWARD")) {
    Print(op, op.InputName("In"), x, content.lod);
  }
  op.Set("Out", content);
}

void PrintGradient(GradientLowering& op) {
  if (op.String("print_phase") != "FORWARD") {
    Print(op, GradName(op.InputName("In")), op.OutGrad("Out"), op.Contents("In")[0].lod);
  }
  op.Derive();
}

HostFunction PythonFunction(int64_t id) {
  Require<ErrorKind::kUnimplemented>(CallerOfPython() != nullptr, "py_func needs Python.");
  return [id](std::vector<Tensor> arguments) { return CallerOfPython()(id, std::move(arguments)); };
}

HostResult AsDeclared(const Program& program, const std::string& name) {
  const VarDesc* var = nullptr;
  for (int block = 0; var == nullptr && block < program.block_count(); ++block) {
    var = program.FindVar(block, name);
  }
  Require(var != nullptr && !var->shape.empty(), "The output '", name, "' needs a declared shape.");
  return {Text("The result for '", name, "'"), var->dtype, var->shape,
          static_cast<size_t>(var->lod_level)};
}

void LowerPythonFunction(Lowering& op) {
  if (op.context().at_build_time()) return;  // The outputs keep their declarations.
  std::vector<HostResult> results;
  for (const std::string& name : NamesIn(op.desc().outputs, "Out")) {
    results.push_back(AsDeclared(*op.context().program(), name));
  }
  op.kept = CallOnHost(PythonFunction(op.Int("forward_callable_id")), op.Contents("X"), results);
  op.Set("Out", std::any_cast<std::vector<Content>>(op.kept));
}

// The backward function takes the inputs, the outputs and the outputs' gradients.
void PythonGradient(GradientLowering& op) {
  if (op.Int("backward_callable_id") < 0) return;
  const std::vector<Content>& inputs = op.Contents("X");
  const auto outputs = std::any_cast<std::vector<Content>>(op.kept);
  std::vector<Content> arguments = inputs;
  arguments.insert(arguments.end(), outputs.begin(), outputs.end());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Value given = op.OutGrad("Out", i);
    arguments.push_back({given ? given : FullLike(outputs[i].tensor, 0), outputs[i].lod});
  }

  std::vector<size_t> wanted;
  std::vector<HostResult> results;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!op.Wants("X", i)) continue;
    wanted.push_back(i);
    results.push_back({Text("The gradient of '", NamesIn(op.desc().inputs, "X")[i], "'"),
                       inputs[i].tensor.dtype(), Shape(inputs[i].tensor.rank(), -1)});
  }
  const auto backward = [call = PythonFunction(op.Int("backward_callable_id")), wanted,
                         count = inputs.size()](std::vector<Tensor> tensors) {
    const std::vector<Tensor> all = call(std::move(tensors));
    Require(all.size() == count, "backward_func gave ", all.size(), " gradients for ", count,
            " inputs.");
    std::vector<Tensor> chosen;
    chosen.reserve(wanted.size());
    for (const size_t i : wanted) chosen.push_back(all[i]);
    return chosen;
  };
  const std::vector<Content> found = CallOnHost(backward, arguments, results);
  std::vector<Content> gradients(inputs.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Dims shape = inputs[wanted[i]].Dense().shape();
    Require(SameShape(found[i].tensor.shape(), shape), results[i].what, " has shape ",
            found[i].tensor.shape(), ", but must have ", shape, ".");
    gradients[wanted[i]] = {Reshape(found[i].tensor, shape)};
  }
  op.Set("X", gradients);
}

// The file is read when the program is compiled too, to learn its dtype and rank.
void LowerLoad(Lowering& op) {
  if (op.context().at_build_time()) return;
  const auto read = [path = op.String("file_path")](const std::vector<Tensor>& /*none*/) {
    RecordReader reader = RecordReader::FromFile(path);
    std::vector<Tensor> tensors = {reader.ReadTensor()};
    reader.RequireEnd();
    return tensors;
  };
  const Tensor now = read({})[0];
  Content content = CallOnHost(read, {},
                               {{Text("The tensor in ", op.String("file_path")), now.dtype(),
                                 Shape(now.shape().size(), -1), now.lod().size()}})[0];
  if (op.Bool("load_as_fp16")) content.tensor = Cast(content.tensor, DType::kFloat16);
  op.Set("Out", content);
}

const OperatorFamily kHostCalls("Calls to the host", [] {
  Operator("print", "Passes In on, and writes it or its gradient to the standard output.")
      .Input("In")
      .Output("Out")
      .Attr("message", std::string())
      .Attr("first_n", -1)
      .Attr("summarize", 20)
      .Attr("print_tensor_name", true)
      .Attr("print_tensor_type", true)
      .Attr("print_tensor_shape", true)
      .Attr("print_tensor_lod", true)
      .Choice("print_phase", {"BOTH", "FORWARD", "BACKWARD"})
      .Attr("is_forward", true)
      .HasEffect()
      .Gradient(PrintGradient)
      .Lower(LowerPrint);

  Operator("py_func", "Calls a function that `layers.py_func` has registered in this process.")
      .Input("X", kOptional | kList)
      .Output("Out", kOptional | kList)
      .Attr("forward_callable_id", 0)
      .Attr("backward_callable_id", -1)
      .HasEffect()
      .Gradient(PythonGradient)
      .Lower(LowerPythonFunction);

  Operator("load", "The tensor in a file that `save_vars` wrote, read again on every run.")
      .Output("Out")
      .RequiredAttr<std::string>("file_path")
      .Attr("load_as_fp16", false)
      .NoGradient()
      .Lower(LowerLoad);
});

}  // namespace
}  // namespace refluid
