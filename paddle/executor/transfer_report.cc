#include "paddle/executor/plan.h"

namespace refluid {
namespace {

std::string NameOfPlace(int place) { return place == kHost ? "host" : Text("device ", place); }

std::string Describe(const Plan& plan, const Plan::Instruction& instruction) {
  const Node& node = *instruction.node;
  if (instruction.kind != Plan::Instruction::kTransfer) {
    return Text(node.primitive->name(), " on the host");
  }
  std::vector<std::string> from;
  std::vector<std::string> to;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    (i < node.inputs.size() ? from : to)
        .push_back(NameOfPlace(plan.buffers[instruction.operands[i]].place));
  }
  return Text(node.inputs[0], " from ", Join(from, " + "), " to ", Join(to));
}

}  // namespace

std::vector<std::string> DescribeTransfers(const Plan& plan) {
  const Graph::Building building(const_cast<Graph&>(*plan.graph));  // To show the sizes.
  std::vector<std::string> lines;
  for (const Plan::Stage& stage : plan.stages) {
    for (const int index : stage.steps) {
      const Plan::Instruction& instruction = plan.instructions[index];
      if (instruction.body != nullptr) {
        for (const std::string& line : DescribeTransfers(*instruction.body)) {
          lines.push_back("in a loop: " + line);
        }
      } else if (instruction.place == kHost) {
        const Origin& op = plan.graph->origins[instruction.node->origin];
        std::string& line = lines.emplace_back(Describe(plan, instruction));
        if (!op.op_type.empty()) line += ", for " + op.op_type;
        if (!op.location.empty()) line += " at " + op.location;
      }
    }
  }
  return lines;
}

}  // namespace refluid
