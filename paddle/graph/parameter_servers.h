#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "paddle/tensor/tensor.h"

// What kernels ask of the parameter-server library. Its calls block, and poll for interrupts.

namespace refluid {

class Program;

// A variable's value, or some rows of it.
struct Parcel {
  std::string name;
  Tensor values;
  Tensor rows;  // Unset, or an int64 vector that says which rows `values` are. Others are skipped.
};

using Parcels = std::vector<Parcel>;

// The rows `first_row`, `first_row + row_step`, ... of a variable, as one server knows them.
struct Piece {
  enum class Kind {
    kGradient,  // Averaged over the trainers.
    kValue,     // Sent with the gradients. The lowest live trainer's is used.
    kState,     // Written by the update.
    kTable,     // Likewise, and trainers have no copy.
    kInitial,   // Only kept for trainers to start from.
  };

  Kind kind;
  std::string name;
  std::string variable;
  DType dtype;
  Shape shape;
  int64_t first_row;
  int64_t row_step;
  int64_t height;  // Of the variable.

  bool is_stored() const { return kind >= Kind::kState; }
};

// The kinds, as programs name them.
inline constexpr std::array kPieceKinds = {"gradient", "value", "state", "table", "initial"};

struct ServerSpec {
  std::string endpoint;
  int index;
  int trainers;
  bool sync;
  std::string fingerprint;  // Of the job's programs.
  std::vector<Piece> pieces;
  std::shared_ptr<const Program> program;
  int update_block;

  // The update reads each of these as the sum, over the servers, of what it writes to the name +
  // kPartSuffix. Those of a round may depend on those of earlier rounds.
  std::vector<std::vector<std::string>> sum_rounds;
  static constexpr const char* kPartSuffix = "@PART";
};

struct TrainerSpec {
  std::vector<std::string> endpoints;
  int index;
  std::string fingerprint;

  bool operator==(const TrainerSpec&) const = default;
};

// A trainer's view of the servers, which hides how variables are spread over them. Once a call has
// failed or been interrupted, so does the job.
class Trainer {
 public:
  virtual ~Trainer() = default;

  // The pieces of each server.
  virtual const std::vector<std::vector<Piece>>& layout() const = 0;

  // Takes one step's gradients and values, and returns when the update is done.
  virtual void Send(const Parcels& parcels) = 0;

  // Fills the parcels' values.
  virtual void Receive(const Parcels& parcels) = 0;

  // Replaces stored values. Returns false instead if the job trained before this process joined.
  virtual bool Load(const Parcels& parcels) = 0;
};

class ParameterServers {
 public:
  virtual ~ParameterServers() = default;

  // Serves until the trainers have finished. Takes and returns the values of the stored pieces.
  virtual std::vector<Tensor> Serve(const ServerSpec& spec, std::vector<Tensor> stored) = 0;

  // A process is a trainer of one job at a time, from the first Join until Leave or its exit.
  virtual void Join(const TrainerSpec& spec) = 0;
  virtual bool HasJoined() = 0;
  virtual std::shared_ptr<Trainer> Joined() = 0;
  virtual void Leave() = 0;
};

// Loads the library on first use.
ParameterServers& ParameterServerLibrary();

// Says that this process has finished training, if it is a trainer.
void LeaveJob();

}  // namespace refluid

// The library's entry point.
extern "C" refluid::ParameterServers* RefluidParameterServers();
