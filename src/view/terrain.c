// The terrain view's settings and camera. terrain_draw.c makes the picture.
#include "view/terrain.h"

#include <cglm/cglm.h>
#include <stdlib.h>

#define BAND_LINES 1080.0f // the band is in pixels of a picture this high, so every picture is cut alike
#define HOME_PITCH 0.74f
#define HOME_YAW 0.26f
#define HOME_ASPECT (16.0f / 9)

/* ---- Settings ---- */

// Enough to make the relief plain, and the slopes steep enough to shade, but never less than the truth.
static float choose_exaggeration(const tg_terrain *terrain, float longer_side) {
  const tg_ground *ground = &terrain->ground;
  if (ground->relief == 0 || ground->mean_step == 0) return 1;
  const float by_relief = 0.1f * longer_side / ground->relief;
  const float by_slope = 0.42f * terrain->cell_metres[0] / ground->mean_step;
  return fmaxf(1, fminf(by_relief, by_slope));
}

static void set_scales(tg_terrain *terrain, float exaggeration) {
  const float *metres = terrain->cell_metres;
  const tg_size size = terrain->ground.size;
  const float longer_side = fmaxf(metres[0] * (float)size.width, metres[1] * (float)size.height);
  if (!(exaggeration > 0)) exaggeration = choose_exaggeration(terrain, longer_side);
  for (int axis = 0; axis < 2; axis++) terrain->cell[axis] = 2 * metres[axis] / longer_side;
  terrain->rise = 2 * exaggeration / longer_side;
}

static float side(const tg_terrain *terrain, int axis) {
  return (float)(axis ? terrain->ground.size.height : terrain->ground.size.width);
}

static tg_orbit_camera home_camera(const tg_terrain *terrain) {
  const float width = terrain->cell[0] * side(terrain, 0), length = terrain->cell[1] * side(terrain, 1);
  const bool map = terrain->top_down;
  tg_orbit_camera camera = {.yaw = map ? 0 : HOME_YAW,
                            .pitch = map ? GLM_PI_2f : HOME_PITCH,
                            .field_of_view = 0.55f,
                            .min_pitch = map ? GLM_PI_2f : 0.08f,
                            .max_pitch = GLM_PI_2f,
                            .min_distance = fminf(0.5f, 16 * terrain->cell[0]),
                            .max_distance = 16,
                            .pan_limit = 4};
  // The room that the land takes across and up the picture.
  const float across = map ? width : 1.04f * width + 0.3f * length;
  const float height = fmaxf(across / HOME_ASPECT, map ? length : 0.88f * length + 0.13f * width);
  camera.breadth = across / height;
  camera.distance = 0.5f * height / tanf(0.5f * camera.field_of_view);
  if (map) return camera;
  // Perspective makes the near half the larger, and the near left corner stand out.
  const float nearer = 0.135f * length, left = 0.06f * length;
  camera.target[0] = nearer * sinf(HOME_YAW) - left * cosf(HOME_YAW);
  camera.target[2] = nearer * cosf(HOME_YAW) + left * sinf(HOME_YAW);
  return camera;
}

// A camera that has been panned or zoomed stays over its ground. Any other frames the land anew.
static void set_top_down(tg_view *view, bool top_down) {
  tg_terrain *terrain = view->state;
  if (top_down == terrain->top_down) return;
  const tg_orbit_camera old = view->orbit, old_home = home_camera(terrain);
  terrain->top_down = top_down;
  view->orbit = home_camera(terrain);
  if (old.distance == old_home.distance && old.target[0] == old_home.target[0] &&
      old.target[2] == old_home.target[2])
    return;
  view->orbit.distance = old.distance;
  view->orbit.breadth = old.breadth;
  memcpy(view->orbit.target, old.target, sizeof old.target);
}

bool tg_terrain_update(tg_view *view, tg_error *error) {
  tg_terrain *terrain = view->state;
  float exaggeration = 0, top_down = 0, near_cull = 1, band[2] = {0, INFINITY}, sun[2] = {285, 27};
  float *metres = terrain->cell_metres;
  metres[0] = metres[1] = 1;
  if (!tg_view_numbers(view, "cell", metres, 2, error) ||
      !tg_view_numbers(view, "exaggeration", &exaggeration, 1, error) ||
      !tg_view_numbers(view, "top_down", &top_down, 1, error) ||
      !tg_view_numbers(view, "near_cull", &near_cull, 1, error) ||
      !tg_view_numbers(view, "band", band, 2, error) || !tg_view_numbers(view, "sun", sun, 2, error) ||
      !tg_ground_update(&terrain->ground, view, error))
    return false;
  if (!(metres[0] > 0 && metres[1] > 0 && isfinite(metres[0] + metres[1])))
    return tg_fail(error, TG_ERROR_INPUT, "view '%s': 'cell' must be above zero, not %g x %g",
                   view->decl->name, metres[0], metres[1]);
  set_scales(terrain, exaggeration);
  set_top_down(view, top_down != 0);
  terrain->band[0] = fmaxf(band[0], 0) / BAND_LINES;
  terrain->band[1] = near_cull != 0 && band[1] > 0 ? band[1] / BAND_LINES : INFINITY;
  const float bearing = glm_rad(sun[0]), altitude = glm_rad(glm_clamp(sun[1], 1, 89));
  glm_vec3_copy((vec3){sinf(bearing) * cosf(altitude), sinf(altitude), -cosf(bearing) * cosf(altitude)},
                terrain->sun);
  return true;
}

