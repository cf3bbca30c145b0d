#include "paddle/graph/parameter_servers.h"

#include <pybind11/stl.h>

#include "paddle/base/interrupt.h"
#include "paddle/pybind/arrays.h"
#include "paddle/pybind/bindings.h"
#include "paddle/pybind/gil.h"

namespace py = pybind11;

namespace refluid {
namespace {

// Lets other threads run, and Ctrl-C through.
class Waiting {
  static constexpr auto kPoll = [] { WithoutGil::CheckSignals(); };
  WithoutGil released_;
  Interruptible interruptible_{kPoll};
};

using ArrayParcels = std::vector<std::tuple<std::string, py::array, std::optional<py::array>>>;

Parcels ViewAsParcels(const ArrayParcels& arrays) {
  Parcels parcels;
  for (const auto& [name, values, rows] : arrays) {
    parcels.push_back({name, ViewAsTensor(values), rows ? ViewAsTensor(*rows) : Tensor()});
  }
  return parcels;
}

std::map<std::string, std::string> StoredVariables() {
  std::map<std::string, std::string> kinds;
  if (!ParameterServerLibrary().HasJoined()) return kinds;
  for (const auto& pieces : ParameterServerLibrary().Joined()->layout()) {
    for (const Piece& piece : pieces) {
      if (piece.is_stored()) kinds[piece.variable] = kPieceKinds.at(static_cast<int>(piece.kind));
    }
  }
  return kinds;
}

}  // namespace

void BindParameterServers(py::module_& module) {
  module.def("stored_variables", StoredVariables);
  module.def("receive_from_servers", [](const ArrayParcels& arrays) {
    const Parcels parcels = ViewAsParcels(arrays);
    const Waiting waiting;
    ParameterServerLibrary().Joined()->Receive(parcels);
  });
  module.def("load_on_servers", [](const ArrayParcels& arrays) {
    const Parcels parcels = ViewAsParcels(arrays);
    const Waiting waiting;
    return ParameterServerLibrary().Joined()->Load(parcels);
  });
  module.def("leave_job", LeaveJob, py::call_guard<Waiting>());
}

}  // namespace refluid
