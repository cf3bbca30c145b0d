#include "paddle/pybind/attributes.h"

#include <pybind11/complex.h>

#include <algorithm>

#include "paddle/base/error.h"
#include "paddle/operators/schema.h"

namespace py = pybind11;

namespace refluid {
namespace {

template <typename T>
std::vector<T> ListOf(const std::vector<Attribute>& items) {
  std::vector<T> list;
  for (const Attribute& item : items) {
    const auto converted = ConvertLike(T(), item);
    if (!converted) {
      Fail<ErrorKind::kType>("A list cannot mix ", ToString(item), " with its other items.");
    }
    list.push_back(std::get<T>(*converted));
  }
  return list;
}

// Numbers come back at full width.
Attribute Read(py::handle value) {
  if (py::isinstance<py::bool_>(value)) return value.cast<bool>();
  if (py::isinstance<py::float_>(value)) return value.cast<double>();
  if (py::hasattr(value, "tolist")) return Read(value.attr("tolist")());
  if (py::isinstance<py::str>(value) || py::isinstance<py::bytes>(value)) {
    return value.cast<std::string>();
  }
  if (py::isinstance<BlockHandle>(value)) return BlockIndex{value.cast<BlockHandle>().index};
  if (PyIndex_Check(value.ptr()) != 0) {
    int overflow = 0;
    const py::int_ integer(py::reinterpret_borrow<py::object>(value));
    const int64_t number = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
    return overflow == 0 ? Attribute(number) : Attribute(static_cast<double>(py::float_(integer)));
  }
  if (!py::isinstance<py::list>(value) && !py::isinstance<py::tuple>(value) &&
      PyRange_Check(value.ptr()) == 0) {
    Fail<ErrorKind::kType>("An attribute cannot hold a ", Py_TYPE(value.ptr())->tp_name, ".");
  }

  std::vector<Attribute> items;
  for (const py::handle item : value) items.push_back(Read(item));
  const auto any = [&]<typename T>(T) {
    return std::ranges::any_of(items,
                               [](const auto& item) { return std::holds_alternative<T>(item); });
  };
  if (any(std::string())) return ListOf<std::string>(items);
  if (any(BlockIndex())) return ListOf<BlockIndex>(items);
  if (any(double())) return ListOf<double>(items);
  if (any(bool()) && !any(int64_t())) return ListOf<bool>(items);
  return ListOf<int64_t>(items);
}

// With no schema to go by, the types that Fluid 1.8 would write, which has no doubles.
Attribute Narrow(const Attribute& value) {
  Attribute narrow = value;
  if (std::holds_alternative<int64_t>(value)) narrow = int32_t();
  if (std::holds_alternative<double>(value)) narrow = float();
  if (std::holds_alternative<std::vector<int64_t>>(value)) narrow = std::vector<int32_t>();
  if (std::holds_alternative<std::vector<double>>(value)) narrow = std::vector<float>();
  return ConvertLike(narrow, value).value_or(value);
}

struct ToPython {
  template <typename T>
  py::object operator()(const T& value) const {
    return py::cast(value);
  }
  template <typename T>
  py::object operator()(const std::vector<T>& items) const {
    py::list list;
    for (const T& item : items) list.append((*this)(item));
    return list;
  }
  py::object operator()(BlockIndex block) const { return py::cast(block.index); }
  py::object operator()(const VariableName& variable) const { return py::cast(variable.name); }
  py::object operator()(const TypedScalar& scalar) const { return std::visit(*this, scalar.value); }
};

}  // namespace

Attribute AttributeFromPython(const std::string& op_type, const std::string& name,
                              py::handle value) {
  try {
    const Attribute wide = Read(value);
    if (name == "op_role_var") return ConvertLike(Names(), wide).value_or(wide);
    const OperatorSchema* schema = FindOperator(op_type);
    const AttrSchema* attr = schema == nullptr ? nullptr : schema->FindAttr(name);
    return attr != nullptr ? attr->Check(wide) : Narrow(wide);
  } catch (Error& error) {
    error.AddContext(Text("in the attribute ", name, " of ", op_type));
    throw;
  }
}

py::object AttributeToPython(const Attribute& value) { return std::visit(ToPython(), value); }

}  // namespace refluid
