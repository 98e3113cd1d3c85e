// One instance for each line: a rectangle that holds the visible part of its body, and its cap.
#include "view/cells.glsl"

uniform usampler2D roots, endpoints, widths, opacities, values;
uniform sampler2D palette;
uniform ivec2 lattice;   // columns and rows of lines
uniform vec2 grid;       // cells of the main grid
uniform vec2 origin;     // the place on that grid at the picture's top left corner
uniform vec2 scale;      // pixels to a cell
uniform vec2 picture;    // pixels
uniform vec2 range;      // of a value that goes through the palette
uniform bool has_roots, has_rgb;
uniform float stretch, fade;

out vec2 place;        // in pixels: along the line from its root, and across it
flat out vec2 shape;   // in pixels: the line's length and its radius
flat out vec3 light;

void main() {
  ivec2 line = ivec2(gl_InstanceID % lattice.x, gl_InstanceID / lattice.x);
  vec2 root = has_roots ? cell_at(roots, line).xy : (vec2(line) + 0.5) / vec2(lattice) * grid - 0.5;
  vec2 span = cell_at(endpoints, line).xy * stretch * scale;
  float extent = length(span);
  vec2 along = extent > 1e-6 ? span / extent : vec2(1.0, 0.0);

  // A line thinner than a pixel is drawn a pixel wide and fainter, so that it does not flicker.
  float true_radius = 0.5 * max(cell_at(widths, line).x, 0.0) * min(scale.x, scale.y);
  float radius = max(true_radius, 0.5);
  vec3 value = cell_at(values, line).rgb;
  vec3 colour = has_rgb ? max(value, 0.0) : palette_at(palette, (value.x - range.x) / (range.y - range.x));
  light = colour * clamp(cell_at(opacities, line).x, 0.0, 1.0) * (true_radius / radius);
  shape = vec2(extent, radius);

  float margin = radius + 1.0;
  place.x = (gl_VertexID & 1) == 0 ? min(fade * extent - 1.0, extent - margin) : extent + margin;
  place.y = (gl_VertexID & 2) == 0 ? -margin : margin;
  vec2 pixel = (root - origin) * scale + place.x * along + place.y * vec2(-along.y, along.x);
  gl_Position = vec4((2.0 * pixel / picture - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
