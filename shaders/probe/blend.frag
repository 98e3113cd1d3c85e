uniform float amount;
out vec4 result;

void main() { result = vec4(amount); }
