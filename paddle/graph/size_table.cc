#include "paddle/graph/size_table.h"

#include <algorithm>
#include <charconv>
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

size_t SizeTable::OperandsHash::operator()(const Operands& operands) const noexcept {
  const auto& [op, a, a_constant, b, b_constant] = operands;
  size_t hash = 0;
  for (const int64_t part :
       {int64_t{b}, b_constant, a_constant, static_cast<int64_t>(op), int64_t{a}}) {
    hash = hash * 1000003 + part;
  }
  return hash;
}

Dim SizeTable::NewSymbol(std::optional<int64_t> hint) {
  entries_.push_back({.op = Op::kSymbol, .hint = hint, .newest_symbol = size()});
  return Dim::FromId(size() - 1);
}

Dim SizeTable::Apply(Op op, Dim a, Dim b) {
  if (const auto folded = Fold(op, a, b)) return *folded;
  const auto key = std::make_tuple(op, a.id(), a.constant(), b.id(), b.constant());
  if (const auto found = entry_by_operands_.find(key); found != entry_by_operands_.end()) {
    return Dim::FromId(found->second);
  }
  const auto newest = [&](Dim dim) {
    return dim.is_constant() ? -1 : entries_[dim.id()].newest_symbol;
  };
  Entry entry{.op = op, .a = a, .b = b, .newest_symbol = std::max(newest(a), newest(b))};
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

Dims SizeTable::guards() const {
  Dims guards;
  for (const int id : guards_) guards.push_back(Dim::FromId(id));
  return guards;
}

void SizeTable::PropagateRanks(std::span<const int> ids, SizeValues& ranks) const {
  for (const int id : ids) {
    int64_t rank = std::max<int64_t>(ranks[id], 0);
    for (const Dim operand : {entries_[id].a, entries_[id].b}) {
      if (!operand.is_constant()) rank = std::max(rank, ranks[operand.id()]);
    }
    ranks[id] = rank;
  }
}

bool SizeTable::VariesSince(Dim dim, int since) const {
  return !HintOf(dim) && entries_[dim.id()].newest_symbol >= since;
}

std::vector<int> SizeTable::Closure(const Dims& dims) const {
  std::vector<int> ids;
  SizeValues seen;
  const auto need = [&](Dim dim) {
    if (!dim.is_constant() && std::exchange(seen[dim.id()], 1) != 1) ids.push_back(dim.id());
  };
  std::ranges::for_each(dims, need);
  for (size_t next = 0; next < ids.size(); ++next) {
    need(entries_[ids[next]].a);
    need(entries_[ids[next]].b);
  }
  std::ranges::sort(ids);
  return ids;
}

void SizeTable::Evaluate(std::span<const int> ids, SizeValues& values) const {
  for (const int id : ids) {
    const Entry& entry = entries_[id];
    if (entry.op == Op::kSymbol) continue;
    values[id] = Compute(entry.op, ValueOf(entry.a, values), ValueOf(entry.b, values));
  }
}

int64_t SizeTable::EvaluateOne(Dim dim, SizeValues values) const {
  Evaluate(Closure({dim}), values);
  return ValueOf(dim, values);
}

std::string SizeTable::Show(Dim dim) const {
  return in_template_ ? Text(kMark, dim.id(), kMark) : Text(HintOf(dim).value_or(-1));
}

std::string SizeTable::Template(const std::function<std::string()>& text) {
  in_template_ = true;
  std::string marked = text();
  in_template_ = false;
  return marked;
}

std::string SizeTable::Fill(const std::string& text, const SizeValues& values) const {
  std::istringstream pieces(text);
  std::string filled;
  for (std::string plain, id; std::getline(pieces, plain, kMark);) {
    filled += plain;
    if (!std::getline(pieces, id, kMark)) break;
    // A name in the text may have marks of its own.
    int number = -1;
    std::from_chars(id.data(), id.data() + id.size(), number);
    filled += 0 <= number && number < size() ? Text(EvaluateOne(Dim::FromId(number), values)) : id;
  }
  return filled;
}

}  // namespace refluid
