#include "paddle/program/wire_format.h"

#include <gmock/gmock.h>

#include "tests/cpp/errors.h"

namespace refluid {
namespace {

using namespace std::string_literals;

TEST(WireFormatTest, ReadsPaddlesFieldNumbers) {
  // One block with the persistable float32[-1, 3] "x", and the op "f" with the attribute k = 7.
  const std::string var = "\x0a\x01x\x12\x15\x08\x07\x1a\x11\x0a\x0f\x08\x05\x10"s +
                          std::string(9, '\xff') + "\x01\x10\x03\x18\x01";
  const std::string op = "\x0a\x06\x0a\x01X\x12\x01x\x1a\x01\x66\x22\x07\x0a\x01k\x10\x00\x18\x07"s;
  const auto field = [](char tag, const std::string& body) {
    return std::string{tag, static_cast<char>(body.size())} + body;
  };
  const Program program =
      ParseProgram(field(0x0a, "\x08\x00\x10\x00"s + field(0x1a, var) + field(0x22, op)));

  const VarDesc& x = *program.FindVar(0, "x");
  EXPECT_EQ(x.shape, (Shape{-1, 3}));
  EXPECT_EQ(x.dtype, DType::kFloat32);
  EXPECT_TRUE(x.persistable);
  const OpDesc& f = *program.block(0).ops.at(0);
  EXPECT_EQ(f.type, "f");
  EXPECT_EQ(f.inputs, (Slots{{"X", {"x"}}}));
  EXPECT_EQ(std::get<int32_t>(f.attrs.at("k")), 7);
}

Program WithEveryAttributeType() {
  Program program;
  program.AppendBlock(0);
  const std::vector<Attribute> values = {1,
                                         2.5F,
                                         "s\xff"s,
                                         std::vector{1, -2},
                                         std::vector{0.5F},
                                         Names{"a", "b"},
                                         true,
                                         std::vector{true, false},
                                         BlockIndex{1},
                                         INT64_MIN,
                                         std::vector{BlockIndex{1}},
                                         std::vector{INT64_MAX},
                                         std::vector{0.1},
                                         VariableName{"v"},
                                         std::vector{VariableName{"w"}},
                                         0.1,
                                         TypedScalar{std::complex(1.0, 2.0)},
                                         std::vector{TypedScalar{true}, TypedScalar{0.5}}};
  OpDesc op = {.type = "f", .id = 41, .forward_id = 3};
  for (const Attribute& value : values) op.attrs[std::string(TypeNameOf(value))] = value;
  program.AppendOp(0, op);
  return program;
}

TEST(WireFormatTest, KeepsEveryAttributeTypeAndTheIds) {
  const Program program = WithEveryAttributeType();
  const Program parsed = ParseProgram(SerializeProgram(program));
  const OpDesc& op = *parsed.block(0).ops.at(0);
  EXPECT_EQ(op.id, 41);
  EXPECT_EQ(op.forward_id, 3);
  ASSERT_EQ(op.attrs.size(), std::variant_size_v<Attribute>);
  for (const auto& [name, value] : program.block(0).ops[0]->attrs) {
    EXPECT_EQ(op.attrs.at(name).index(), value.index());
    EXPECT_EQ(ToString(op.attrs.at(name)), ToString(value));
  }
}

TEST(WireFormatTest, RefusesAFileCutAnywhere) {
  const std::string bytes = SerializeProgram(WithEveryAttributeType());
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(ParseProgram(bytes.substr(0, size)), Error) << size;
  }
}

TEST(WireFormatTest, SaysWhatAForeignFileIs) {
  EXPECT_THAT([] { ParseProgram("\x80\x02}q"); }, FailsWith("pickle"));
  EXPECT_THAT([] { ParseProgram("{\"base_code\": 1}"); }, FailsWith("JSON"));
}

TEST(AttributeTest, ConvertsWhatOldFilesStore) {
  EXPECT_EQ(ToString(ConvertLike(false, 1).value()), "true");
  EXPECT_EQ(ToString(ConvertLike(std::vector<int32_t>(), 2).value()), "[2]");
  EXPECT_FALSE(ConvertLike(0, 1.5F));
  EXPECT_FALSE(ConvertLike(0, int64_t{1} << 40));
  EXPECT_FALSE(ConvertLike(0, "1"s));
}

}  // namespace
}  // namespace refluid
