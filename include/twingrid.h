/* twingrid: write a grid rule once, and get the same bits from the GPU and the CPU.
 *
 * Compile a model, create a simulation from it, step it, and read its fields.
 *
 * Errors. A function that can fail takes a tg_error last (NULL is allowed), and returns false or NULL.
 * Pointers. A NULL handle, or any other NULL that a function does not allow, fails with TG_ERROR_INPUT.
 *   A function that takes no tg_error then gives NULL or zero.
 * Descriptors. Zero means "the default" in every *_desc, so fill them with designated initialisers.
 *   An array there needs its count too; with a count of 0 it is ignored.
 * Versions. Later versions add members to the ends of some structs. Programs need no change for that, and
 *   need not be built again: see "Structs that grow", at the end.
 * Threads. There is no global state. A model is immutable and may be shared between threads. A device, and
 *   every simulation on it, belongs to one thread at a time.
 * Layout. A field is width * height floats, row by row from the top. A volume is `depth` such layers, from
 *   the front.
 */
#ifndef TWINGRID_H
#define TWINGRID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32) && defined(TG_BUILDING_LIBRARY)
#define TG_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define TG_API __attribute__((visibility("default")))
#else
#define TG_API
#endif

/* Marks a function that takes a struct that may grow. */
#ifdef TG_NO_INLINE
#define TG_SIZED TG_API
#else
#define TG_SIZED static inline
#endif

/** The library's version, as "MAJOR.MINOR.PATCH". */
TG_API const char *tg_version(void);

/* ---- Errors ---- */

typedef enum tg_status {
  TG_OK,
  TG_ERROR_STATE,       /**< A mismatch, a broken invariant, or a NaN or infinity in the state. */
  TG_ERROR_INPUT,       /**< A bad argument, model or file. */
  TG_ERROR_DEVICE,      /**< The device cannot do it, or failed. */
  TG_ERROR_MEMORY,      /**< An allocation failed. */
  TG_ERROR_INTERRUPTED, /**< tg_sim_desc.interrupted said to stop. */
} tg_status;

typedef struct tg_error {
  tg_status status;
  int line, column, length; /**< Where in a model's or shader's source, from 1; 0 if nowhere. */
  char message[2048];       /**< Ready to print, with no final newline. It may span lines. */
} tg_error;

/* ---- Models ---- */

typedef struct tg_model tg_model;

/** Compiles `size` bytes of source, which need no final NUL. `name` stands in error messages, and may be
 * NULL. Fails with TG_ERROR_INPUT. */
TG_API tg_model *tg_model_compile(const char *source, size_t size, const char *name, tg_error *error);

/** Compiles the file at `path_or_name`, or else the shipped model of that name. It also takes what
 * tg_model_import does. */
TG_API tg_model *tg_model_open(const char *path_or_name, tg_error *error);

/** A shader, a Shadertoy export and an ISF file are models too, for both functions above. This opens one with
 * macros, each "NAME" or "NAME=VALUE", and with the path of its vertex shader, which may be NULL. Only
 * opening reads the files that a shader includes. */
TG_API tg_model *tg_model_open_shader(const char *path, const char *const *defines, int define_count,
                                      const char *vertex, tg_error *error);

/** Imports and compiles a VisualPDE link, or the file of a VisualPDE export or a Ready pattern. `preset`
 * chooses from a file of several, `presets` is the path of a file that holds any that the source names, and
 * `pictures` is the folder of its pictures; each may be NULL. What is left out is among the model's warnings.
 * If that would change the solution, it fails with TG_ERROR_INPUT. */
TG_API tg_model *tg_model_import(const char *source, const char *preset, const char *presets,
                                 const char *pictures, tg_error *error);

/** The model's text, in UTF-8. It lives as long as the model. */
TG_API const char *tg_model_source(const tg_model *model);

/** Frees a model, which must outlive its simulations. NULL is allowed. */
TG_API void tg_model_destroy(tg_model *model);

/** The name of shipped model `index`, or NULL past the last. */
TG_API const char *tg_shipped_model(int index);

