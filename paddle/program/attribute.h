#pragma once

#include <complex>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace refluid {

struct BlockIndex {
  int32_t index;
};

// Paddle 2.x: the attribute's value is held by this variable.
struct VariableName {
  std::string name;
};

// Paddle 2.x: a number that carries its own type.
struct TypedScalar {
  std::variant<bool, int64_t, double, std::complex<double>> value;
};

// The index of an alternative is its AttrType number in Paddle's files.
using Attribute =
    std::variant<int32_t, float, std::string, std::vector<int32_t>, std::vector<float>,
                 std::vector<std::string>, bool, std::vector<bool>, BlockIndex, int64_t,
                 std::vector<BlockIndex>, std::vector<int64_t>, std::vector<double>, VariableName,
                 std::vector<VariableName>, double, TypedScalar, std::vector<TypedScalar>>;

using Attributes = std::map<std::string, Attribute, std::less<>>;

// `value` as the type of `like`, if it can be said in that type without losing more than rounding.
// Real files store booleans as integers, ints as longs, and one-element lists as scalars.
std::optional<Attribute> ConvertLike(const Attribute& like, const Attribute& value);

// Fluid 1.8 refuses a whole program for one attribute of a type that came later.
inline bool IsReadableByFluid(const Attribute& value) { return value.index() <= 11; }

std::string_view TypeNameOf(const Attribute& value);  // "int", "floats" ...
std::string ToString(const Attribute& value);

}  // namespace refluid
