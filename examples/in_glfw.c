// Runs a model inside a GLFW program's own context, and draws a field's texture with the program's own
// shader. Usage: in_glfw [FRAMES]
#define GLFW_INCLUDE_ES3
#include <GLFW/glfw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <twingrid.h>

static const char vertex_source[] = "#version 300 es\n"
                                    "out vec2 place;\n"
                                    "void main() {\n"
                                    "  vec2 corner = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1);\n"
                                    "  place = vec2(corner.x, 1.0 - corner.y); // row 0 is the top one\n"
                                    "  gl_Position = vec4(2.0 * corner - 1.0, 0, 1);\n"
                                    "}\n";

static const char fragment_source[] =
    "#version 300 es\n"
    "precision highp float;\n"
    "uniform highp sampler2D fields;\n"
    "in vec2 place;\n"
    "out vec4 colour;\n"
    "void main() {\n"
    "  float b = texture(fields, place).r;\n"
    "  colour = vec4(mix(vec3(0, 0.1, 0.2), vec3(1, 0.8, 0.4), 3.0 * b), 1);\n"
    "}\n";

static void attach_shader(GLuint program, GLenum kind, const char *source) {
  const GLuint shader = glCreateShader(kind);
  glShaderSource(shader, 1, &source, NULL);
  glCompileShader(shader);
  glAttachShader(program, shader);
  glDeleteShader(shader);
}

static void print_mean_red(int width, int height) {
  const size_t count = (size_t)width * (size_t)height;
  GLubyte *pixels = calloc(count, 4);
  if (!pixels) return;
  glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += pixels[4 * i];
  printf("the last frame's mean red is %.2f\n", sum / (double)count);
  free(pixels);
}

static bool show(GLFWwindow *window, tg_sim *sim, long frames, tg_error *error) {
  // Set once: twingrid leaves the context's state as it found it.
  const GLuint program = glCreateProgram();
  attach_shader(program, GL_VERTEX_SHADER, vertex_source);
  attach_shader(program, GL_FRAGMENT_SHADER, fragment_source);
  glLinkProgram(program);
  glUseProgram(program);

  for (long frame = 0; frame != frames && !glfwWindowShouldClose(window); frame++) {
    if (!tg_sim_step(sim, 16, error)) return false;
    const GLuint texture = tg_sim_texture(sim, (const char *[]){"b"}, 1, error);
    if (!texture) return false;

    int width, height;
    glfwGetFramebufferSize(window, &width, &height);
    glViewport(0, 0, width, height);
    glBindTexture(GL_TEXTURE_2D, texture);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    if (frame + 1 == frames) print_mean_red(width, height);
    glfwSwapBuffers(window);
    glfwPollEvents();
  }
  return true;
}

static GLFWwindow *open_window(void) {
  if (!glfwInit()) return NULL;
  glfwWindowHint(GLFW_CLIENT_API, GLFW_OPENGL_ES_API);
  glfwWindowHint(GLFW_CONTEXT_CREATION_API, GLFW_EGL_CONTEXT_API);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  return glfwCreateWindow(512, 512, "twingrid in GLFW", NULL, NULL);
}

int main(int argc, char **argv) {
  GLFWwindow *window = open_window();
  if (!window) {
    fprintf(stderr, "cannot open a window with OpenGL ES 3\n");
    return 1;
  }
  glfwMakeContextCurrent(window);
  glfwSwapInterval(1);

  tg_error error;
  tg_device *device = tg_device_create(&(tg_device_desc){.get_proc_address = glfwGetProcAddress}, &error);
  tg_model *model = device ? tg_model_open("gray-scott", &error) : NULL;
  tg_sim *sim = model ? tg_sim_create(&(tg_sim_desc){.model = model, .device = device}, &error) : NULL;
  const bool ok = sim && show(window, sim, argc > 1 ? strtol(argv[1], NULL, 10) : -1, &error);
  if (!ok) fprintf(stderr, "%s\n", error.message);
  tg_sim_destroy(sim);
  tg_model_destroy(model);
  tg_device_destroy(device);
  glfwTerminate();
  return !ok;
}