/** The model's declarations as JSON: title, grids, fields, parameters, presets, passes, brushes, keys,
 * views, invariants and records. Show its `warnings` to the model's author: each has a tg_error's `message`,
 * `line`, `column` and `length`. The text lives as long as the model. */
TG_API const char *tg_model_describe(const tg_model *model);

/* ---- Devices ---- */

/** A context of OpenGL ES 3, or of desktop OpenGL 3.3 or later. */
typedef struct tg_device tg_device;

typedef void (*tg_gl_function)(void);

typedef struct tg_device_desc {
  /** Which EGL device to open: its index in decimal, or a part of its name. NULL prefers real hardware. */
  const char *choice;
  /** To work inside your own context instead, give its loader (glfwGetProcAddress, for one). That context
   * must be current during every call, and its state is left as it was. */
  tg_gl_function (*get_proc_address)(const char *name);
  /** Nothing else in that context relies on its state, so skip the cost of saving and restoring it. */
  bool exclusive;
} tg_device_desc;

/** Opens a device. `desc` may be NULL. Fails with TG_ERROR_DEVICE. */
TG_SIZED tg_device *tg_device_create(const tg_device_desc *desc, tg_error *error);

/** Closes a device, after everything made on it is destroyed. NULL is allowed. */
TG_API void tg_device_destroy(tg_device *device);

/** The renderer's name, as the driver gives it. */
TG_API const char *tg_device_name(const tg_device *device);

/* ---- Rasters ---- */

/** The values of one field, outside any simulation. */
typedef struct tg_raster {
  int width, height;
  float *values;
  uint8_t *missing;              /**< 1 where the source had no data, or NULL if it had none such. */
  float cell_width, cell_height; /**< In metres or the units of `spacing`; 0 if unknown. */
  void *georeference;            /**< Opaque, pointer-free bytes that place it on the Earth, or NULL. */
  size_t georeference_size;
  int depth; /**< The layers of a volume; 0 for a flat raster. */
  float cell_depth;
} tg_raster;

/** Frees the arrays of a raster that the library filled, and zeroes it. NULL is allowed. */
TG_SIZED void tg_raster_free(tg_raster *raster);

/** How a picture's colours stand for heights. */
typedef enum tg_encoding {
  TG_ENCODING_AUTO, /**< Told from the picture; one that is ambiguous is refused. */
  TG_ENCODING_TERRARIUM,
  TG_ENCODING_TERRAIN_RGB,
  TG_ENCODING_GREY, /**< The grey level is the height in metres. */
} tg_encoding;

typedef struct tg_raster_desc {
  bool elevation; /**< A picture is terrain, not brightness in 0..1, and a NaN is a cell with no data. */
  tg_encoding encoding; /**< For a picture of terrain. */
  float black, white; /**< If they differ, the picture is grey, and these are the heights at its two ends. */

  /* These settle what a file leaves in doubt, and override what it says. */
  const char *height_unit; /**< "m", "ft", "us-ft", "cm" or another unit of length. */
  const char *map_unit;    /**< Of the file's x and y: "degrees", or a unit of length. */
  const char *no_data;     /**< A further stored value that means no data, such as "-32768"; or "none". */

  /** If not NULL, gets a line for each doubt about a file that was read. Its status is TG_OK if there is
   * none. */
  tg_error *warning;

  /* These describe the field that the file is for, where that is known. */
  const char *field; /**< Its name, which chooses among the arrays of a .vti. */
  /** Not 0 if it is on a volume, so an npy of three axes is (depth, height, width) even if one of them is 1.
   */
  int volume;
  int width, height, depth; /**< Its grid, which a mesh is fitted into. See tg_sim_plan_size. */

  /** Of a picture: "brightness", "red", "green", "blue" or "alpha". If NULL, the path may end in one, as in
   * "photo.png:alpha". */
  const char *channel;
} tg_raster_desc;

/** Reads an npy, CSV, XYZ, ESRI ASCII, PNG, JPEG, WebP, GeoTIFF or SRTM file, and any world file, .prj,
 * .aux.xml or .msk beside it. It also reads a .vti; an .stl or .obj mesh, as 1 inside and 0 outside; and, as
 * a volume, a folder of numbered pictures, or a name such as "slice%03d.png". GDAL is loaded when a file
 * first needs it. `desc` may be NULL. Fails with TG_ERROR_INPUT.
 */
