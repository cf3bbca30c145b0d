#include "paddle/graph/size_table.h"

#include <algorithm>
#include <utility>

namespace refluid {
namespace {

using Op = SizeTable::Op;

constexpr char kMark = '\0';

int64_t Compute(Op op, int64_t a, int64_t b) {
  int64_t result = 0;
  bool overflow = false;
  switch (op) {
    case Op::kAdd:
      overflow = __builtin_add_overflow(a, b, &result);
      break;
    case Op::kSubtract:
      overflow = __builtin_sub_overflow(a, b, &result);
      break;
    case Op::kMultiply:
      overflow = __builtin_mul_overflow(a, b, &result);
      break;
    case Op::kDivide:
      if (b == -1) return Compute(Op::kSubtract, 0, a);
      return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0));
    case Op::kMin:
      return std::min(a, b);
    case Op::kMax:
      return std::max(a, b);
    case Op::kEqual:
      return a == b;
    case Op::kLess:
      return a < b;
    case Op::kSymbol:
      break;
  }
  if (overflow) Fail("The sizes ", a, " and ", b, " are too large to compute with.");
  return result;
}

bool Is(Dim dim, int64_t constant) { return dim.is_constant() && dim.constant() == constant; }

// The result of `op` if algebra alone gives it.
std::optional<Dim> Fold(Op op, Dim a, Dim b) {
  if (a.is_constant() && b.is_constant()) return Compute(op, a.constant(), b.constant());
  if (a.id() == b.id()) {
    if (op == Op::kMin || op == Op::kMax) return a;
    if (op == Op::kEqual) return 1;
    if (op == Op::kSubtract || op == Op::kLess) return 0;
  }
  if (Is(b, 0) && (op == Op::kAdd || op == Op::kSubtract)) return a;
  if (Is(b, 1) && (op == Op::kMultiply || op == Op::kDivide)) return a;
  if ((Is(a, 0) && op == Op::kAdd) || (Is(a, 1) && op == Op::kMultiply)) return b;
  if ((Is(a, 0) || Is(b, 0)) && op == Op::kMultiply) return 0;
  return std::nullopt;
}

}  // namespace

Dim SizeTable::NewSymbol(std::optional<int64_t> hint, int stage) {
  entries_.push_back({.op = Op::kSymbol, .hint = hint, .stage = stage});
  return Dim::FromId(size() - 1);
}

Dim SizeTable::Apply(Op op, Dim a, Dim b) {
  if (const auto folded = Fold(op, a, b)) return *folded;
  const auto key = std::make_tuple(op, a.id(), a.constant(), b.id(), b.constant());
  if (const auto found = entry_by_operands_.find(key); found != entry_by_operands_.end()) {
    return Dim::FromId(found->second);
  }
  Entry entry{.op = op, .a = a, .b = b, .stage = std::max(StageOf(a), StageOf(b))};
  const auto a_hint = HintOf(a);
  const auto b_hint = HintOf(b);
  if (a_hint && b_hint) entry.hint = Compute(op, *a_hint, *b_hint);
  entry_by_operands_[key] = size();
  entries_.push_back(entry);
  return Dim::FromId(size() - 1);
}

std::optional<int64_t> SizeTable::HintOf(Dim dim) const {
  return dim.is_constant() ? dim.constant() : entries_[dim.id()].hint;
}

void SizeTable::AddGuard(Condition condition) {
  if (!condition.value.is_constant()) guards_.insert(condition.value.id());
}

void SizeTable::AddCheck(Condition condition, const std::function<std::string()>& message,
                         int origin) {
  in_check_message_ = true;
  checks_.push_back({condition.value, message(), origin});
  in_check_message_ = false;
}

std::string SizeTable::Show(Dim dim) const {
  return in_check_message_ ? Text(kMark, dim.id(), kMark) : Text(HintOf(dim).value_or(-1));
}

void SizeTable::Evaluate(int stage, std::vector<int64_t>& values) const {
  for (size_t id = 0; id < entries_.size(); ++id) {
    const Entry& entry = entries_[id];
    if (entry.stage == stage && entry.op != Op::kSymbol) {
      values[id] = Compute(entry.op, ValueOf(entry.a, values), ValueOf(entry.b, values));
    }
  }
}

bool SizeTable::GuardsHold(const std::vector<int64_t>& values) const {
  return std::ranges::all_of(guards_, [&](int id) { return values[id] != 0; });
}

std::optional<SizeTable::Check> SizeTable::FirstFailedCheck(
    int stage, const std::vector<int64_t>& values) const {
  const auto failed = std::ranges::find_if(checks_, [&](const Check& check) {
    return StageOf(check.holds) == stage && ValueOf(check.holds, values) == 0;
  });
  if (failed == checks_.end()) return std::nullopt;
  std::istringstream pieces(failed->message);
  std::string message;
  for (std::string text, id; std::getline(pieces, text, kMark);) {
    message += text;
    if (std::getline(pieces, id, kMark)) message += Text(values.at(std::stoi(id)));
  }
  return Check{failed->holds, message, failed->origin};
}

}  // namespace refluid
