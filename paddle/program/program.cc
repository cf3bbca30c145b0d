#include "paddle/program/program.h"

#include <algorithm>
#include <utility>

#include "paddle/base/error.h"
#include "paddle/program/limits.h"

namespace refluid {

const Names& NamesIn(const Slots& slots, std::string_view slot) {
  static const Names kNone;
  const auto found = slots.find(slot);
  return found == slots.end() ? kNone : found->second;
}

Names AllNames(const Slots& slots) {
  Names all;
  for (const auto& [slot, names] : slots) {
    std::remove_copy(names.begin(), names.end(), std::back_inserter(all), kEmptyName);
  }
  return all;
}

int32_t OpDesc::role() const {
  const auto found = attrs.find("op_role");
  if (found == attrs.end()) return kForwardRole;
  return std::get<int32_t>(ConvertLike(0, found->second).value_or(int32_t{kForwardRole}));
}

std::vector<int> OpDesc::SubBlocks() const {
  std::vector<int> blocks;
  for (const auto& [name, value] : attrs) {
    if (const auto* block = std::get_if<BlockIndex>(&value)) blocks.push_back(block->index);
    if (const auto* list = std::get_if<std::vector<BlockIndex>>(&value)) {
      for (const BlockIndex block : *list) blocks.push_back(block.index);
    }
  }
  return blocks;
}

Program::Program() : blocks_(1) {}

Program::Program(const Program& other)
    : paddle_version(other.paddle_version),
      op_versions(other.op_versions),
      blocks_(other.blocks_),
      next_op_id_(other.next_op_id_),
      random_seed_(other.random_seed_) {
  for (Block& block : blocks_) {
    for (auto& [name, var] : block.vars) var = std::make_shared<VarDesc>(*var);
    for (auto& op : block.ops) op = std::make_shared<OpDesc>(*op);
  }
}

const Block& Program::block(int index) const {
  Require(0 <= index && index < block_count(), "There is no block ", index, " in a program of ",
          block_count(), ".");
  return blocks_[index];
}

int Program::AppendBlock(int parent) {
  Edit(parent);
  int nesting = 0;
  for (int outer = parent; outer >= 0; outer = blocks_[outer].parent) ++nesting;
  Require(nesting <= kMaxBlockNesting, "Loops and branches may be nested at most ",
          kMaxBlockNesting, " deep.");
  blocks_.push_back({.parent = parent});
  return block_count() - 1;
}

Block& Program::Edit(int index) {
  ++*revision_;
  return const_cast<Block&>(block(index));
}

const std::shared_ptr<VarDesc>& Program::DeclareVar(int block, const std::string& name) {
  auto& var = Edit(block).vars[name];
  if (var == nullptr) var = std::make_shared<VarDesc>(VarDesc{.name = name});
  return var;
}

VarDesc* Program::FindVar(int block, std::string_view name) const {
  for (; block >= 0; block = blocks_[block].parent) {
    const auto found = blocks_[block].vars.find(name);
    if (found != blocks_[block].vars.end()) return found->second.get();
  }
  return nullptr;
}

const std::shared_ptr<OpDesc>& Program::InsertOp(int block, size_t index, OpDesc op) {
  auto& ops = Edit(block).ops;
  Require(index <= ops.size(), "Cannot insert an op at ", index, " in a block of ", ops.size(),
          ".");
  if (op.id < 0) op.id = next_op_id_;
  next_op_id_ = std::max(next_op_id_, op.id + 1);
  return *ops.insert(ops.begin() + static_cast<ptrdiff_t>(index),
                     std::make_shared<OpDesc>(std::move(op)));
}

const std::shared_ptr<OpDesc>& Program::AppendOp(int block, OpDesc op) {
  return InsertOp(block, this->block(block).ops.size(), std::move(op));
}

void Program::set_random_seed(int64_t seed) {
  ++*revision_;
  random_seed_ = seed;
}

}  // namespace refluid
