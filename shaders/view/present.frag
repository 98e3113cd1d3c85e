uniform sampler2D picture;
uniform bool flip;
in vec2 uv;
out vec4 colour;

void main() { colour = vec4(textureLod(picture, flip ? vec2(uv.x, 1.0 - uv.y) : uv, 0.0).rgb, 1.0); }
