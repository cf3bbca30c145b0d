#include "paddle/tensor/scope.h"

#include <algorithm>
#include <atomic>

#include "paddle/base/error.h"

namespace refluid {
namespace {

uint64_t NewStamp() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

}  // namespace

bool Variable::initialized() const {
  return std::get<Tensor>(values_).initialized() ||
         std::get<SelectedRows>(values_).values.initialized();
}

template <typename T>
T& Variable::Get() {
  if (held_ == nullptr) return Become<T>();
  Require<ErrorKind::kType>(Find<T>() != nullptr, "The variable holds ",
                            Find<Tensor>() != nullptr ? "a LoDTensor, not SelectedRows."
                                                      : "SelectedRows, not a LoDTensor.");
  return *Find<T>();
}

template Tensor& Variable::Get();
template SelectedRows& Variable::Get();

Scope::Scope() : stamp_(NewStamp()) {}

const std::shared_ptr<Variable>& Scope::Var(const std::string& name) {
  auto& variable = variables_[name];
  if (variable == nullptr) {
    variable = std::make_shared<Variable>();
    stamp_ = NewStamp();
  }
  return variable;
}

std::shared_ptr<Variable> Scope::FindVar(const std::string& name) const {
  const auto found = variables_.find(name);
  if (found != variables_.end()) return found->second;
  return parent_ == nullptr ? nullptr : parent_->FindVar(name);
}

void Scope::Erase(const std::string& name) {
  if (variables_.erase(name) > 0) stamp_ = NewStamp();
}

std::vector<std::string> Scope::LocalNames() const {
  std::vector<std::string> names;
  names.reserve(variables_.size());
  for (const auto& entry : variables_) names.push_back(entry.first);
  return names;
}

std::shared_ptr<Scope> Scope::NewScope() {
  auto child = std::make_shared<Scope>();
  child->parent_ = shared_from_this();
  return child;
}

Scope::Stamp Scope::stamp() const {
  uint64_t latest = stamp_;
  for (const Scope* outer = parent_.get(); outer != nullptr; outer = outer->parent_.get()) {
    latest = std::max(latest, outer->stamp_);
  }
  return {stamp_, latest};
}

}  // namespace refluid