TG_SIZED bool tg_raster_read(const char *path, const tg_raster_desc *desc, tg_raster *raster,
                             tg_error *error);

/** Writes .npy, .csv, .png, .tif or .vti, by the extension; a volume, only .npy or .vti, or its surface at
 * the middle of its range as .stl or .obj. `name` labels the values where the format has a place for that,
 * and may be NULL. A failure leaves any file already at `path` as it was. */
TG_SIZED bool tg_raster_write(const char *path, const tg_raster *raster, const char *name, tg_error *error);

/* ---- Simulations ---- */

typedef struct tg_sim tg_sim;

typedef enum tg_backend {
  TG_BACKEND_AUTO, /**< The fastest that is exact here. tg_sim_backend tells which. */
  TG_BACKEND_CPU,
  TG_BACKEND_FRAGMENT,
  TG_BACKEND_COMPUTE,
} tg_backend;

/** "auto", "cpu", "fragment" or "compute". */
TG_API const char *tg_backend_name(tg_backend backend);

/** How the CPU back end runs a model. The bits are the same. */
typedef enum tg_cpu_code {
  /** As the variable TWINGRID_CPU_CODE says, if it is set. Otherwise the interpreter starts, and native code
   * takes over each stage that runs long enough to repay compiling it. */
  TG_CPU_CODE_AUTO,
  TG_CPU_CODE_INTERPRETER, /**< No other program is run, and no file is written. */
  TG_CPU_CODE_NATIVE,      /**< Waits for the system's C compiler, or fails with TG_ERROR_DEVICE. */
} tg_cpu_code;

typedef struct tg_setting {
  const char *name;
  float value;
} tg_setting;

/** Stands in for a field's initial value. The raster is copied. */
typedef struct tg_load {
  const char *field;
  const tg_raster *raster;
} tg_load;

/** A fragment shader to run in place of a pass. */
typedef struct tg_shader {
  const char *pass;
  const char *source;
  const char *name; /**< Stands in error messages. */
  bool y_up;        /**< The shader counts rows from the bottom. */
} tg_shader;

typedef struct tg_sim_desc {
  const tg_model *model;
  int width, height;          /**< Of the main grid. Default: a loaded raster's size, or else the model's. */
  const char *preset;         /**< Applied before `settings`. */
  const tg_setting *settings; /**< Parameter values. */
  int setting_count;
  const tg_load *loads;
  int load_count;
  const tg_shader *shaders; /**< These imply the fragment back end. */
  int shader_count;
  uint32_t seed;
  tg_backend backend; /**< A named back end runs or fails; it never falls back. */
  tg_device *device;  /**< Must outlive the simulation. Default: it opens its own when it needs one. */
  int threads;        /**< For the CPU back end. Default: one a core. */
  bool reverse;       /**< The CPU back end visits cells last to first. The result is the same. */
  /** Asked before each dispatch, during creation too. True fails the call with TG_ERROR_INTERRUPTED, perhaps
   * in the middle of a step, which the next tg_sim_step completes and counts. */
  bool (*interrupted)(void *context);
  void *context;
  int depth;            /**< Of the main grid, if it is a volume. Default: as for `width` and `height`. */
  tg_cpu_code cpu_code; /**< For the CPU back end, and for a verifier's reference. */
} tg_sim_desc;

/** Creates a simulation at step 0. Fails with TG_ERROR_INPUT for an unknown name or an impossible size, and
 * with TG_ERROR_DEVICE where the named back end cannot run. */
TG_SIZED tg_sim *tg_sim_create(const tg_sim_desc *desc, tg_error *error);

/** Gives what tg_sim_size_3d would for a simulation made from `desc`, without making it. */
TG_SIZED bool tg_sim_plan_size(const tg_sim_desc *desc, const char *field, int *width, int *height,
                               int *depth, tg_error *error);

/** NULL is allowed. */
TG_API void tg_sim_destroy(tg_sim *sim);

