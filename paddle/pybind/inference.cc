#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "paddle/inference/model_checks.h"
#include "paddle/inference/predictor.h"
#include "paddle/program/saved_folder.h"
#include "paddle/program/wire_format.h"
#include "paddle/pybind/bindings.h"
#include "paddle/pybind/gil.h"
#include "paddle/pybind/var_type.h"

namespace py = pybind11;
using namespace py::literals;

namespace refluid {
namespace {

using Path = std::filesystem::path;
using Released = py::call_guard<WithoutGil>;

// Each as its name, the name of its type, and its shape.
auto Describe(const std::vector<VarDesc>& vars) {
  std::vector<std::tuple<std::string, std::string_view, Shape>> described;
  for (const VarDesc& var : vars) described.emplace_back(var.name, NameOf(var.dtype), var.shape);
  return described;
}

void BindSavedModel(py::module_& module) {
  module.attr("STAGING_FOLDER") = kStagingFolder;
  module.attr("COMMITTED_FOLDER") = kCommittedFolder;
  module.def("check_saved_name", [](const py::bytes& name) { CheckSavedName(std::string(name)); });
  module.def("saved_file", [](const Path& folder, const py::bytes& name) {
    return SavedFile(folder, std::string(name));
  });

  py::class_<SavedModel>(module, "SavedModel")
      .def("program", [](const SavedModel& self) { return Program(self.program); })
      .def("missing_operators",
           [](const SavedModel& self) { return MissingOperators(self.program); })
      .def_readonly("inputs", &SavedModel::inputs)
      .def_readonly("outputs", &SavedModel::outputs)
      .def("weights", [](const SavedModel& self) { return self.weights; });
  module.def(
      "load_model",
      [](const Path& folder, const Path& program, const Path& weights) {
        return LoadModel(LocateModel(folder, program, weights));
      },
      Released());
  module.def("load_model_from_memory", LoadModelFromMemory, Released());
  module.def("read_model_outline", ReadModelOutline, Released());
  using Type = std::pair<VarType, Shape>;
  module.def("misfit", [](const std::string& name, const Type& declared, const Type& saved) {
    const VarDesc var = {
        .name = name, .dtype = static_cast<DType>(declared.first), .shape = declared.second};
    return Misfit(var, static_cast<DType>(saved.first), saved.second);
  });
}

}  // namespace

void BindInference(py::module_& module) {
  BindSavedModel(module);
  py::class_<Predictor>(module, "Predictor")
      .def(py::init([](SavedModel& model, std::string backend, int device, int threads,
                       bool ngraph) {
             return new Predictor(std::move(model), {std::move(backend), device, threads, ngraph});
           }),
           "model"_a, "backend"_a, "device"_a, "threads"_a, "ngraph"_a = false)
      .def("clone", &Predictor::Clone)
      .def("inputs", [](const Predictor& self) { return Describe(self.inputs()); })
      .def("outputs", [](const Predictor& self) { return Describe(self.outputs()); })
      .def("input_index", &Predictor::InputIndex)
      .def("output_index", &Predictor::OutputIndex)
      .def("positions", &Predictor::Positions)
      .def("serialized_program",
           [](const Predictor& self) { return py::bytes(SerializeProgram(self.program())); })
      .def(
          "run",
          [](Predictor& self, const std::vector<Tensor>& inputs) {
            return self.Run(inputs, [] { WithoutGil::CheckSignals(); });
          },
          Released());
}

}  // namespace refluid
