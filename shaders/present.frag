#version 330 core
// Copies a finished picture to the window. Row 0 is the picture's top one, and the window's bottom one.

uniform sampler2D picture;
uniform vec2 texels_a_pixel;  // Below 1 while the picture is coarse.
uniform vec2 top_left;        // Of the view, in the window.

out vec4 colour;

void main() {
  vec2 pixel = vec2(gl_FragCoord.x - top_left.x, top_left.y - gl_FragCoord.y);
  colour = texelFetch(picture, ivec2(pixel * texels_a_pixel), 0);
}
