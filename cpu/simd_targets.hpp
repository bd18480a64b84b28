// Include this before Highway.
#pragma once

// Vectors have eight lanes at most, so wider instruction sets would only add to the build time.
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_SSE2 | HWY_NEON | HWY_NEON_WITHOUT_AES | HWY_EMU128))
