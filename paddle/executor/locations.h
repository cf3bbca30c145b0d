#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "paddle/graph/device.h"

// Where the nodes of a graph run and its values lie, when there are devices. A place is the host,
// or the position of a device among the executor's. The scope's tensors are at place 0.

namespace refluid {

inline constexpr int kHost = -1;
inline constexpr int kAnywhere = -2;

// (x) -> a copy at each of the places; or, if it sums, (a part at each device) -> their total.
struct Transfer : Primitive {
  explicit Transfer(std::vector<int> places, bool adds = false)
      : to(std::move(places)), sums(adds) {}
  std::string_view name() const override { return "transfer"; }
  std::string Attributes() const override { return Text(to, sums ? " sum" : ""); }
  std::vector<int> to;
  bool sums;
};

// Where a graph's inputs arrive and its results are needed.
struct Boundary {
  std::vector<int> inputs;
  std::vector<int> results;
  std::optional<int> device;  // A body runs on its loop's. Other nodes go by their operator.
};

// Puts transfers between the devices of a data-parallel graph. Done before the passes, this keeps
// them from joining the work of different devices.
void SeparateDevices(Graph& graph, const Boundary& boundary, int device_count);

// Locations for a graph that runs on the host alone, until Assign is called.
class Locations {
 public:
  // Gives each node a place, and adds the transfers that this calls for.
  void Assign(Graph& graph, const Boundary& boundary, const DeviceBackend& backend);

  int Of(const Node& node) const;
  int Of(Value value) const;

  Boundary OfBody(const Node& loop) const;

 private:
  int Wanted(const Node& node, int input) const;
  void ChoosePlaces(const Graph& graph, const Boundary& boundary, const DeviceBackend& backend);
  void AddTransfers(Graph& graph, const Boundary& boundary);

  std::map<const Node*, int> places_;
};

// Whether the node works on tensor arrays. The host's kernels serve for these on a device too.
bool IsArrayAccess(const Node& node);

}  // namespace refluid
