#pragma once

#include <span>

#include "core/image/image.h"

namespace shapescope {

// Row `y` from column `x` on, channels interleaved, until `values` is full. Every element type fits a float exactly.
void read_row(const Image& image, int x, int y, std::span<float> values);

// The same values in another element type. Integers are rounded half up and saturated, never rescaled.
Image converted(const Image& image, ElementType type);

// Channel k of the result is channel `channels[k]` of the image.
Image with_channels(const Image& image, std::span<const int> channels);

// A copy that is turned upright, for an EXIF or TIFF orientation of 2 to 8.
Image oriented(const Image& image, int orientation);

// From uint8 CMYK in which 255 is no ink, as JPEG stores it.
Image inverted_inks_to_rgb(const Image& inks);

// The same size, channels, type and bits.
bool identical(const Image& a, const Image& b);

}  // namespace shapescope