/** Runs `steps` steps. A GPU may still be working on them when this returns; reading waits for it. */
TG_API bool tg_sim_step(tg_sim *sim, uint64_t steps, tg_error *error);

/** Runs until the model's `time` is `time`, cutting the last step short if whole ones would miss. Fails with
 * TG_ERROR_INPUT if the model has no `timestep` or that time has passed, and with TG_ERROR_STATE if a step
 * that the model chooses shrinks to nothing. */
TG_API bool tg_sim_until(tg_sim *sim, double time, tg_error *error);

/** tg_sim_until for a loop: it takes no more than `most` steps, and says whether the time has come. */
TG_API bool tg_sim_step_towards(tg_sim *sim, double time, uint64_t most, bool *arrived, tg_error *error);

/** Gives the sum of the steps so far. Fails with TG_ERROR_INPUT if the model has no `timestep`. */
TG_API bool tg_sim_time(tg_sim *sim, double *time, tg_error *error);

/** Gives the `*count` samples of one of the model's records, or their "time" or "step". The first is from the
 * start of the run or where it was resumed, and the last is the present. Without a `timestep`, the time is
 * the step. The values last until the simulation next changes. Fails with TG_ERROR_INPUT for an unknown name.
 */
TG_API const double *tg_sim_recorded(tg_sim *sim, const char *name, size_t *count, tg_error *error);

/** Waits until the device has done every step asked for. */
TG_API bool tg_sim_finish(tg_sim *sim, tg_error *error);

/** Waits for the device, and fails with TG_ERROR_STATE, naming a cell, if the state holds a NaN or an
 * infinity. It costs about one step. On failure, a second line is tg_sim_diagnose's, if it has one. To learn
 * the step that made it, use a tg_verifier. */
TG_API bool tg_sim_check(tg_sim *sim, tg_error *error);

/** Something that makes a run's numbers doubtful, though the run can go on. */
typedef struct tg_warning {
  /** NULL for none. "unstable": the time step is too long. "rounding": updates are being lost, which
   * `compensated` cures. "non-finite": there is a NaN or an infinity, and no shorter step was seen to help.
   */
  const char *kind;
  const char *field; /**< Lives as long as the model. */
  int line;          /**< Of the `timestep` or the `equations` to change. */
  float timestep;    /**< One that was stable in a trial, or 0. */
  char message[512]; /**< Whole sentences, ready to show. */
} tg_warning;

/** Looks for a warning about the run so far, and leaves the simulation as it was. Only a model with a
 * `timestep` and no replaced pass can have one. It usually just reads a few rows. If they look suspect, it
 * steps copies of the simulation, which need as much memory again and can take a second or two. */
TG_API bool tg_sim_diagnose(tg_sim *sim, tg_warning *warning, tg_error *error);

/** tg_sim_diagnose for a loop: it looks only when the run has doubled in length since it last did, and gives
 * one warning at most until the state is reset or written. */
TG_API bool tg_sim_monitor(tg_sim *sim, tg_warning *warning, tg_error *error);

/** Returns to step 0 with `seed`, keeping the parameters' present values and the loaded rasters. */
TG_API bool tg_sim_reset(tg_sim *sim, uint32_t seed, tg_error *error);

/** Sets a parameter for the steps to come. Fails for a value that is not finite, and for a change that
 * would resize a grid. */
TG_API bool tg_sim_set(tg_sim *sim, const char *name, float value, tg_error *error);

TG_API bool tg_sim_get(const tg_sim *sim, const char *name, float *value, tg_error *error);

/** Sets the parameters that a preset names. */
TG_API bool tg_sim_preset(tg_sim *sim, const char *name, tg_error *error);

/** Applies one of the model's brushes now, for a pointer that moved from (x0, y0) to (x1, y1). Positions
 * are in cells of the main grid, whose centres lie at whole numbers. */
TG_API bool tg_sim_brush(tg_sim *sim, const char *name, float x0, float y0, float x1, float y1,
                         tg_error *error);

/** The same in a volume, where `from` and `to` each hold x, y and z. tg_sim_brush paints at z = 0. */
TG_API bool tg_sim_brush_3d(tg_sim *sim, const char *name, const float *from, const float *to,
                            tg_error *error);

