// Averages 16 taps over a square that is `side` wide, in fractions of the picture.
uniform sampler2D source;
uniform vec2 side;
in vec2 uv;
out vec4 colour;

void main() {
  colour = vec4(0.0);
  for (int i = 0; i < 16; i++)
    colour += textureLod(source, uv + (vec2(i & 3, i >> 2) - 1.5) / 4.0 * side, 0.0) / 16.0;
}
