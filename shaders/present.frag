#version 330 core
// From an image of values to colours. Row 0 is the top one in the inputs, and the bottom one in
// the window.
// The options are constants, put in by render/presenter.cpp, so that a plain view stays cheap
// on a software renderer.

uniform usampler2D first;
uniform usampler2D second;
uniform usampler2D coverage;
uniform sampler2D colour_map;

uniform vec2 texels_a_pixel;  // Below 1 while an image is coarse.
uniform vec2 top_left;        // Of the view, in the window.
uniform vec2 first_window;    // Where the contrast window starts, and 1 / its width.
uniform vec2 second_window;
uniform float split;
uniform vec3 background;

// A pixel's position in the volume is origin + x * right + y * down.
uniform vec3 origin;
uniform vec3 right;
uniform vec3 down;
uniform vec3 extent;
uniform float grid_strength;
uniform vec3 block;  // In pixels for the slice launch, in voxels for the 3D launch.
uniform vec3 span;

out vec4 colour;

const uint unwritten = 0xFFFFFFFFu;
const vec3 nan_colour = vec3(0.85, 0.15, 0.75);
const vec3 plus_infinity_colour = vec3(1.0, 0.55, 0.0);
const vec3 minus_infinity_colour = vec3(0.0, 0.75, 0.95);

vec2 pixel;

uint read(usampler2D image) { return texelFetch(image, ivec2((pixel + 0.5) * texels_a_pixel), 0).r; }

bool is_finite(uint bits) { return (bits & 0x7F800000u) != 0x7F800000u; }

float windowed(uint bits, vec2 window) { return (uintBitsToFloat(bits) - window.x) * window.y; }

vec3 mapped(float fraction) {
  return texelFetch(colour_map, ivec2(clamp(fraction, 0.0, 1.0) * 255.0 + 0.5, 0), 0).rgb;
}

vec3 hatch() {
  return mod(pixel.x + pixel.y, 10.0) < 3.0 ? vec3(0.55, 0.2, 0.22) : vec3(0.14, 0.09, 0.11);
}

vec3 shade(uint bits, vec2 window) {
  if (is_finite(bits)) return mapped(windowed(bits, window));
  if (bits == unwritten) return RAYS ? background : hatch();
  if (bits == 0x7F800000u) return plus_infinity_colour;
  return bits == 0xFF800000u ? minus_infinity_colour : nan_colour;
}

vec3 difference(uint a, uint b) {
  if (a == unwritten) return hatch();
  if (!is_finite(a) || !is_finite(b)) return a == b ? mapped(0.5) : nan_colour;
  return mapped(0.5 + windowed(a, first_window) - windowed(b, second_window));
}

vec3 with_coverage(vec3 shown) {
  float state = uintBitsToFloat(read(coverage));
  if (state == 0.0) return hatch();
  if (state == 1.0) return TINT_ONCE ? mix(shown, vec3(0.2, 0.8, 0.45), 0.25) : shown;
  return mix(shown, state == 2.0 ? vec3(1.0, 0.72, 0.15) : vec3(1.0, 0.2, 0.25), 0.5);
}

vec3 position_at(vec2 at) { return origin + at.x * right + at.y * down; }

// The block and the warp whose thread is at a pixel.
vec4 owner(vec2 at) {
  vec3 thread = BLOCKS == 1 ? vec3(at, 0.0) : min(floor(position_at(at)), vec3(1e9));
  vec3 index = floor((thread + 0.5) / block);
  vec3 within = thread - index * block;
  return vec4(index, floor((within.x + block.x * (within.y + block.y * within.z) + 0.5) / 32.0));
}

vec3 with_blocks(vec3 shown, vec3 position) {
  if (any(greaterThanEqual(BLOCKS == 1 ? vec3(pixel, 0.0) : position, span))) return shown;
  vec4 here = owner(pixel);
  vec4 changes = abs(here - owner(pixel - vec2(1, 0))) + abs(here - owner(pixel - vec2(0, 1)));
  if (changes.xyz != vec3(0.0)) return mix(shown, vec3(0.3, 0.78, 1.0), 0.85);
  return WARPS && changes.w != 0.0 ? mix(shown, vec3(0.3, 0.78, 1.0), 0.35) : shown;
}

vec3 with_grid(vec3 shown, vec3 position) {
  vec3 cell = floor(position);
  if (cell == floor(position - right) && cell == floor(position - down)) return shown;
  return mix(shown, dot(shown, vec3(0.3, 0.6, 0.1)) > 0.35 ? vec3(0.0) : vec3(1.0), 0.3 * grid_strength);
}

void main() {
  pixel = floor(vec2(gl_FragCoord.x - top_left.x, top_left.y - gl_FragCoord.y));
  uint bits = read(first);
  if (COLOURS) {
    vec4 premultiplied = vec4((uvec4(bits) >> uvec4(0, 8, 16, 24)) & 255u) / 255.0;
    colour = vec4(premultiplied.rgb + (1.0 - premultiplied.a) * background, 1.0);
    return;
  }
  vec3 shown = shade(bits, first_window);
  if (SPLIT && pixel.x + 0.5 > split) shown = shade(read(second), second_window);
  if (DIFFERENCE) shown = difference(bits, read(second));
  if (!RAYS) {
    vec3 position = position_at(pixel);
    bool inside = all(greaterThanEqual(position, vec3(0.0))) && all(lessThan(position, extent));
    if (COVERAGE && inside) shown = with_coverage(shown);
    if (GRID) shown = with_grid(shown, position);
    if (!inside && bits != unwritten) shown = SHOW_OUTSIDE ? shown * 0.82 : background;
    if (BLOCKS == 1 || (BLOCKS == 2 && inside)) shown = with_blocks(shown, position);
  }
  colour = vec4(shown, 1.0);
}