/* ---- The camera ---- */

static float to_cells(const tg_terrain *terrain, int axis, float world) {
  return world / terrain->cell[axis] + 0.5f * (side(terrain, axis) - 1);
}

static float to_world(const tg_terrain *terrain, int axis, float cells) {
  return (cells - 0.5f * (side(terrain, axis) - 1)) * terrain->cell[axis];
}

// The camera circles the ground's mean height over an area that shrinks as it comes closer, so it neither
// bobs over each ridge nor sinks into a plateau.
static float height_to_circle(const tg_terrain *terrain, const tg_orbit_camera *camera) {
  enum { REACH = 3, TAPS = (2 * REACH + 1) * (2 * REACH + 1) };
  const float spacing = 0.2f * camera->distance / REACH;
  float total = 0;
  for (int j = -REACH; j <= REACH; j++)
    for (int i = -REACH; i <= REACH; i++)
      total +=
          tg_ground_height(&terrain->ground, to_cells(terrain, 0, camera->target[0] + spacing * (float)i),
                           to_cells(terrain, 1, camera->target[2] + spacing * (float)j));
  return total / TAPS;
}

// The cells under the part of the view's pyramid that lies within the band.
static void find_footprint(const tg_terrain *terrain, tg_terrain_shot *shot) {
  const tg_eye *eye = &shot->eye;
  const float top = shot->lift * terrain->ground.relief + 0.2f,
              bottom = -0.2f; // with room for water and walls
  vec3 corners[8];
  for (int i = 0; i < 8; i++)
    for (int axis = 0; axis < 3; axis++)
      corners[i][axis] =
          eye->position[axis] +
          (i & 4 ? shot->far : shot->near) *
              (eye->forward[axis] + (i & 1 ? 1.0f : -1.0f) * eye->tangent[0] * eye->right[axis] +
               (i & 2 ? 1.0f : -1.0f) * eye->tangent[1] * eye->up[axis]);

  // Each of its twelve edges counts as far as it lies between the lowest and the highest level.
  float low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
  for (int edge = 0; edge < 24; edge++) {
    const float *from = corners[edge / 3], *to = corners[edge / 3 ^ 1 << edge % 3];
    const float level = glm_clamp(from[1], bottom, top);
    const float along = level == from[1] ? 0 : (level - from[1]) / (to[1] - from[1]);
    for (int axis = 0; axis < 2 && along >= 0 && along <= 1; axis++) {
      const float cells = to_cells(terrain, axis, glm_lerp(from[2 * axis], to[2 * axis], along));
      low[axis] = fminf(low[axis], cells);
      high[axis] = fmaxf(high[axis], cells);
    }
  }
  for (int axis = 0; axis < 2; axis++) {
    shot->first[axis] = (int)glm_clamp(floorf(low[axis]) - 1, 0, side(terrain, axis));
    shot->last[axis] = (int)glm_clamp(ceilf(high[axis]) + 1, -1, side(terrain, axis) - 1);
  }
}

tg_terrain_shot tg_terrain_shoot(const tg_view *view, float aspect) {
  const tg_terrain *terrain = view->state;
  tg_orbit_camera camera = view->orbit;
  tg_terrain_shot shot = {.distance = camera.distance, .lift = terrain->top_down ? 0 : terrain->rise};
  camera.target[1] = shot.lift * height_to_circle(terrain, &camera);

  // At depth d, a cell covers `spread` / d of the picture's shorter side.
  const float spread = sqrtf(terrain->cell[0] * terrain->cell[1]) / (2 * tanf(0.5f * camera.field_of_view));
  const float farthest =
      camera.distance + glm_vec3_norm(camera.target) + 2 + shot.lift * terrain->ground.relief;
  shot.near = fmaxf(spread / terrain->band[1], 0.01f * camera.distance);
  shot.far = fmaxf(fminf(spread / terrain->band[0], farthest), 1.001f * shot.near);
  shot.eye = tg_orbit_eye(&camera, aspect, shot.near, shot.far);
  find_footprint(terrain, &shot);
  return shot;
}

