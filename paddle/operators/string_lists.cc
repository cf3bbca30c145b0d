#include "paddle/operators/string_lists.h"

namespace refluid {

Names StringsAttr(const Lowering& op, std::string_view name) {
  const AttrSchema& attr = *ResolveOperator(op.desc().type).first->FindAttr(name);
  const auto given = op.desc().attrs.find(name);
  const bool is_given = given != op.desc().attrs.end();
  Require(is_given || !attr.required, "The attribute ", name, " is missing.");
  return std::get<Names>(is_given ? attr.Check(given->second) : attr.default_value);
}

}  // namespace refluid
