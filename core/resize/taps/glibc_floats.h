#pragma once

// sinf and expf as glibc has computed them since 2.28. Other C libraries round a few results the other way, and then a
// weight, and so a pixel, would depend on the system.
namespace shapescope::resize {

// For angles below 120.
float glibc_sinf(float angle);
// For exponents within ±87.
float glibc_expf(float exponent);

}  // namespace shapescope::resize