/** Gives the size of a field's grid, or of the main grid if `field` is NULL. Either result may be NULL. */
TG_API bool tg_sim_size(const tg_sim *sim, const char *field, int *width, int *height, tg_error *error);

/** The same with the depth, which is 0 for a flat grid. */
TG_API bool tg_sim_size_3d(const tg_sim *sim, const char *field, int *width, int *height, int *depth,
                           tg_error *error);

/** Copies a field out. `count` must be its number of cells. A vector's parts are named like "velocity.x". */
TG_API bool tg_sim_read(tg_sim *sim, const char *field, float *values, size_t count, tg_error *error);

/** Copies a field into a raster, for tg_raster_write and then tg_raster_free. It has the no-data cells and
 * the georeference of a raster loaded on its grid, and that one's cell size, or else the model's. */
TG_SIZED bool tg_sim_raster(tg_sim *sim, const char *field, tg_raster *raster, tg_error *error);

/** Writes the closed surface round the cells of a volume that are above `level`, as .stl or .obj. A `level`
 * of NaN stands for the middle of the field's range. */
TG_API bool tg_sim_save_surface(tg_sim *sim, const char *field, float level, const char *path,
                                tg_error *error);

/** Replaces a field, and clears its carry if it is compensated. Subnormal values become zero; a NaN or an
 * infinity is refused. */
TG_API bool tg_sim_write(tg_sim *sim, const char *field, const float *values, size_t count, tg_error *error);

/** The state hash: the same for a model, a seed and a step count on every back end and device. */
TG_API bool tg_sim_hash(tg_sim *sim, uint64_t *hash, tg_error *error);

typedef struct tg_statistics {
  double minimum, maximum, mean;
  double energy; /**< The sum of the squares. */
} tg_statistics;

/** Summarises a field, with the same result on every back end. All four are NaN if any cell is. */
TG_SIZED bool tg_sim_statistics(tg_sim *sim, const char *field, tg_statistics *statistics, tg_error *error);

/** Gives the GL name of an RGBA32F texture whose channels hold the present values of one to four fields of
 * one grid, with the top row at texel row 0. It needs a device, but any back end. The simulation owns the
 * texture, and the next call with the same first field updates it. Gives 0 on failure. A volume's layers lie
 * one below another. A grid that is too long for the device is reflowed: in every case, value i of
 * tg_sim_read is at texel (i % w, i / w), where w is the texture's width. */
TG_API unsigned tg_sim_texture(tg_sim *sim, const char *const *fields, int count, tg_error *error);

/** Steps completed. */
TG_API uint64_t tg_sim_steps(const tg_sim *sim);

TG_API uint32_t tg_sim_seed(const tg_sim *sim);

/** The back end in use. It is TG_BACKEND_AUTO only if `sim` is NULL. */
TG_API tg_backend tg_sim_backend(const tg_sim *sim);

/** The share of the CPU back end's work so far that native code has done, from 0 to 1. It is 0 on a GPU. */
TG_API double tg_sim_native_share(const tg_sim *sim);

/** The GPU's name, or a description of the CPU back end. */
TG_API const char *tg_sim_device_name(const tg_sim *sim);

/* ---- Looking inside a run ----
 *
 * These step a copy on the CPU, and leave the simulation as it was. Each gives the JSON of its command, with
 * a member `text` that is ready to print. It is valid until the next of these calls on the simulation. */

/** `twingrid check`: the undefined results that reach the state in the next `steps` steps, as `findings`. In
 * a simulation that is new or just reset, the initial values are checked too. */
TG_API const char *tg_sim_find_faults(tg_sim *sim, uint64_t steps, tg_error *error);

/** `twingrid trace`: every statement's values for one cell in the next step. `z` is 0 on a flat grid. */
TG_API const char *tg_sim_trace(tg_sim *sim, int x, int y, int z, tg_error *error);

/** `twingrid check --phone`: where a run with fewer bits parts from this one. `precision` is "mediump",
 * "half" or "8-bit", or two of them with a comma. A `tolerance` of 0 is a hundredth of each field's largest
 * value. */
