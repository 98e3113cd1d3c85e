// The desktop window's panel. ui_mesh, in src/app/window/ui.h, describes the vertices.
uniform usampler2D vertices;
uniform vec4 clip; // the viewport's left, top, width and height, in points
out vec2 place;
out vec4 tint;

void main() {
  int row_length = textureSize(vertices, 0).x;
  uvec4 vertex = texelFetch(vertices, ivec2(gl_VertexID % row_length, gl_VertexID / row_length), 0);
  vec2 within = (uintBitsToFloat(vertex.xy) - clip.xy) / clip.zw;
  gl_Position = vec4(2.0 * within.x - 1.0, 1.0 - 2.0 * within.y, 0.0, 1.0);
  place = vec2(vertex.z & 0xffffu, vertex.z >> 16) / 65535.0;
  tint = vec4(vertex.wwww >> uvec4(0, 8, 16, 24) & 0xffu) / 255.0;
}
