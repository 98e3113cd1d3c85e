in float strength;
out vec4 result;

void main() { result = vec4(0.72, 0.90, 1.0, 1.0) * strength; }
