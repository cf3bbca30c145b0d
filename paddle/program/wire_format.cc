#include "paddle/program/wire_format.h"

#include <google/protobuf/text_format.h>

#include <algorithm>
#include <climits>
#include <set>
#include <utility>

#include "paddle/base/error.h"
#include "paddle/program/framework.pb.h"
#include "paddle/program/limits.h"

namespace refluid {
namespace {

// Paddle ignores attributes that it does not know.
constexpr const char* kIdAttr = "op_id";
constexpr const char* kForwardIdAttr = "forward_op_id";

void Write(const TypedScalar& scalar, proto::Scalar& out) {
  out.set_type(static_cast<proto::Scalar::Type>(scalar.value.index() + 1));
  if (const auto* value = std::get_if<bool>(&scalar.value)) out.set_b(*value);
  if (const auto* value = std::get_if<int64_t>(&scalar.value)) out.set_i(*value);
  if (const auto* value = std::get_if<double>(&scalar.value)) out.set_r(*value);
  if (const auto* value = std::get_if<std::complex<double>>(&scalar.value)) {
    out.mutable_c()->set_r(value->real());
    out.mutable_c()->set_i(value->imag());
  }
}

TypedScalar Read(const proto::Scalar& scalar) {
  if (scalar.type() == proto::Scalar::BOOLEAN) return {scalar.b()};
  if (scalar.type() == proto::Scalar::LONG) return {scalar.i()};
  if (scalar.type() == proto::Scalar::FLOAT64) return {scalar.r()};
  return {std::complex<double>(scalar.c().r(), scalar.c().i())};
}

struct AttributeWriter {
  void operator()(int32_t value) { out.set_i(value); }
  void operator()(int64_t value) { out.set_l(value); }
  void operator()(float value) { out.set_f(value); }
  void operator()(double value) { out.set_float64(value); }
  void operator()(bool value) { out.set_b(value); }
  void operator()(const std::string& value) { out.set_s(value); }
  void operator()(BlockIndex block) { out.set_block_idx(block.index); }
  void operator()(const VariableName& variable) { out.set_var_name(variable.name); }
  void operator()(const TypedScalar& scalar) { Write(scalar, *out.mutable_scalar()); }

  template <typename T>
  void operator()(const std::vector<T>& items) {
    for (const T& item : items) Add(item);
  }
  void Add(int32_t value) { out.add_ints(value); }
  void Add(int64_t value) { out.add_longs(value); }
  void Add(float value) { out.add_floats(value); }
  void Add(double value) { out.add_float64s(value); }
  void Add(bool value) { out.add_bools(value); }
  void Add(const std::string& value) { out.add_strings(value); }
  void Add(BlockIndex block) { out.add_blocks_idx(block.index); }
  void Add(const VariableName& variable) { out.add_vars_name(variable.name); }
  void Add(const TypedScalar& scalar) { Write(scalar, *out.add_scalars()); }

