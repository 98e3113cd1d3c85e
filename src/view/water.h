// The water view: a pool, traced in one shader over a map of caustics and a generated sky.
// The still surface is y = 0, the grid's columns run along x and its rows along z, and the longer side is 2.
#pragma once

#include "view/sky.h"

typedef struct tg_water_scene {
  float half_pool[2], depth, rim;
  float index, reflectance, roughness;
  float extinction[3], glow[3];
  float sun[3], sunbeam[3]; // towards the sun, and the way its light goes under a flat surface
  float hull[2], cabin[2];  // radius and half height; zero if there is no body
  float plain_sky[4], plain_tiles[4];
} tg_water_scene;

typedef struct tg_water {
  tg_water_scene scene;
  tg_size grid;
  int drag_brush, lift_brush; // or -1

  tg_program surface_program, caustics_program, soften_program, picture_program;
  tg_canvas surface, sharp, soft, picture;
  uint64_t caustics_revision; // of the simulation, plus one
  tg_sky sky;
} tg_water;

// Brings the scene up to date with the view's settings.
bool tg_water_update(tg_view *view, tg_error *error);

bool tg_water_draw(tg_view *view, const tg_frame *frame, tg_error *error);
void tg_water_free_renderer(tg_view *view);
