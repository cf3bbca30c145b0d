#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "paddle/executor/executor.h"
#include "paddle/graph/parameter_servers.h"

namespace refluid::ps {

// One update, while it gathers what it needs.
struct Step {
  std::vector<Parcels> gradients;  // Of each trainer that takes part.
  Parcels values;
  std::vector<std::vector<double>> totals;  // Of the rounds of sums so far.
};

// A server's pieces of the model, and the program that updates them. Thread-safe.
class Shard {
 public:
  Shard(const ServerSpec& spec, std::vector<Tensor> stored);

  // Returns this server's parts of the step's next round of sums. After the last round it applies
  // the update instead, and returns none.
  std::vector<double> Advance(const Step& step);

  // The values that `wanted` name. They stay as they are, whatever is updated meanwhile.
  Parcels Read(const Parcels& wanted);
  void Write(const Parcels& parcels);

 private:
  const Program& UpdateProgram(int trainers, bool commits);
  Tensor& Stored(const std::string& name) { return scope_.Var(name)->Become<Tensor>(); }
  void SetInputs(const Step& step);

  const ServerSpec& spec_;
  std::mutex mutex_;
  Scope scope_;
  Executor executor_;
  std::map<std::string, int64_t> gradient_rows_;
  std::map<std::pair<int, bool>, Program> programs_;
};

}  // namespace refluid::ps
