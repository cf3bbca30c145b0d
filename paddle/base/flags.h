#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace refluid {

// The flags that change what Refluid does. docs/reference/flags.md describes them.
struct Flags {
  bool check_nan_inf;
  bool graph_passes;
  bool print_graph;
  int num_threads;
  std::string cpu_vector_level;
  bool allow_tf32;
  bool cuda_graphs;
  bool cudnn_deterministic;
  bool init_allocated_mem;
  bool print_transfers;
  std::string kernel_cache_dir;
  bool use_ngraph;
  std::string ngraph_precision;
};

Flags CurrentFlags();

// Grows whenever a flag is set, so that plans built under other flags are dropped.
uint64_t FlagsVersion();

// Users name a flag as Fluid does: "FLAGS_check_nan_inf". An unknown name or a bad value throws.
using FlagValue = std::variant<bool, int64_t, double, std::string>;
FlagValue GetFlag(const std::string& name);
void SetFlag(const std::string& name, const std::string& value);
std::vector<std::string> FlagNames();

// Sets each flag that has an environment variable of its name.
void SetFlagsFromEnvironment();

}  // namespace refluid
