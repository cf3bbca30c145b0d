#pragma once

#include <ostream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace refluid {

// Prints "[a, b, c]".
template <typename T>
std::ostream& operator<<(std::ostream& out, const std::vector<T>& items);

// The items with `separator` between them.
template <typename Range>
std::string Join(const Range& items, std::string_view separator = ", ") {
  std::ostringstream out;
  std::string_view lead;
  for (const auto& item : items) {
    out << lead << item;
    lead = separator;
  }
  return out.str();
}

template <typename T>
std::ostream& operator<<(std::ostream& out, const std::vector<T>& items) {
  return out << '[' << Join(items) << ']';
}

// The parts printed one after another.
template <typename... Parts>
std::string Text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

}  // namespace refluid
