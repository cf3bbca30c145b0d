#include "paddle/base/printable.h"

#include <utf8proc.h>

#include <iomanip>

#include "paddle/base/text.h"

namespace refluid {
namespace {

bool IsVisible(int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  const bool is_noncharacter = (code & 0xfffe) == 0xfffe;  // XML forbids these.
  return category != UTF8PROC_CATEGORY_CC && category != UTF8PROC_CATEGORY_CF &&
         category != UTF8PROC_CATEGORY_ZL && category != UTF8PROC_CATEGORY_ZP && !is_noncharacter;
}

std::string Escape(int32_t code) {
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  const int digits = code <= 0xff ? 2 : code <= 0xffff ? 4 : 8;
  const char letter = "xu_U"[digits / 2 - 1];
  return Text('\\', letter, std::hex, std::setfill('0'), std::setw(digits), code);
}

}  // namespace

std::string Printable(std::string_view text, std::string_view kept) {
  std::string shown;
  while (!text.empty()) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
    int32_t code = 0;
    const auto length = utf8proc_iterate(bytes, std::ssize(text), &code);
    if (length < 0) {
      shown += Escape(bytes[0]);
    } else if (IsVisible(code) || kept.find(text[0]) != std::string_view::npos) {
      shown += text.substr(0, length);
    } else {
      shown += Escape(code);
    }
    text.remove_prefix(length < 0 ? 1 : length);
  }
  return shown;
}

}  // namespace refluid
