#include "paddle/program/attribute.h"

#include <array>
#include <cmath>
#include <limits>
#include <type_traits>

#include "paddle/base/text.h"

namespace refluid {
namespace {

template <typename T>
constexpr bool kIsList = false;
template <typename T>
constexpr bool kIsList<std::vector<T>> = true;

// Wide enough for every int64 and every double.
using Number = long double;

// The numbers in `value`, be it one or a list; empty if it holds anything else.
template <typename T>
std::optional<std::vector<Number>> NumbersIn(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return std::vector<Number>{static_cast<Number>(value)};
  } else if constexpr (std::is_same_v<T, TypedScalar>) {
    return std::visit([](const auto& number) { return NumbersIn(number); }, value.value);
  } else if constexpr (kIsList<T>) {
    std::vector<Number> numbers;
    for (const typename T::value_type& item : value) {
      const auto number = NumbersIn(item);
      if (!number) return std::nullopt;
      numbers.push_back(number->front());
    }
    return numbers;
  } else {
    return std::nullopt;
  }
}

template <typename T>
bool Holds(Number number) {
  return std::is_floating_point_v<T> ||
         (std::floor(number) == number && std::numeric_limits<T>::lowest() <= number &&
          number <= std::numeric_limits<T>::max());
}

template <typename T>
std::optional<Attribute> FromNumbers(const std::vector<Number>& numbers) {
  if constexpr (std::is_arithmetic_v<T>) {
    if (numbers.size() == 1 && Holds<T>(numbers[0])) return static_cast<T>(numbers[0]);
  } else if constexpr (kIsList<T>) {
    using Item = typename T::value_type;
    if (numbers.empty()) return T();
    if constexpr (std::is_arithmetic_v<Item>) {
      T items;
      for (const Number number : numbers) {
        if (!Holds<Item>(number)) return std::nullopt;
        items.push_back(static_cast<Item>(number));
      }
      return items;
    }
  }
  return std::nullopt;
}

template <typename T>
std::string Show(const T& value) {
  if constexpr (kIsList<T>) {
    std::vector<std::string> items;
    for (const typename T::value_type& item : value) items.push_back(Show(item));
    return Text(items);
  } else if constexpr (std::is_same_v<T, BlockIndex>) {
    return Text("block ", value.index);
  } else if constexpr (std::is_same_v<T, VariableName>) {
    return Text("the variable ", value.name);
  } else if constexpr (std::is_same_v<T, TypedScalar>) {
    return std::visit([](const auto& number) { return Show(number); }, value.value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return Text('"', value, '"');
  } else {
    return Text(std::boolalpha, value);
  }
}

}  // namespace

std::optional<Attribute> ConvertLike(const Attribute& like, const Attribute& value) {
  if (like.index() == value.index()) return value;
  const auto numbers = std::visit([](const auto& held) { return NumbersIn(held); }, value);
  if (!numbers) return std::nullopt;
  return std::visit([&]<typename T>(const T&) { return FromNumbers<T>(*numbers); }, like);
}

std::string_view TypeNameOf(const Attribute& value) {
  static constexpr std::array<std::string_view, std::variant_size_v<Attribute>> kNames = {
      "int",  "float",  "string", "ints",    "floats", "strings", "bool",   "bools",  "block",
      "long", "blocks", "longs",  "doubles", "var",    "vars",    "double", "scalar", "scalars"};
  return kNames[value.index()];
}

std::string ToString(const Attribute& value) {
  return std::visit([](const auto& held) { return Show(held); }, value);
}

}  // namespace refluid
