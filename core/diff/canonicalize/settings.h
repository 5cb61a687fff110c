#pragma once

#include "core/diff/canonicalize/current_step.h"

// What a layer computes beyond the node that stands for it: its settings, and the small constants that it reads.
namespace shapescope::diff {

// "input 1" for operand 0.
std::string operand_name(size_t index);

// The step's small constants, from this operand on.
void state_constants(CurrentStep& step, size_t first, LayerSetting::Role role);

// The type, scale and zero point that the step rounds to.
void state_rounding(CurrentStep& step, const Operation& operation);

// Whether the weights are used transposed, as square ones fit either way. Converters that transpose weights give them
// another name.
void state_order_of_weights(CurrentStep& step, const Operation& operation);

// How the step makes a constant. A known result speaks for itself, except in a body, where it may be that of one step
// of a loop.
void state_recipe(CurrentStep& step, bool in_body);

// Which results of a body are computed, and the values of the others.
void state_constant_results(CurrentStep& step, GraphId graph);

// After a layer's steps: adds what they do not read, such as the offsets of a deformable convolution or a reduction's
// body.
void add_unread_inputs(Context& context, LayerId id);

// A layer goes to the node that it makes or follows. If that was merged into another, or if the layer only makes a
// constant, it goes where its first reader does. `visited` lists each layer after those inside it.
void attach_settings(Context& context, const std::vector<LayerId>& visited);

// The element types of the model's inputs and weights, which say how finely numbers can be compared.
void note_stored_types(Context& context);

}  // namespace shapescope::diff
