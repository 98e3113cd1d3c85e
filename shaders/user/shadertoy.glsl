out vec4 tg_colour;

void main() { mainImage(tg_colour, gl_FragCoord.xy); }
