#include "paddle/graph/engine.h"

#include "paddle/base/library.h"

namespace refluid {

const Engine& NgraphEngine() {
  static const auto entry = reinterpret_cast<decltype(&RefluidEngine)>(
      LibrarySymbol("ngraph", "RefluidEngine", ErrorKind::kPrecondition,
                    "The engine needs OpenVINO: run pip install 'refluid[ngraph]'. If you build "
                    "Refluid yourself, install OpenVINO first. See docs/reference/ngraph.md."));
  return *entry();
}

}  // namespace refluid
