#pragma once

#include <string>
#include <utility>
#include <vector>

#include "paddle/graph/graph.h"
#include "paddle/graph/parameter_servers.h"

// The primitives of training on parameter servers, which run only on the host. Those with effects
// count as checks, which keeps them in order and after the checks of earlier ops.

namespace refluid::prim {

// () -> true, once the servers have answered
struct JoinJob : Primitive {
  explicit JoinJob(TrainerSpec trainer) : spec(std::move(trainer)) {}
  std::string_view name() const override { return "join_job"; }
  bool is_check() const override { return true; }
  TrainerSpec spec;
};

struct Exchange : Primitive {
  std::string Attributes() const override { return Join(names); }
  bool is_check() const override { return true; }
  std::vector<std::string> names;
};

// (for each name: its values, then its distinct rows if it is sparse)
struct Send : Exchange {
  std::string_view name() const override { return "send"; }
  std::vector<bool> sparse;
};

// () -> a value for each name
struct Receive : Exchange {
  std::string_view name() const override { return "receive"; }
};

// (int64 rows[n], the table's stand-in) -> [n, width]. A row outside the table reads zeros.
struct RemoteRows : Primitive {
  explicit RemoteRows(std::string variable) : table(std::move(variable)) {}
  std::string_view name() const override { return "remote_rows"; }
  std::string Attributes() const override { return table; }
  std::string table;
};

// (the stored pieces) -> the same, after training
struct Serve : Primitive {
  explicit Serve(ServerSpec server) : spec(std::move(server)) {}
  std::string_view name() const override { return "serve"; }
  bool is_check() const override { return true; }
  bool MayOverwrite(int input, int output) const override { return input == output; }
  ServerSpec spec;
};

// (key), with sizes (first, step). Those rows of what RandomUniform draws for a taller shape.
struct RandomRows : Primitive {
  explicit RandomRows(int64_t stream_id) : stream(stream_id) {}
  std::string_view name() const override { return "random_rows"; }
  std::string Attributes() const override { return Text(stream); }
  int64_t stream;
};

}  // namespace refluid::prim
