// The operations of an ML Program that work on lists and states.
#include <array>

#include "core/formats/coreml/idioms.h"
#include "core/formats/coreml/program_operation.h"
#include "core/formats/coreml/program_value.h"
#include "core/formats/coreml/rules.h"
#include "core/ops/collection.h"

namespace shapescope::coreml {
namespace {

void make_list_op(ProgramOperation& op) {
  const Declared list = op.stored_output();
  if (!list.shape) give_up_on_layer("the file does not give the shape of the list's items");
  ValueIds operands;
  const Argument length = op.argument("init_length", operands, {1});
  op.finish(MakeList{list.type, sizes_of(list), op.flag("dynamic_length", true) ? Argument() : length}, operands);
}

void list_write_op(ProgramOperation& op) {
  op.finish(WriteToList{}, {op.operand("ls"), op.operand(op.has("index") ? "index" : "indices"), op.operand("value")});
}

void list_read_op(ProgramOperation& op) {
  op.finish(ItemAt{Argument::operand(1)}, {op.operand("ls"), op.operand("index")});
}

void list_gather_op(ProgramOperation& op) { op.finish(GatherFromList{}, {op.operand("ls"), op.operand("indices")}); }

void list_length_op(ProgramOperation& op) { op.finish(CountItems{}, {op.operand("ls")}); }

void read_state_op(ProgramOperation& op) { op.finish(Map{Unary::kIdentity}, {op.operand("input")}); }

void write_state_op(ProgramOperation& op) {
  op.finish(Pattern{"write_state", "[...], [...] -> _", {}, Family::kOther}, {op.operand("input"), op.operand("data")});
}

constexpr auto kListOperations = std::to_array<OperationRow>({
    {"list_gather", list_gather_op},
    {"list_length", list_length_op},
    {"list_read", list_read_op},
    {"list_scatter", list_write_op},
    {"list_write", list_write_op},
    {"make_list", make_list_op},
    {"read_state", read_state_op},
    {"write_state", write_state_op},
});

}  // namespace

OperationTable list_operations() { return kListOperations; }

}  // namespace shapescope::coreml