TG_API const char *tg_sim_try_phone(tg_sim *sim, uint64_t steps, const char *precision, float tolerance,
                                    tg_error *error);

/* ---- Batches ---- */

/** Steps many runs of one model together, which keeps a GPU busy where one small grid would not. Each run
 * gets the bits that it would alone, and between calls it is an ordinary simulation. */
typedef struct tg_batch tg_batch;

/** `backend` does the steps, on `device` unless that is NULL. On the CPU, `threads` runs go at a time, or
 * with 0 one for each core, and their `interrupted` may be called from any of those threads. */
TG_API tg_batch *tg_batch_create(tg_backend backend, tg_device *device, int threads, tg_error *error);

/** Leaves the runs as they are. Call it before their model is destroyed. */
TG_API void tg_batch_destroy(tg_batch *batch);

/** Adds a run, up to 65,536. It must be on the CPU back end, with the same tg_model as the others, and must
 * exist whenever the batch steps. The first one opens the batch's back end, which may fail with
 * TG_ERROR_DEVICE. */
TG_API bool tg_batch_add(tg_batch *batch, tg_sim *sim, tg_error *error);

/** tg_sim_step and tg_sim_step_towards for every run. A failure's message names a run, counted from 0. That
 * run should then be reset, and the others may stand at different steps. */
TG_API bool tg_batch_step(tg_batch *batch, uint64_t steps, tg_error *error);
TG_API bool tg_batch_step_towards(tg_batch *batch, double time, uint64_t most, bool *arrived,
                                  tg_error *error);

/** Once there is a run: the back end that was opened; and why a GPU must take this model's runs one after
 * another, or NULL if it need not. */
TG_API tg_backend tg_batch_backend(const tg_batch *batch);
TG_API const char *tg_batch_obstacle(const tg_batch *batch);

/* ---- Checkpoints ---- */

/** Writes the whole run to one file that numpy.load opens. A failure or a kill leaves any file already at
 * `path` whole. Fails with TG_ERROR_STATE if the state is not finite. */
TG_API bool tg_checkpoint_save(tg_sim *sim, const char *path, tg_error *error);

/** Compiles the model that a checkpoint holds. */
TG_API tg_model *tg_checkpoint_model(const char *path, tg_error *error);

/** Creates a simulation that goes on from a checkpoint, on any back end. `desc->model` must be the
 * checkpoint's. The size, seed and loaded rasters come from the file; a preset and settings apply on top of
 * its parameters. The shaders that the run had come from the file too, and need the fragment back end. One in
 * `desc` replaces that of its pass, and with a NULL `source` brings back the model's own pass. Fails with
 * TG_ERROR_INPUT if the file is damaged. */
TG_SIZED tg_sim *tg_checkpoint_resume(const char *path, const tg_sim_desc *desc, tg_error *error);

/* ---- Views ---- */

/** Draws a simulation. It keeps a camera, and trails from one picture to the next. */
typedef struct tg_view tg_view;

typedef struct tg_view_desc {
  tg_sim *sim;         /**< Must outlive the view. */
  const char *name;    /**< One of the model's views, or a field. Default: the first view. */
  const char *colours; /**< A colour map's name, or colours as in "#001,#f80,#fff". Default: the view's. */
  float low, high;     /**< The values at the ends of the colour map. Default, if equal: the view's. */
  int figure;          /**< If not 0, adds a title, the time, axes and a colour bar, where they apply. */
  float lettering;     /**< Scales the text of a figure. Default: 1. */
} tg_view_desc;

/** Fails with TG_ERROR_INPUT for an unknown name, or a setting that the kind of view does not take. */
TG_SIZED tg_view *tg_view_create(const tg_view_desc *desc, tg_error *error);

/** NULL is allowed. */
TG_API void tg_view_destroy(tg_view *view);

/** The picture's natural size: one pixel a cell for a field, and 1280 x 720 for a plot or a scene. A figure's
 * suits its grid. Either result may be NULL. */
TG_API void tg_view_size(const tg_view *view, int *width, int *height);

