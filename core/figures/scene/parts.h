#pragma once

#include "core/figures/scene/scene.h"

// What the Graph and the Blocks scenes both paint.
namespace shapescope::figures {

inline constexpr double kSmallText = 10.5;
inline constexpr double kLabelText = 11;
inline constexpr double kTitleText = 12.5;
inline constexpr double kLabelHeight = 16;

// Zooms below which small text, and then all text, is left out.
inline constexpr double kSmallTextZoom = 0.55;
inline constexpr double kAnyTextZoom = 0.32;

// The colour of a line that is lit for a trace.
Color trace_color(const Painting& painting);

// Fades what lies outside a lit trace.
Color dimmed(const Painting& painting, Subject subject, Color color);

// Behind a node: the halo of a search hit or of the selection.
void paint_halo(Painting& painting, Subject subject, const Rect& rect, double radius);

// The sign of an error or a warning, if the subject has one.
void paint_badge(Painting& painting, Subject subject, Point center);

void paint_chevron(Painting& painting, Point center, bool open, Color color);

// One line, shortened to `width`. Returns the width that it took.
double paint_text(Painting& painting, Text text, double width);

}  // namespace shapescope::figures
