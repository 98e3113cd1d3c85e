#include "view/camera.h"

#include <cglm/cglm.h>
#include <string.h>

#define MIN_ZOOM (-2.0f)
#define MAX_ZOOM 14.0f

tg_window tg_flat_window(const tg_flat_camera *camera, tg_size grid, float aspect) {
  const float excess = aspect * (float)grid.height / (float)grid.width; // above 1 if the picture is wider
  tg_window window = {.extent = {1, 1}};
  if (camera->fit != TG_FIT_STRETCH) {
    if ((excess > 1) == (camera->fit == TG_FIT_CONTAIN))
      window.extent[0] = excess;
    else
      window.extent[1] = 1 / excess;
  }
  for (int axis = 0; axis < 2; axis++) {
    window.extent[axis] *= exp2f(-camera->zoom);
    window.origin[axis] = 0.5f + camera->pan[axis] - 0.5f * window.extent[axis];
  }
  return window;
}

// The picture's centre stays on the grid, so the grid cannot be lost.
static void shift(tg_flat_camera *camera, int axis, float by) {
  camera->pan[axis] = glm_clamp(camera->pan[axis] + by, -0.5f, 0.5f);
}

void tg_flat_pan(tg_flat_camera *camera, tg_size grid, float aspect, float dx, float dy) {
  const tg_window window = tg_flat_window(camera, grid, aspect);
  shift(camera, 0, -dx * window.extent[0]);
  shift(camera, 1, -dy * window.extent[1]);
}

void tg_flat_zoom(tg_flat_camera *camera, tg_size grid, float aspect, float factor, float x, float y) {
  const tg_window before = tg_flat_window(camera, grid, aspect);
  camera->zoom = glm_clamp(camera->zoom + log2f(factor), MIN_ZOOM, MAX_ZOOM);
  const tg_window after = tg_flat_window(camera, grid, aspect);
  shift(camera, 0, (x - 0.5f) * (before.extent[0] - after.extent[0]));
  shift(camera, 1, (y - 0.5f) * (before.extent[1] - after.extent[1]));
}

// Half the picture's height, at a depth of 1.
static float half_height(const tg_orbit_camera *camera, float aspect) {
  return tanf(0.5f * camera->field_of_view) / fminf(aspect / fmaxf(camera->breadth, 1), 1);
}

tg_eye tg_orbit_eye(const tg_orbit_camera *camera, float aspect, float near_plane, float far_plane) {
  const float sin_yaw = sinf(camera->yaw), cos_yaw = cosf(camera->yaw), cos_pitch = cosf(camera->pitch);
  tg_eye eye = {.forward = {-sin_yaw * cos_pitch, -sinf(camera->pitch), -cos_yaw * cos_pitch},
                .right = {cos_yaw, 0, -sin_yaw}};
  glm_vec3_cross(eye.right, eye.forward, eye.up);
  for (int axis = 0; axis < 3; axis++)
    eye.position[axis] = camera->target[axis] - camera->distance * eye.forward[axis];
  eye.tangent[1] = half_height(camera, aspect);
  eye.tangent[0] = eye.tangent[1] * aspect;

  mat4 view, projection, both;
  glm_look(eye.position, eye.forward, eye.up, view);
  glm_perspective(2 * atanf(eye.tangent[1]), aspect, near_plane, far_plane, projection);
  glm_mat4_mul(projection, view, both);
  memcpy(eye.view_projection, both, sizeof eye.view_projection);
  return eye;
}

void tg_eye_ray(const tg_eye *eye, float x, float y, float direction[3]) {
  const float across = (2 * x - 1) * eye->tangent[0], upward = (1 - 2 * y) * eye->tangent[1];
  for (int axis = 0; axis < 3; axis++)
    direction[axis] = eye->forward[axis] + across * eye->right[axis] + upward * eye->up[axis];
  glm_vec3_normalize(direction);
}

bool tg_eye_meet_level(const tg_eye *eye, float x, float y, float level, float point[3]) {
  vec3 direction;
  tg_eye_ray(eye, x, y, direction);
  const float distance = (level - eye->position[1]) / direction[1];
  if (!(distance > 0 && isfinite(distance))) return false;
  for (int axis = 0; axis < 3; axis++) point[axis] = eye->position[axis] + distance * direction[axis];
  return true;
}

void tg_orbit_turn(tg_orbit_camera *camera, float aspect, float dx, float dy) {
  const float radians_a_height = 3;
  camera->yaw = remainderf(camera->yaw - radians_a_height * dx * aspect, 2 * GLM_PIf);
  camera->pitch = glm_clamp(camera->pitch + radians_a_height * dy, camera->min_pitch, camera->max_pitch);
}

// The ground at the target follows the pointer.
void tg_orbit_pan(tg_orbit_camera *camera, float aspect, float dx, float dy) {
  const float height = 2 * camera->distance * half_height(camera, aspect);
  const float across = -dx * aspect * height, ahead = dy * height / fmaxf(fabsf(sinf(camera->pitch)), 0.3f);
  const float sin_yaw = sinf(camera->yaw), cos_yaw = cosf(camera->yaw), limit = camera->pan_limit;
  camera->target[0] = glm_clamp(camera->target[0] + across * cos_yaw - ahead * sin_yaw, -limit, limit);
  camera->target[2] = glm_clamp(camera->target[2] - across * sin_yaw - ahead * cos_yaw, -limit, limit);
}

void tg_orbit_zoom(tg_orbit_camera *camera, float factor) {
  camera->distance = glm_clamp(camera->distance / factor, camera->min_distance, camera->max_distance);
}