// The height of a ray's point over the ground, or infinity where it is not over the grid.
static float clearance(const tg_terrain *terrain, const tg_terrain_shot *shot, const vec3 direction,
                       float depth, float cell[2]) {
  const float *from = shot->eye.position;
  for (int axis = 0; axis < 2; axis++) {
    cell[axis] = to_cells(terrain, axis, from[2 * axis] + depth * direction[2 * axis]);
    if (!(cell[axis] >= -0.5f && cell[axis] < side(terrain, axis) - 0.5f)) return INFINITY;
  }
  return from[1] + depth * direction[1] - shot->lift * tg_ground_height(&terrain->ground, cell[0], cell[1]);
}

bool tg_terrain_meet(const tg_terrain *terrain, const tg_terrain_shot *shot, float x, float y, float cell[2],
                     float *depth) {
  enum { MOST_STEPS = 8192, HALVINGS = 16 };
  vec3 direction, forward = {shot->eye.forward[0], shot->eye.forward[1], shot->eye.forward[2]};
  tg_eye_ray(&shot->eye, x, y, direction);
  glm_vec3_divs(direction, glm_vec3_dot(direction, forward),
                direction); // so that lengths along it are depths
  const float length = shot->far - shot->near;
  const int steps = (int)glm_clamp(2 * length / fminf(terrain->cell[0], terrain->cell[1]), 256, MOST_STEPS);
  float step = length / (float)steps, before = -1;
  for (int i = 0; i <= steps; i++) {
    *depth = shot->near + step * (float)i;
    const float height = clearance(terrain, shot, direction, *depth, cell);
    if (height <= 0 && before > 0 && (isfinite(before) || height > -2 * step)) {
      for (int j = 0; j < HALVINGS; j++)
        if (clearance(terrain, shot, direction, *depth - (step /= 2), cell) <= 0) *depth -= step;
      return isfinite(clearance(terrain, shot, direction, *depth, cell));
    }
    before = height;
  }
  return false;
}

static bool pick_terrain(tg_view *view, const tg_pick_query *query, tg_pick *pick, tg_error *error) {
  if (!tg_terrain_update(view, error)) return false;
  const tg_terrain_shot shot = tg_terrain_shoot(view, query->aspect);
  float cell[2], depth;
  if (!tg_terrain_meet(view->state, &shot, query->x, query->y, cell, &depth)) return true;
  pick->hit = true;
  pick->x = cell[0];
  pick->y = cell[1];
  return true;
}

bool tg_terrain_find_focus(tg_view *view, float aspect, tg_terrain_focus *focus, tg_error *error) {
  if (!tg_terrain_update(view, error)) return false;
  const tg_terrain *terrain = view->state;
  const tg_terrain_shot shot = tg_terrain_shoot(view, aspect);
  float depth;
  if (!tg_terrain_meet(terrain, &shot, 0.5f, 0.5f, focus->cell, &depth)) {
    for (int axis = 0; axis < 2; axis++)
      focus->cell[axis] = to_cells(terrain, axis, view->orbit.target[2 * axis]);
    depth = shot.distance;
  }
  focus->across = 2 * depth * shot.eye.tangent[0] / terrain->cell[0];
  return true;
}

bool tg_terrain_set_focus(tg_view *view, float aspect, tg_terrain_focus focus, tg_error *error) {
  if (!tg_terrain_update(view, error)) return false;
  const tg_terrain *terrain = view->state;
  tg_orbit_camera *camera = &view->orbit;
  for (int axis = 0; axis < 2; axis++) camera->target[2 * axis] = to_world(terrain, axis, focus.cell[axis]);
  camera->distance = focus.across * terrain->cell[0] / (2 * tg_orbit_eye(camera, aspect, 1, 2).tangent[0]);
  return true;
}

/* ---- The kind ---- */

static void home_terrain(tg_view *view) { view->orbit = home_camera(view->state); }

static void destroy_terrain(tg_view *view) {
  tg_terrain *terrain = view->state;
  tg_terrain_free_renderer(view);
  free(terrain->ground.cells);
}

const tg_view_renderer tg_terrain_view = {.state_size = sizeof(tg_terrain),
                                          .orbits = true,
                                          .supersample = true,
                                          .create = tg_terrain_update,
                                          .destroy = destroy_terrain,
                                          .home = home_terrain,
                                          .draw = tg_terrain_draw,
                                          .pick = pick_terrain};
