// The "terrain" kind of view: what its files share, and what a player needs to move the grid over the land.
//
// The world has y up, with columns along +x and rows along +z. The grid's centre is at x = z = 0, its longer
// side spans two units, and its lowest ground is at y = 0.
#pragma once

#include "view/kind.h"

// The heights, kept until they change. They start from {0}.
typedef struct tg_ground {
  tg_size size;
  float *cells; // two a cell: the metres above `lowest`, and 1 if it has data or else 0
  float lowest, relief;
  float mean_step;   // the mean difference between neighbours, in metres
  uint64_t stamp;    // of the state that it was read from
  uint64_t revision; // grows when it is read again
} tg_ground;

// The settings that are the same in every cell, and the scales that follow from them.
typedef struct tg_terrain {
  tg_ground ground;
  float cell_metres[2];
  float cell[2]; // a cell's width and height, in the world
  float rise;    // a metre of height in the world, with exaggeration
  float band[2]; // the least and the greatest size of a cell that is drawn, in heights of the picture
  float sun[3];  // the direction towards it
  bool top_down;
  struct tg_terrain_renderer *renderer;
} tg_terrain;

// Brings view->state up to date with the settings.
bool tg_terrain_update(tg_view *view, tg_error *error);

bool tg_ground_update(tg_ground *ground, tg_view *view, tg_error *error);

// The metres above ground->lowest at a position in cells, whose centres lie at whole numbers.
float tg_ground_height(const tg_ground *ground, float x, float y);

// The camera for one picture, and the part of the grid that it can see.
typedef struct tg_terrain_shot {
  tg_eye eye;
  float distance;        // to the point that it circles
  float near, far;       // only depths between these are drawn: that is how the band cuts
  float lift;            // `rise`, or 0 from the top down, where the land lies flat like a map
  int first[2], last[2]; // the footprint, in cells; empty if first > last
} tg_terrain_shot;

tg_terrain_shot tg_terrain_shoot(const tg_view *view, float aspect);

// Where the ray through a place first meets ground that is drawn: the position in cells, and the depth.
bool tg_terrain_meet(const tg_terrain *terrain, const tg_terrain_shot *shot, float x, float y, float cell[2],
                     float *depth);

bool tg_terrain_draw(tg_view *view, const tg_frame *frame, tg_error *error);
void tg_terrain_free_renderer(tg_view *view);

// What the centre of the picture looks at.
typedef struct tg_terrain_focus {
  float cell[2]; // it may be off the grid
  float across;  // the picture's width there, in cells
} tg_terrain_focus;

bool tg_terrain_find_focus(tg_view *view, float aspect, tg_terrain_focus *focus, tg_error *error);

// Points the camera at a focus, keeping its direction.
bool tg_terrain_set_focus(tg_view *view, float aspect, tg_terrain_focus focus, tg_error *error);
