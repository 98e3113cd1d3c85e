// The sun is a disc, not a point, so caustics are never quite sharp. Water also bends blue more than red.
uniform sampler2D sharp;
uniform vec2 spread, fringe; // in fractions of the map
in vec2 uv;
out vec4 light;

float blurred(vec2 p) {
  vec2 a = spread * vec2(1.0, 0.4), b = spread * vec2(-0.4, 1.0);
  return 0.2 * (texture(sharp, p).r + texture(sharp, p + a).r + texture(sharp, p - a).r + texture(sharp, p + b).r +
                texture(sharp, p - b).r);
}

void main() { light = vec4(blurred(uv - fringe), blurred(uv), blurred(uv + fringe), 1.0); }