  proto::OpDesc::Attr& out;
};

void Write(const std::string& name, const Attribute& value, proto::OpDesc::Attr& out) {
  out.set_name(name);
  out.set_type(static_cast<proto::AttrType>(value.index()));
  std::visit(AttributeWriter{out}, value);
}

template <typename T, typename Field>
std::vector<T> ListOf(const Field& field) {
  std::vector<T> items;
  for (const auto& item : field) {
    if constexpr (std::is_same_v<T, TypedScalar>) {
      items.push_back(Read(item));
    } else {
      items.push_back(T{item});
    }
  }
  return items;
}

Attribute Read(const proto::OpDesc::Attr& attr) {
  // clang-format off
  switch (attr.type()) {
    case proto::INT: return attr.i();
    case proto::LONG: return attr.l();
    case proto::FLOAT: return attr.f();
    case proto::FLOAT64: return attr.float64();
    case proto::BOOLEAN: return attr.b();
    case proto::STRING: return attr.s();
    case proto::BLOCK: return BlockIndex{attr.block_idx()};
    case proto::VAR: return VariableName{attr.var_name()};
    case proto::SCALAR: return Read(attr.scalar());
    case proto::INTS: return ListOf<int32_t>(attr.ints());
    case proto::LONGS: return ListOf<int64_t>(attr.longs());
    case proto::FLOATS: return ListOf<float>(attr.floats());
    case proto::FLOAT64S: return ListOf<double>(attr.float64s());
    case proto::BOOLEANS: return ListOf<bool>(attr.bools());
    case proto::STRINGS: return ListOf<std::string>(attr.strings());
    case proto::BLOCKS: return ListOf<BlockIndex>(attr.blocks_idx());
    case proto::VARS: return ListOf<VariableName>(attr.vars_name());
    case proto::SCALARS: break;
  }
  // clang-format on
  return ListOf<TypedScalar>(attr.scalars());
}

using SlotMessages = google::protobuf::RepeatedPtrField<proto::OpDesc::Var>;

void Write(const Slots& slots, SlotMessages& out) {
  for (const auto& [slot, names] : slots) {
    proto::OpDesc::Var& message = *out.Add();
    message.set_parameter(slot);
    for (const std::string& name : names) message.add_arguments(name);
  }
}

Slots Read(const SlotMessages& messages) {
  Slots slots;
  for (const auto& slot : messages) slots[slot.parameter()] = ListOf<std::string>(slot.arguments());
  return slots;
}

void Write(const OpDesc& op, proto::OpDesc& out) {
  out.set_type(op.type);
  Write(op.inputs, *out.mutable_inputs());
  Write(op.outputs, *out.mutable_outputs());
  for (const auto& [name, value] : op.attrs) Write(name, value, *out.add_attrs());
  Write(kIdAttr, op.id, *out.add_attrs());
  if (op.forward_id >= 0) Write(kForwardIdAttr, op.forward_id, *out.add_attrs());
}

OpDesc Read(const proto::OpDesc& message) {
  OpDesc op{message.type(), Read(message.inputs()), Read(message.outputs())};
  for (const auto& attr : message.attrs()) {
    if (attr.name() == kIdAttr) {
      op.id = attr.i();
    } else if (attr.name() == kForwardIdAttr) {
      op.forward_id = attr.i();
    } else {
      op.attrs[attr.name()] = Read(attr);
    }
  }
  return op;
}

void Write(const VarDesc& var, proto::VarDesc& out) {
  out.set_name(var.name);
  out.set_persistable(var.persistable);
  if (var.need_check_feed) out.set_need_check_feed(true);
  if (var.is_parameter) out.set_is_parameter(true);
  if (var.stop_gradient) out.set_stop_gradient(true);
  proto::VarType& type = *out.mutable_type();
  type.set_type(static_cast<proto::VarType::Type>(var.kind));

  const auto write_tensor = [&](proto::VarType::TensorDesc& tensor) {
    tensor.set_data_type(static_cast<proto::VarType::Type>(var.dtype));
    for (const int64_t size : var.shape) tensor.add_dims(size);
  };
  if (var.kind == VarKind::kStrings || var.kind == VarKind::kVocab) {
    const bool is_vocab = var.kind == VarKind::kVocab;
    auto& tensor = *(is_vocab ? type.mutable_vocab() : type.mutable_strings());
    write_tensor(tensor);
    tensor.set_data_type(is_vocab ? proto::VarType::RAW : proto::VarType::STRINGS);
  }
  if (var.kind == VarKind::kSelectedRows) write_tensor(*type.mutable_selected_rows());
  if (var.kind == VarKind::kLodTensor || var.kind == VarKind::kLodTensorArray) {
    auto& dense = *(var.kind == VarKind::kLodTensor ? type.mutable_lod_tensor()
                                                    : type.mutable_tensor_array());
    write_tensor(*dense.mutable_tensor());
    dense.set_lod_level(var.lod_level);
  }
}

VarDesc Read(const proto::VarDesc& message) {
  const proto::VarType& type = message.type();
  VarDesc var{.name = message.name(),
              .kind = static_cast<VarKind>(type.type()),
              .persistable = message.persistable(),
              .need_check_feed = message.need_check_feed(),
              .is_parameter = message.is_parameter(),
              .stop_gradient = message.stop_gradient()};
  if (var.kind == VarKind::kStrings || var.kind == VarKind::kVocab) {
    const bool is_vocab = var.kind == VarKind::kVocab;
    var.dtype = is_vocab ? DType::kVocabulary : DType::kString;
    var.shape = ListOf<int64_t>((is_vocab ? type.vocab() : type.strings()).dims());
  } else if (type.has_selected_rows() || type.has_lod_tensor() || type.has_tensor_array()) {
    const auto& dense = type.has_tensor_array() ? type.tensor_array() : type.lod_tensor();
    const auto& tensor = type.has_selected_rows() ? type.selected_rows() : dense.tensor();
    var.dtype = DTypeFromNumber(tensor.data_type());
    var.shape = ListOf<int64_t>(tensor.dims());
    var.lod_level = dense.lod_level();
  }
  Require(var.shape.size() <= kMaxRank, "The variable ", var.name, " has rank ", var.shape.size(),
          ", but may have at most ", kMaxRank, ".");
  Require(var.lod_level <= kMaxLodLevels, "The variable ", var.name, " has ", var.lod_level,
          " levels of LoD, but may have at most ", kMaxLodLevels, ".");
  return var;
}

proto::ProgramDesc ToMessage(const Program& program) {
  proto::ProgramDesc message;
  for (int index = 0; index < program.block_count(); ++index) {
    const Block& block = program.block(index);
    proto::BlockDesc& out = *message.add_blocks();
    out.set_idx(index);
    out.set_parent_idx(block.parent);
    if (block.forward_block >= 0) out.set_forward_block_idx(block.forward_block);
    for (const auto& [name, var] : block.vars) Write(*var, *out.add_vars());
    for (const auto& op : block.ops) Write(*op, *out.add_ops());
  }
  if (program.paddle_version) message.mutable_version()->set_version(*program.paddle_version);
  for (const auto& [type, version] : program.op_versions) {
    auto& pair = *message.mutable_op_version_map()->add_pair();
    pair.set_op_name(type);
    pair.mutable_op_version()->set_version(version);
  }
  return message;
}

// Paddle's ops have no ids, and Paddle may have copied ours, so only a full set is trusted.
bool HasUniqueOpIds(const std::vector<std::pair<int, OpDesc>>& ops) {
  std::set<int32_t> ids;
  return std::ranges::all_of(ops, [&](const auto& entry) {
    const int32_t id = entry.second.id;
    return 0 <= id && id < INT_MAX / 2 && ids.insert(id).second;
  });
}

}  // namespace

std::string SerializeProgram(const Program& program) {
  const proto::ProgramDesc message = ToMessage(program);
  Require(message.ByteSizeLong() <= kMaxProgramBytes, "A program may have at most ",
          kMaxProgramBytes, " bytes, but this takes ", message.ByteSizeLong(),
          ". Keep large constants in variables.");
  return message.SerializeAsString();
}

std::string ProgramToText(const Program& program) {
  std::string text;
  google::protobuf::TextFormat::PrintToString(ToMessage(program), &text);
  return text;
}

Program ParseProgram(std::string_view bytes) {
  Require(!bytes.starts_with("\x80\x02"), "This is a Python pickle, not a ProgramDesc.");
  Require(!bytes.starts_with('{'), "This is JSON, as Paddle 3 writes, not a ProgramDesc.");
  Require(bytes.size() <= kMaxProgramBytes, "A program may have at most ", kMaxProgramBytes,
          " bytes, but this has ", bytes.size(), ".");
  proto::ProgramDesc message;
  Require(message.ParsePartialFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
              message.IsInitialized() && message.blocks_size() > 0,
          "These ", bytes.size(), " bytes are not a ProgramDesc, or are one that is cut short.");

  Program program;
  std::vector<std::pair<int, OpDesc>> ops;
  for (int index = 0; index < message.blocks_size(); ++index) {
    const proto::BlockDesc& block = message.blocks(index);
    if (index > 0) program.AppendBlock(block.parent_idx());
    program.Edit(index).forward_block = block.forward_block_idx();
    for (const auto& var : block.vars()) *program.DeclareVar(index, var.name()) = Read(var);
    for (const auto& op : block.ops()) ops.emplace_back(index, Read(op));
  }
  const bool keep_ids = HasUniqueOpIds(ops);
  std::vector<int> nesting(program.block_count());
  for (auto& [block, op] : ops) {
    for (const int inner : op.SubBlocks()) {
      Require(block < inner && inner < program.block_count(), "The op ", op.type, " of block ",
              block, " refers to block ", inner, " of ", program.block_count(), ".");
      nesting[inner] = std::max(nesting[inner], nesting[block] + 1);
      Require(nesting[inner] <= kMaxBlockNesting, "Loops and branches may be nested at most ",
              kMaxBlockNesting, " deep.");
    }
    if (!keep_ids) op.id = op.forward_id = -1;
    program.AppendOp(block, std::move(op));
  }

  if (message.has_version()) program.paddle_version = message.version().version();
  for (const auto& pair : message.op_version_map().pair()) {
    program.op_versions[pair.op_name()] = pair.op_version().version();
  }
  return program;
}

}  // namespace refluid
