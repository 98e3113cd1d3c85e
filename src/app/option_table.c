// Every command and option, with its help.
#include "app/commands.h"

#include <stddef.h>

const app_command_row app_command_table[] = {
    {"", APP_VIEWER, app_viewer, 0, 1, "[MODEL]", "open the viewer", "gray-scott --preset worms"},
    {"run", APP_RUN, app_run, 1, 1, "run MODEL", "run with no window",
     "run gray-scott --preset coral --steps 8000 --image coral.png"},
    {"--readback-compare", APP_CHECK, app_check, 0, 1, "--readback-compare [MODEL]",
     "run on the GPU and the CPU, and compare every cell", "--readback-compare gray-scott --steps 500"},
    {"check", APP_FAULTS, app_find_faults, 1, 1, "check MODEL",
     "find undefined operations that reach the state", "check gray-scott --steps 200 --size 64x64"},
    {"trace", APP_TRACE, app_trace, 1, 1, "trace MODEL --cell X,Y",
     "show every statement's values for one cell", "trace impulse --cell 2,1 --steps 2"},
    {"compare", APP_COMPARE, app_compare, 2, 2, "compare A B",
     "compare two dumps, series, checkpoints or models", "compare impulse 'dump%03d.raw' --size 5x5"},
    {"scan", APP_SCAN, app_scan, 1, 1, "scan MODEL", "sweep parameters: bounded, diverged or died out",
     "scan gray-scott --sweep feed=0.01..0.07:7 --sweep kill=0.045..0.07:6 --size 64x64 --image scan.png"},
    {"bench", APP_BENCH, app_bench, 0, 1, "bench [MODEL]", "time a model's steps, and with --frame its view",
     "bench gray-scott --size 512x512 --backend cpu"},
    {"ledger", APP_LEDGER, app_ledger, 1, 1, "ledger FILE", "list recorded verdicts, and mark the stale ones",
     "ledger checks.jsonl"},
    {"import", APP_IMPORT, app_import, 1, 1, "import SOURCE",
     "print a VisualPDE link or export, or a Ready pattern, as a model", "import spots.vti > spots.tg"},
    {"probe", APP_PROBE, app_probe, 0, 0, "probe", "measure what this device does exactly", "probe"},
    {"list", APP_LIST, app_list, 0, 1, "list [MODEL]", "list the shipped models, or describe one",
     "list gray-scott"},
    {"emit", APP_EMIT, app_emit, 1, 1, "emit MODEL",
     "print a pass as a GLSL ES 3.00 fragment shader, or the IR, or C",
     "emit impulse --pass wave > wave.frag"},
};
const int app_command_count = TG_COUNT(app_command_table);

enum {
  RUNS = APP_RUN | APP_CHECK,
  INSPECTS = APP_FAULTS | APP_TRACE,
  SIMULATES = RUNS | APP_VIEWER | APP_COMPARE | APP_SCAN | APP_BENCH | APP_TRACE,
  SETTLES = SIMULATES | APP_LEDGER | APP_FAULTS,
  OPENS = SETTLES | APP_LIST | APP_EMIT,
  DRAWS = RUNS | APP_VIEWER | APP_SCAN | APP_BENCH,
  COMPARES = APP_CHECK | APP_COMPARE,
  ALL = -1,
};

#define AT(member) offsetof(app_options, member)
#define HEADING(text)                                                                                        \
  { .name = "", .kind = APP_HEADING, .help = text }
#define OPTION(name, argument, kind, member, commands, help)                                                 \
  { name, argument, kind, AT(member), commands, help, 0, 0 }
#define COUNT(name, member, least, most, commands, help)                                                     \
  { name, "N", APP_COUNT, AT(member), commands, help, least, most }

