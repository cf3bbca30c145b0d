#pragma once

#include <type_traits>
#include <utility>

namespace refluid {

template <typename Signature>
class FunctionRef;

// A borrowed callable. Unlike std::function it never allocates, so it suits a step's hot path.
template <typename Result, typename... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <typename Callable>
  requires std::is_invocable_r_v<Result, const Callable&, Args...> FunctionRef(
      const Callable& callable)
      : callable_(&callable), call_([](const void* erased, Args... args) -> Result {
          return (*static_cast<const Callable*>(erased))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace refluid
