#include <pybind11/stl.h>

#include "paddle/base/error.h"
#include "paddle/operators/add_op.h"
#include "paddle/program/prune.h"
#include "paddle/program/replicate.h"
#include "paddle/program/wire_format.h"
#include "paddle/pybind/attributes.h"
#include "paddle/pybind/bindings.h"
#include "paddle/pybind/var_type.h"

namespace py = pybind11;
using namespace py::literals;

namespace refluid {
namespace {

// Python's VarDesc and OpDesc.
template <typename Desc>
struct Handle {
  std::shared_ptr<Program> program;
  std::shared_ptr<Desc> desc;

  const Desc* operator->() const { return desc.get(); }
  Desc& Edit() const {
    program->Edit(0);
    return *desc;
  }
};

using VarHandle = Handle<VarDesc>;
using OpHandle = Handle<OpDesc>;

template <typename Map>
Names KeysOf(const Map& map) {
  Names keys;
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

void BindVarType(const py::handle& scope) {
  const std::pair<const char*, int> values[] = {{"BOOL", 0},
                                                {"INT16", 1},
                                                {"INT32", 2},
                                                {"INT64", 3},
                                                {"FP16", 4},
                                                {"FP32", 5},
                                                {"FP64", 6},
                                                {"LOD_TENSOR", 7},
                                                {"SELECTED_ROWS", 8},
                                                {"FEED_MINIBATCH", 9},
                                                {"FETCH_LIST", 10},
                                                {"STEP_SCOPES", 11},
                                                {"LOD_RANK_TABLE", 12},
                                                {"LOD_TENSOR_ARRAY", 13},
                                                {"PLACE_LIST", 14},
                                                {"READER", 15},
                                                {"RAW", 17},
                                                {"UINT8", 20},
                                                {"INT8", 21},
                                                {"BF16", 22},
                                                {"STRING", 25},
                                                {"STRINGS", 26},
                                                {"VOCAB", 27}};
  py::enum_<VarType> type(scope, "VarType");
  for (const auto& [name, number] : values) type.value(name, static_cast<VarType>(number));
}

void BindVarDesc(py::module_& module) {
  py::class_<VarHandle> var(module, "VarDesc");
  BindVarType(var);
  var.def("name", [](const VarHandle& self) { return self->name; })
      .def("type", [](const VarHandle& self) { return static_cast<VarType>(self->kind); })
      .def("set_type", [](const VarHandle& self,
                          VarType kind) { self.Edit().kind = static_cast<VarKind>(kind); })
      .def("dtype", [](const VarHandle& self) { return static_cast<VarType>(self->dtype); })
      .def("set_dtype", [](const VarHandle& self, VarType dtype) {
        const auto given = static_cast<DType>(dtype);
        self.Edit().dtype = IsText(given) ? given : DTypeFromNumber(static_cast<int>(dtype));
      });
  const auto field = [&]<typename T>(const std::string& name, T VarDesc::*member) {
    var.def(name.c_str(), [member](const VarHandle& self) { return (*self.desc).*member; });
    var.def(("set_" + name).c_str(),
            [member](const VarHandle& self, const T& value) { self.Edit().*member = value; });
  };
  field("shape", &VarDesc::shape);
  field("lod_level", &VarDesc::lod_level);
  field("persistable", &VarDesc::persistable);
  field("need_check_feed", &VarDesc::need_check_feed);
  field("is_parameter", &VarDesc::is_parameter);
  field("stop_gradient", &VarDesc::stop_gradient);
}

void BindOpDesc(py::module_& module) {
  py::enum_<OpRole>(module, "OpRole", py::arithmetic())
      .value("Forward", kForwardRole)
      .value("Backward", kBackwardRole)
      .value("Optimize", kOptimizeRole)
      .value("RPC", kRpcRole)
      .value("Dist", kDistRole)
      .value("LRSched", kLrSchedRole)
      .value("Loss", kLossRole)
      .value("NotSpecified", kNotSpecifiedRole);

  py::class_<OpHandle> op(module, "OpDesc");
  op.def("id", [](const OpHandle& self) { return self->id; })
      .def("type", [](const OpHandle& self) { return self->type; })
      .def("_sub_blocks", [](const OpHandle& self) { return self->SubBlocks(); })
      .def("attr_names", [](const OpHandle& self) { return KeysOf(self->attrs); })
      .def("has_attr",
           [](const OpHandle& self, const std::string& name) { return self->attrs.contains(name); })
      .def("attr",
           [](const OpHandle& self, const std::string& name) {
             Require(self->attrs.contains(name), "The op ", self->type, " has no attribute ", name,
                     ".");
             return AttributeToPython(self->attrs.at(name));
           })
      .def("_set_attr",
           [](const OpHandle& self, const std::string& name, py::handle value) {
             self.Edit().attrs.insert_or_assign(name, AttributeFromPython(self->type, name, value));
           })
      .def("remove_attr",
           [](const OpHandle& self, const std::string& name) { self.Edit().attrs.erase(name); });
  for (const auto& [side, member] :
       {std::pair{"input", &OpDesc::inputs}, {"output", &OpDesc::outputs}}) {
    op.def(side, [slots = member](const OpHandle& self, const std::string& slot) {
      return NamesIn((*self.desc).*slots, slot);
    });
    op.def(Text(side, "_names").c_str(),
           [slots = member](const OpHandle& self) { return KeysOf((*self.desc).*slots); });
    op.def(Text(side, "_arg_names").c_str(),
           [slots = member](const OpHandle& self) { return AllNames((*self.desc).*slots); });
    op.def(Text("set_", side).c_str(),
           [slots = member](const OpHandle& self, const std::string& slot, const Names& names) {
             (self.Edit().*slots)[slot] = names;
           });
  }
}

OpHandle InsertOp(const BlockHandle& block, size_t index, const std::string& type, Slots inputs,
                  Slots outputs, const py::object& attrs, std::string location) {
  OpDesc op = {.type = type,
               .inputs = std::move(inputs),
               .outputs = std::move(outputs),
               .location = std::move(location)};
  for (const auto& [key, value] : py::dict(attrs)) {
    const auto name = key.cast<std::string>();
    if (!value.is_none()) op.attrs[name] = AttributeFromPython(type, name, value);
  }
  return {block.program, AddOp(*block.program, block.index, index, std::move(op))};
}

void BindBlockDesc(py::module_& module) {
  static constexpr auto kBlock = [](const BlockHandle& self) -> const Block& {
    return self.program->block(self.index);
  };
  py::class_<BlockHandle>(module, "BlockDesc")
      .def_readonly("id", &BlockHandle::index)
      .def_property_readonly("parent", [](const BlockHandle& self) { return kBlock(self).parent; })
      .def("var",
           [](const BlockHandle& self, const std::string& name) {
             return VarHandle{self.program, self.program->DeclareVar(self.index, name)};
           })
      .def("find_var",
           [](const BlockHandle& self, const std::string& name) -> std::optional<VarHandle> {
             if (!kBlock(self).vars.contains(name)) return std::nullopt;
             return VarHandle{self.program, kBlock(self).vars.at(name)};
           })
      .def("all_vars",
           [](const BlockHandle& self) {
             std::vector<VarHandle> vars;
             for (const auto& [name, var] : kBlock(self).vars) vars.push_back({self.program, var});
             return vars;
           })
      .def("_remove_var",
           [](const BlockHandle& self, const std::string& name) {
             self.program->Edit(self.index).vars.erase(name);
           })
      .def("op_size", [](const BlockHandle& self) { return kBlock(self).ops.size(); })
      .def("op",
           [](const BlockHandle& self, size_t index) {
             return OpHandle{self.program, kBlock(self).ops.at(index)};
           })
      .def("insert_op", InsertOp, "index"_a, "type"_a, "inputs"_a, "outputs"_a, "attrs"_a,
           "location"_a)
      .def("_remove_op", [](const BlockHandle& self, int64_t start, int64_t end) {
        auto& ops = self.program->Edit(self.index).ops;
        Require(0 <= start && start <= end && end <= std::ssize(ops), "Cannot remove the ops [",
                start, ", ", end, ") of ", ops.size(), ".");
        ops.erase(ops.begin() + start, ops.begin() + end);
      });
}

void BindProgramDesc(py::module_& module) {
  using Self = const std::shared_ptr<Program>&;
  py::class_<Program, std::shared_ptr<Program>>(module, "ProgramDesc")
      .def(py::init())
      .def(py::init<const Program&>())
      .def(py::init([](const py::bytes& bytes) { return ParseProgram(bytes); }))
      .def_property("random_seed", &Program::random_seed, &Program::set_random_seed)
      .def("revision", [](const Program& self) { return *self.revision(); })
      .def("num_blocks", &Program::block_count)
      .def("block",
           [](Self self, int index) {
             self->block(index);
             return BlockHandle{self, index};
           })
      .def("append_block",
           [](Self self, const BlockHandle& parent) {
             return BlockHandle{self, self->AppendBlock(parent.index)};
           })
      .def("serialize_to_string",
           [](const Program& self) { return py::bytes(SerializeProgram(self)); })
      .def("to_text", ProgramToText)
      .def("_version", [](const Program& self) { return self.paddle_version.value_or(0); })
      .def(
          "_set_version", [](Program& self, int64_t version) { self.paddle_version = version; },
          "version"_a = 1008005)
      .def("set_test_mode", SetTestMode)
      .def("without_training_ops", WithoutTrainingOps)
      .def("pruned", Prune, "fed"_a, "target_vars"_a, "target_op_ids"_a)
      .def("replicated", [](const Program& self, int place_count, const Names& fed, int scale) {
        Replicas replicas = Replicate(self, place_count, fed, static_cast<GradientScale>(scale));
        return std::pair(std::move(replicas.program), std::move(replicas.per_place));
      });
  module.def("name_in_place", NameInPlace);
}

}  // namespace

void BindPrograms(py::module_& module) {
  BindVarDesc(module);
  BindOpDesc(module);
  BindBlockDesc(module);
  BindProgramDesc(module);
}

}  // namespace refluid