/** Fills `rgba` with width * height * 4 bytes of sRGB, top row first. `elapsed` is the seconds since the
 * last picture, by which trails fade. A field needs no GL, and is the same on every back end; a scene uses
 * the simulation's device, or else opens one, and fails with TG_ERROR_DEVICE if there is none. */
TG_API bool tg_view_render(tg_view *view, int width, int height, float elapsed, uint8_t *rgba,
                           tg_error *error);

/** Draws into the bottom left width x height pixels of a GL framebuffer (0 is the window's), on the device
 * that the simulation was given. */
TG_API bool tg_view_draw(tg_view *view, unsigned framebuffer, int width, int height, float elapsed,
                         tg_error *error);

/* ---- Verification ---- */

/** Steps a simulation beside a CPU reference, and compares them after every dispatch. */
typedef struct tg_verifier tg_verifier;

typedef struct tg_verifier_desc {
  float tolerance; /**< The absolute difference to accept. Default: none. */
  bool lock_step;  /**< Start each step from the reference's state, so that differences cannot grow. */
  bool alone;      /**< Use no reference: only look for NaNs, infinities and broken invariants. */
  int check_every; /**< Steps between checks of the invariants. Default: 1 up to 4,096 cells, and else 48. */
} tg_verifier_desc;

/** `sim` must outlive the verifier; `desc` may be NULL. A simulation that is new or just reset is checked
 * from its initial values on. After any other call that changes it, the reference starts from its state.
 * Name a back end: if TG_BACKEND_AUTO has chosen the CPU, this fails rather than compare it with itself. */
TG_SIZED tg_verifier *tg_verifier_create(tg_sim *sim, const tg_verifier_desc *desc, tg_error *error);

/** NULL is allowed. */
TG_API void tg_verifier_destroy(tg_verifier *verifier);

/** Runs and checks `steps` steps, which may be 0, then compares the whole state. Fails with TG_ERROR_STATE
 * at the first mismatch, non-finite value or broken invariant. The message is then the report, the
 * simulation stands near the step at fault, and later calls fail in the same way. */
TG_API bool tg_verifier_step(tg_verifier *verifier, uint64_t steps, tg_error *error);

/** The verdict on the steps so far. Call it after the last tg_verifier_step, whose success means only that
 * nothing has differed yet. Fails as that did after a fault, and with TG_ERROR_INPUT if agreement would mean
 * nothing: above all, if one of your shaders stands in for a pass that has not run. */
TG_API bool tg_verifier_passed(const tg_verifier *verifier, tg_error *error);

/** The result so far, as the JSON of `twingrid --readback-compare`: `verdict`, `coverage` and, on failure,
 * `first_mismatch`. Where there is no verdict it is null, and `unchecked` says why. The text is valid until
 * the next call on the verifier. NULL if memory ran out. */
TG_API const char *tg_verifier_json(tg_verifier *verifier);

/** After a failure in a field, a picture of where: four bytes a cell, owned by the verifier. Else NULL. */
TG_API const uint8_t *tg_verifier_map(const tg_verifier *verifier, int *width, int *height);

/* ---- Structs that grow ----
 *
 * A program in C or C++ can skip this part. It is for those who write bindings, or add a member.
 *
 * The structs that tg_abi names may gain members at their ends. No other struct ever changes. Each
 * TG_SIZED function above is inline, and passes this header's sizes to the library's NAME_sized. The library
 * takes the members that a caller lacks as zero, and never writes past a caller's struct. If a caller sets a
 * member that the library lacks, the call fails with TG_ERROR_INPUT.
 *
 * The library also exports each NAME itself, for programs built against version 0.1 and for dlsym. Those
 * symbols see only the members of version 0.1. Define TG_NO_INLINE to declare them instead. */

/** The size in bytes of each struct, as the caller knows it. */
typedef struct tg_abi {
  size_t device_desc, raster, raster_desc, sim_desc, statistics, view_desc, verifier_desc;
} tg_abi;

