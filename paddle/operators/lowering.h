#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "paddle/graph/builder.h"
#include "paddle/operators/content.h"
#include "paddle/operators/schema.h"

namespace refluid {

class Program;
struct OpDesc;

struct LoweredBody;

using SlotContents = std::map<std::string, std::vector<Content>, std::less<>>;

// What surrounds the op being lowered.
class LoweringContext {
 public:
  virtual ~LoweringContext() = default;

  // Whether only the declared shapes are being inferred.
  virtual bool at_build_time() const { return false; }

  // The program that the op is in. Null at build time.
  virtual const Program* program() const { return nullptr; }

  // The int64 vector that the op's random numbers come from.
  virtual Value RandomKey(const OpDesc& op) = 0;

  // Lowers the ops of a sub-block that `wanted` needs, into the current graph. They see the `given`
  // variables, and all others as they are now.
  virtual LoweredBody LowerBody(int block, const Variables& given,
                                const std::vector<std::string>& wanted, Value iteration) = 0;
};

// What an operator's Lower() sees: it reads inputs and attributes, builds primitives, and sets
// outputs. Errors get the op's name, operands and Python line added.
class Lowering {
 public:
  Lowering(const OperatorSchema& schema, const OpDesc& op, const SlotContents& inputs,
           LoweringContext& context);

  bool Has(std::string_view slot) const;
  Value In(std::string_view slot) const;  // Selected rows are made dense.
  Values Ins(std::string_view slot) const;
  const std::vector<Content>& Contents(std::string_view slot) const;
  std::optional<SparseRows> SparseIn(std::string_view slot) const;  // Empty if it is dense.
  const std::string& InputName(std::string_view slot) const;
  const OpDesc& desc() const { return op_; }
  LoweringContext& context() const { return context_; }

  bool Bool(std::string_view name) const;
  int64_t Int(std::string_view name) const;
  double Float(std::string_view name) const;
  std::string String(std::string_view name) const;
  std::vector<int64_t> Ints(std::string_view name) const;
  std::vector<double> Floats(std::string_view name) const;
  int Block(std::string_view name) const;
  DType Type(std::string_view name) const { return DTypeFromNumber(Int(name)); }

  // Integers that Fluid lets a user give in several ways: from the first of `slots` that is
  // connected, be it one tensor or a list of them, else from the attribute. At build time, the
  // attribute's entries other than -1 stand in for the tensors' unknown elements.
  Dims Sizes(std::string_view attr, std::initializer_list<std::string_view> slots) const;

  // A rank-0 number of `dtype`: the one element of `slot` if that is connected, else the attribute.
  Value Number(std::string_view attr, std::string_view slot, DType dtype) const;

  // Where the op's next random tensor comes from. A `seed` other than 0 gives the same one on every
  // run.
  struct Draw {
    Value key;
    int64_t stream;
  };
  Draw NextDraw(int64_t seed);

  // The next draw, as numbers strictly between 0 and 1.
  Value RandomUniform(const Dims& shape, DType dtype, int64_t seed);

  // How many variables the op has in an output slot.
  int OutputCount(std::string_view slot) const;

  // A rank-0 value becomes [1], as in Fluid. Setting a slot that the op leaves out costs nothing.
  void Set(std::string_view slot, Value value);
  void Set(std::string_view slot, const Values& values);
  void Set(std::string_view slot, const SparseRows& sparse);
  void Set(std::string_view slot, Content content);
  void Set(std::string_view slot, std::vector<Content> contents);

  // Anything that the operator's Gradient() needs from its Lower().
  std::any kept;

  SlotContents TakeOutputs() { return std::move(outputs_); }

 protected:
  void SetAll(SlotContents outputs) { outputs_ = std::move(outputs); }

 private:
  template <typename T>
  T Read(std::string_view name) const;

  const OperatorSchema& schema_;
  const OpDesc& op_;
  const SlotContents& inputs_;
  LoweringContext& context_;
  SlotContents outputs_;
  int draws_ = 0;
};

// What an operator's Gradient() sees. In() and the attributes are the forward op's, and
// Set("X", ...) sets the gradient of its input X.
class GradientLowering : public Lowering {
 public:
  // `gradients` has the outputs' gradients in slots such as "Out@GRAD".
  GradientLowering(Lowering forward, const OpDesc& grad_op, const SlotContents& outputs,
                   const SlotContents& gradients, std::function<SlotContents()> derive);

  Value Out(std::string_view slot) const;
  Value OutGrad(std::string_view slot) const;  // Zeros if the loss does not depend on the slot.

  const OpDesc& grad_op() const { return grad_op_; }

  // For list slots: a gradient that may be none, and whether the grad op has a variable for one.
  Value OutGrad(std::string_view slot, size_t index) const;
  bool Wants(std::string_view slot, size_t index) const;

  // Sets every gradient to the one derived from the forward lowering.
  void Derive();

 private:
  const OpDesc& grad_op_;
  const SlotContents& forward_outputs_;
  const SlotContents& gradients_;
  std::function<SlotContents()> derive_;
};

}  // namespace refluid
