#pragma once

#include "core/graph/model.h"
#include "core/report/json.h"
#include "core/report/text_table.h"

// Lists a file's signatures or functions.
namespace shapescope::report {

// Rows of the summary; none unless the file offers a choice.
std::vector<TextRow> entry_point_rows(const Model& model);
// A list, each with its name, whether it is the one shown, and the tensor that each input and output stands for.
Json entry_points_json(const Model& model);

}  // namespace shapescope::report