TG_API tg_device *tg_device_create_sized(const tg_device_desc *desc, const tg_abi *abi, tg_error *error);
TG_API void tg_raster_free_sized(tg_raster *raster, const tg_abi *abi);
TG_API bool tg_raster_read_sized(const char *path, const tg_raster_desc *desc, tg_raster *raster,
                                 const tg_abi *abi, tg_error *error);
TG_API bool tg_raster_write_sized(const char *path, const tg_raster *raster, const char *name,
                                  const tg_abi *abi, tg_error *error);
TG_API tg_sim *tg_sim_create_sized(const tg_sim_desc *desc, const tg_abi *abi, tg_error *error);
TG_API bool tg_sim_plan_size_sized(const tg_sim_desc *desc, const char *field, int *width, int *height,
                                   int *depth, const tg_abi *abi, tg_error *error);
TG_API bool tg_sim_raster_sized(tg_sim *sim, const char *field, tg_raster *raster, const tg_abi *abi,
                                tg_error *error);
TG_API bool tg_sim_statistics_sized(tg_sim *sim, const char *field, tg_statistics *statistics,
                                    const tg_abi *abi, tg_error *error);
TG_API tg_sim *tg_checkpoint_resume_sized(const char *path, const tg_sim_desc *desc, const tg_abi *abi,
                                          tg_error *error);
TG_API tg_view *tg_view_create_sized(const tg_view_desc *desc, const tg_abi *abi, tg_error *error);
TG_API tg_verifier *tg_verifier_create_sized(tg_sim *sim, const tg_verifier_desc *desc, const tg_abi *abi,
                                             tg_error *error);

#ifndef TG_NO_INLINE
static const tg_abi tg_header_abi = {sizeof(tg_device_desc),  sizeof(tg_raster),     sizeof(tg_raster_desc),
                                     sizeof(tg_sim_desc),     sizeof(tg_statistics), sizeof(tg_view_desc),
                                     sizeof(tg_verifier_desc)};

TG_SIZED tg_device *tg_device_create(const tg_device_desc *desc, tg_error *error) {
  return tg_device_create_sized(desc, &tg_header_abi, error);
}
TG_SIZED void tg_raster_free(tg_raster *raster) { tg_raster_free_sized(raster, &tg_header_abi); }
TG_SIZED bool tg_raster_read(const char *path, const tg_raster_desc *desc, tg_raster *raster,
                             tg_error *error) {
  return tg_raster_read_sized(path, desc, raster, &tg_header_abi, error);
}
TG_SIZED bool tg_raster_write(const char *path, const tg_raster *raster, const char *name, tg_error *error) {
  return tg_raster_write_sized(path, raster, name, &tg_header_abi, error);
}
TG_SIZED tg_sim *tg_sim_create(const tg_sim_desc *desc, tg_error *error) {
  return tg_sim_create_sized(desc, &tg_header_abi, error);
}
TG_SIZED bool tg_sim_plan_size(const tg_sim_desc *desc, const char *field, int *width, int *height,
                               int *depth, tg_error *error) {
  return tg_sim_plan_size_sized(desc, field, width, height, depth, &tg_header_abi, error);
}
TG_SIZED bool tg_sim_raster(tg_sim *sim, const char *field, tg_raster *raster, tg_error *error) {
  return tg_sim_raster_sized(sim, field, raster, &tg_header_abi, error);
}
TG_SIZED bool tg_sim_statistics(tg_sim *sim, const char *field, tg_statistics *statistics, tg_error *error) {
  return tg_sim_statistics_sized(sim, field, statistics, &tg_header_abi, error);
}
TG_SIZED tg_sim *tg_checkpoint_resume(const char *path, const tg_sim_desc *desc, tg_error *error) {
  return tg_checkpoint_resume_sized(path, desc, &tg_header_abi, error);
}
TG_SIZED tg_view *tg_view_create(const tg_view_desc *desc, tg_error *error) {
  return tg_view_create_sized(desc, &tg_header_abi, error);
}
TG_SIZED tg_verifier *tg_verifier_create(tg_sim *sim, const tg_verifier_desc *desc, tg_error *error) {
  return tg_verifier_create_sized(sim, desc, &tg_header_abi, error);
}
#endif

#ifdef __cplusplus
}
#endif

#endif