// clang-format off
const app_option app_option_table[] = {
    HEADING("The model"),
    COUNT("--steps", steps, 0, 0, SETTLES & ~APP_VIEWER, "steps to run; default: the model's"),
    OPTION("--until", "T", APP_TEXT, until, RUNS, "run until the model's time is T, in place of --steps"),
    OPTION("--size", "WxH[xD]", APP_GRID, size, SETTLES | APP_EMIT, "the main grid's size; default: a loaded file's, or the model's"),
    OPTION("--preset", "NAME", APP_TEXT, preset, SETTLES | APP_IMPORT | APP_EMIT, "start from one of the model's presets; for import, choose from a file of them"),
    OPTION("--set", "NAME=VALUE", APP_PAIRS, sets, SETTLES | APP_EMIT, "set a parameter; repeats"),
    COUNT("--seed", seed, 0, UINT32_MAX, SETTLES, "the seed of random(); default 0"),
    OPTION("--load", "FIELD=FILE", APP_PAIRS, loads, SETTLES, "a field's initial values; repeats"),
    OPTION("--replay", "FILE", APP_TEXT, replay, RUNS | INSPECTS, "repeat a recorded run; MODEL may be left out"),

    HEADING("A shader as the model"),
    OPTION("--define", "NAME[=VALUE]", APP_TEXTS, defines, OPENS, "define a macro; repeats"),
    OPTION("--vertex", "FILE", APP_TEXT, vertex, OPENS, "its vertex shader; default: a .vert or .vs of the same name"),
    OPTION("--as-written", NULL, APP_FLAG, as_written, APP_CHECK | APP_BENCH, "give the driver your own text, with no exact arithmetic"),
    OPTION("--relative", "R", APP_NUMBER, relative, APP_CHECK, "with --as-written, accept a difference up to R times the value"),

    HEADING("Terrain"),
    OPTION("--place", "LAT,LON[,ZOOM]", APP_TEXT, place, SETTLES, "load the elevation around a place, from tiles; default zoom 12"),
    OPTION("--tiles", "URL|FOLDER", APP_TEXT, tiles, SETTLES, "a template with {z}, {x} and {y}; default: the public Terrain Tiles"),
    OPTION("--attribution", "TEXT", APP_TEXT, attribution, SETTLES, "the credit that those tiles ask for"),
    COUNT("--max-zoom", max_zoom, 1, 24, SETTLES, "their deepest level; default 15"),
    OPTION("--tile-cache", "FOLDER|none", APP_TEXT, tile_cache, SETTLES, "where downloads are kept; default: ~/.cache/twingrid/tiles"),
    OPTION("--tile-timeout", "SECONDS", APP_NUMBER, tile_timeout, SETTLES, "for one attempt at one tile; default 20"),
    OPTION("--encoding", "auto|terrarium|terrain-rgb|grey", APP_CHOICE, encoding, SETTLES, "how a picture holds heights"),
    OPTION("--heights", "LOW..HIGH", APP_TEXT, heights, SETTLES, "the metres at black and at white in a grey picture"),
    OPTION("--height-unit", "UNIT", APP_TEXT, height_unit, SETTLES, "of a file's heights: m, ft, us-ft, cm...; default: the file's, or m"),
    OPTION("--map-unit", "UNIT", APP_TEXT, map_unit, SETTLES, "of its x and y: degrees, m, ft, us-ft...; default: the file's"),
    OPTION("--no-data", "VALUE|none", APP_TEXT, no_data, SETTLES, "a stored value that marks a void, where the file does not say"),

    HEADING("Where it runs"),
    OPTION("--backend", "auto|cpu|fragment|compute", APP_CHOICE, backend, SIMULATES | APP_PROBE | APP_FAULTS, "a named back end runs or fails"),
    OPTION("--device", "N|NAME", APP_TEXT, device, (SETTLES & ~APP_VIEWER & ~APP_FAULTS) | APP_PROBE, "which GPU, as `probe` lists them"),
    COUNT("--threads", threads, 1, 1024, SIMULATES | APP_FAULTS, "threads for the CPU back end; default: one a core"),
    OPTION("--cpu-code", "auto|interpreter|native", APP_CHOICE, cpu_code, SIMULATES, "native needs a C compiler; auto compiles what a long run repays"),
    COUNT("--halo", halo, 1, 4096, RUNS | APP_BENCH, "for twingrid-mpi: the halos' depth, and so how far `sample` and `at` may read"),
    COUNT("--gather-limit", gather_limit, 1, TG_MAX_CELLS, RUNS | APP_BENCH, "for twingrid-mpi: the most cells of a field that rank 0 may hold; default 67108864"),
    OPTION("--reverse", NULL, APP_FLAG, reverse, SIMULATES, "the CPU visits cells from last to first"),

    HEADING("Results"),
    OPTION("--save", "FIELD=FILE", APP_PAIRS, saves, RUNS, "a field after the last step, in the extension's format; repeats"),
    COUNT("--save-every", save_every, 1, 0, RUNS, "save those every N steps; the step goes at %05d in the name, or at its end"),
    OPTION("--level", "V", APP_TEXT, level, RUNS, "where a volume saved as .stl or .obj has its surface; default: mid-range"),
    OPTION("--image", "FILE.png", APP_TEXT, image, RUNS | APP_SCAN, "the view after the last step"),
    OPTION("--view", "NAME", APP_TEXT, view, DRAWS, "one of the model's views, or a field"),
    OPTION("--colours", "MAP", APP_TEXT, colours, DRAWS, "a colour map's name, or stops such as '#001,#f80,#fff'"),
    OPTION("--range", "LOW..HIGH", APP_TEXT, range, DRAWS, "the values at the ends of the colour map"),
    OPTION("--figure", NULL, APP_FLAG, figure, DRAWS, "add a title, the time, axes and a colour bar"),
    OPTION("--frame", "WxH", APP_SIZE, frame, RUNS | APP_VIEWER | APP_BENCH, "the picture's size, apart from the grid's"),
    OPTION("--stats", "FILE.csv", APP_TEXT, stats, RUNS, "log each field's minimum, maximum, mean and energy, and the records"),
    COUNT("--stats-every", stats_every, 1, 0, RUNS, "steps between those rows; default 1"),

    HEADING("Keeping a run"),
    OPTION("--checkpoint", "FILE", APP_TEXT, checkpoint, RUNS, "save the whole run as an npz, at the end and on Ctrl-C"),
    COUNT("--checkpoint-every", checkpoint_every, 1, 0, RUNS, "also save it every N steps"),
    OPTION("--resume", "FILE", APP_TEXT, resume, RUNS | APP_VIEWER | INSPECTS, "go on from a checkpoint for --steps more; MODEL may be left out"),

    HEADING("Video"),
    OPTION("--video", "FILE", APP_TEXT, video, RUNS, "the view as .mp4 or .gif through ffmpeg, or as numbered .png frames"),
    COUNT("--fps", fps, 1, 240, RUNS, "frames a second; default 30, or 25 for a GIF"),
    COUNT("--steps-per-frame", steps_per_frame, 1, INT32_MAX, RUNS, "default: what the model's speed gives"),
    COUNT("--frames", frames, 1, INT32_MAX, RUNS, "the video's length, in place of --steps"),
    COUNT("--warm-up", warm_up, 0, INT64_MAX, RUNS, "steps before the video starts; they count towards --steps"),
    COUNT("--loop", loop, 1, INT32_MAX, RUNS, "cross-fade the end into the start over N frames"),

    HEADING("Verification"),
    OPTION("--shader", "PASS=FILE", APP_PAIRS, shaders, RUNS | APP_VIEWER | APP_BENCH, "run your own fragment shader in place of a pass; repeats. With --resume, none drops a stored one"),
    OPTION("--y-up", NULL, APP_FLAG, y_up, RUNS | APP_VIEWER | APP_BENCH | APP_COMPARE, "your shader or dump counts rows from the bottom"),
    OPTION("--tolerance", "T", APP_NUMBER, tolerance, COMPARES | APP_LEDGER | APP_FAULTS, "accept an absolute difference up to T; default: none"),
    OPTION("--lock-step", NULL, APP_FLAG, lock_step, APP_CHECK | APP_LEDGER, "start each GPU step from the CPU's state"),
    OPTION("--difference-map", "FILE.png", APP_TEXT, difference_map, COMPARES | APP_RUN | APP_FAULTS, "on failure, a picture of the cells at fault"),
    OPTION("--expect", "FILE", APP_TEXT, expect, APP_CHECK, "also check both sides against a table of expected values"),
    OPTION("--ledger", "FILE", APP_TEXT, ledger, APP_CHECK, "append each verdict, and what it rests on"),
    COUNT("--check-every", check_every, 1, INT32_MAX, RUNS, "steps between checks of invariants; default 48, or 1 on a small grid"),
    OPTION("--cell", "X,Y[,Z]", APP_TEXT, cell, APP_TRACE, "the cell to trace, in the last of --steps steps; default: in the first"),
    OPTION("--phone", "PRECISION", APP_TEXT, phone, APP_RUN | APP_FAULTS, "round as a phone may: mediump, and half or 8-bit buffers, as in mediump,half"),

    HEADING("The window"),
    OPTION("--paused", NULL, APP_FLAG, paused, APP_VIEWER, "start paused"),
    OPTION("--full-screen", NULL, APP_FLAG, full_screen, APP_VIEWER, "fill the screen"),
    OPTION("--unattended", NULL, APP_FLAG, unattended, APP_VIEWER, "fill the screen with no panel or pointer; Esc quits"),
    OPTION("--cross-check", NULL, APP_FLAG, cross_check, APP_VIEWER, "compare with a twin on the CPU while it runs"),
    OPTION("--record", "FILE", APP_TEXT, record, APP_VIEWER, "keep the run's inputs in a file, for --replay"),
    COUNT("--max-fps", max_fps, 10, 1000, APP_VIEWER, "cap the frame rate; default: the display's"),
    OPTION("--render-scale", "S", APP_NUMBER, render_scale, APP_VIEWER, "draw at this fraction of the pixels each way, 0.1 to 2; default: as speed allows"),

    HEADING("Other"),
    OPTION("--field", "NAME", APP_TEXT, field, APP_COMPARE | APP_SCAN, "the one field to look at"),
    OPTION("--sweep", "NAME=VALUES", APP_PAIRS, sweeps, APP_SCAN, "a list, 0.1,0.2,0.3, or a range and count, 0..1:11; once or twice"),
    OPTION("--table", "FILE.csv", APP_TEXT, table, APP_SCAN, "save the scan's table"),
    COUNT("--samples", samples, 1, 1000, APP_BENCH, "timed runs, each of --steps steps or about 0.1 s; default 5"),
    OPTION("--pass", "NAME", APP_TEXT, pass, APP_EMIT, "which pass; default: the first, or all with --ir"),
    OPTION("--c", NULL, APP_FLAG, as_c, APP_EMIT, "print the whole model as one C file that needs no library"),
    OPTION("--drop-in", NULL, APP_FLAG, drop_in, APP_EMIT, "for a shader: a version of it for its own host, with the same bits on every GPU"),
    OPTION("--ir", "low|high|functions|operators", APP_SWITCH, ir, APP_EMIT, "print the compiler's IR at that level; default low"),
    OPTION("--presets", "FILE", APP_TEXT, presets, APP_IMPORT, "VisualPDE's presets, for a source that names one"),
    OPTION("--pictures", "FOLDER", APP_TEXT, pictures, APP_IMPORT, "where the source's pictures are; default: beside it"),
    OPTION("--quick", NULL, APP_FLAG, quick, APP_PROBE, "leave out the self-test of the shipped models"),
    OPTION("--json", NULL, APP_FLAG, json, ALL & ~APP_VIEWER, "print one JSON object, and nothing else, on standard output"),
    OPTION("--help", NULL, APP_FLAG, help, ALL, "show this help; after a command, that command's"),
    OPTION("--version", NULL, APP_FLAG, version, ALL, "show the version"),
};
// clang-format on
const int app_option_count = TG_COUNT(app_option_table);
