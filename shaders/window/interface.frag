uniform sampler2D picture;
in vec2 place;
in vec4 tint;
out vec4 colour;

void main() {
  colour = tint * textureLod(picture, place, 0.0);
  colour.rgb *= colour.a;
}
