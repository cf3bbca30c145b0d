#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "paddle/tensor/tensor.h"

namespace refluid {

// A named slot of a scope. It takes its kind from its first use.
class Variable {
 public:
  Variable() = default;
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;

  bool initialized() const;

  // The held value if it is a T (Tensor or SelectedRows), else null.
  template <typename T>
  T* Find() {
    return held_ == &std::get<T>(values_) ? &std::get<T>(values_) : nullptr;
  }

  // The held T, made if the variable is empty. Throws if it holds another kind.
  template <typename T>
  T& Get();

  // The held T, made if the variable is empty or holds another kind.
  template <typename T>
  T& Become() {
    if (Find<T>() == nullptr) values_ = {};
    held_ = &std::get<T>(values_);
    return std::get<T>(values_);
  }

 private:
  // Not a variant, so that Python's references stay valid when the kind changes.
  std::tuple<Tensor, SelectedRows> values_;
  const void* held_ = nullptr;
};

// The values of variables, by name. Look-ups fall back to the enclosing scopes.
class Scope : public std::enable_shared_from_this<Scope> {
 public:
  Scope();

  // The variable of this very scope, made if it is absent.
  const std::shared_ptr<Variable>& Var(const std::string& name);

  // The variable of the nearest scope that has it, or null.
  std::shared_ptr<Variable> FindVar(const std::string& name) const;

  void Erase(const std::string& name);
  std::vector<std::string> LocalNames() const;

  // A scope inside this one, which must be owned by a shared_ptr.
  std::shared_ptr<Scope> NewScope();

  // Differs between scopes, and changes whenever FindVar's answers may, so they can be cached.
  using Stamp = std::pair<uint64_t, uint64_t>;
  Stamp stamp() const;

 private:
  std::shared_ptr<Scope> parent_;
  std::map<std::string, std::shared_ptr<Variable>> variables_;
  uint64_t stamp_;
};

}  // namespace refluid
