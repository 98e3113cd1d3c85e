// --stats: a CSV log of each field's statistics, and of the model's records, from each side.
// The log is put in place when the run starts, and each step's rows are appended with one write. So a run
// that is killed leaves every row up to its last checkpoint, and at worst one torn line after them.
#include "app/drive.h"
#include "app/output.h"
#include "base/base.h"
#include "os/os.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

// The second is for a run that records, or whose steps do not tell the time.
static const char *const HEADERS[] = {"step,backend,field,minimum,maximum,mean,energy\n",
                                      "step,backend,field,minimum,maximum,mean,energy,time\n"};

typedef struct log_file {
  tg_writer start; // the header and any earlier rows, until every option has been checked
  bool growing, timed;
  FILE *file; // then, where rows are appended
} log_file;

// A record is logged as a field of one cell would be.
static bool summarise_record(tg_sim *sim, const char *name, tg_statistics *s, tg_error *error) {
  size_t count;
  const double *values = tg_sim_recorded(sim, name, &count, error);
  const double value = values ? values[count - 1] : 0;
  *s = (tg_statistics){value, value, value, value * value};
  return values;
}

static bool put_rows(tg_text *rows, tg_sim *sim, bool timed, tg_error *error) {
  const tg_model *model = sim->model;
  double time = (double)tg_sim_steps(sim);
  if (timed && model->timestep_line && !tg_sim_time(sim, &time, error)) return false;
  for (int i = 0; i < model->state_count + model->record_count; i++) {
    const bool is_field = i < model->state_count;
    // An identifier, so it needs no quoting.
    const char *name = is_field ? model->fields[i].name : model->records[i - model->state_count].name;
    tg_statistics s;
    if (!(is_field ? tg_sim_statistics(sim, name, &s, error) : summarise_record(sim, name, &s, error)))
      return false;
    tg_text_printf(rows, "%llu,%s,%s,%s,%s,%.15g,%.15g", (unsigned long long)tg_sim_steps(sim),
                   tg_backend_name(sim->backend), name, tg_float_text((float)s.minimum).text,
                   tg_float_text((float)s.maximum).text, s.mean, s.energy);
    if (timed) tg_text_printf(rows, ",%.*g", TG_TIME_DIGITS, time);
    tg_text_printf(rows, "\n");
  }
  return !rows->failed || tg_fail_memory(error);
}

// Whether this is a row for one of the model's fields.
static bool is_row_of(const tg_model *model, char *row) {
  char *field = isdigit((unsigned char)*row) ? strchr(row, ',') : NULL;
  if (field) field = strchr(field + 1, ',');
  char *end = field ? strchr(++field, ',') : NULL;
  if (!end) return false;
  *end = 0;
  const bool known = TG_FIND("field", field, model->fields, model->state_count, NULL) >= 0 ||
                     TG_FIND("record", field, model->records, model->record_count, NULL) >= 0;
  *end = ',';
  return known;
}

// Whether a logged row has the field, minimum, maximum and mean of one of the present ones.
static bool agrees(const char *row, const char *present) {
  const char *columns[7] = {row};
  for (int i = 1; i < TG_COUNT(columns); i++)
    if (!(columns[i] = strchr(columns[i - 1] + 1, ','))) return false;
  char wanted[512];
  tg_format(wanted, sizeof wanted, "%.*s", (int)(columns[6] - columns[2]) + 1, columns[2]);
  return strstr(present, wanted);
}

// The next line, with its newline unless the file ends first. False if nothing is left.
static bool read_line(FILE *file, tg_text *line) {
  line->size = 0;
  for (int c = 0; c != '\n' && (c = getc(file)) != EOF;) tg_text_append(line, &(char){(char)c}, 1);
  return line->size && !line->failed;
}

// A resumed run goes on with its log. Rows from its first step on are about to be made again, and those of
// that very step tell whether the log is this run's, unless --load has changed the state.
static bool keep_earlier_rows(log_file *log, const app_drive *drive, const char *present, tg_error *error) {
  tg_writer *writer = &log->start;
  const tg_sim *sim = drive->sim;
  FILE *old = tg_os_open(writer->path, TG_OS_READ);
  tg_text line = {0};
  const bool empty = old && !read_line(old, &line);
  if (old && !empty) log->timed = strcmp(line.data, HEADERS[true]) == 0;
  bool ok = old && (empty || strcmp(line.data, HEADERS[log->timed]) == 0);
  tg_writer_text(writer, HEADERS[log->timed]);
  int met = 0, agreed = 0;
  while (ok && read_line(old, &line) && line.data[line.size - 1] == '\n') {
    char *row = line.data;
    ok = is_row_of(sim->model, row);
    const uint64_t step = strtoull(row, NULL, 10);
    if (step < tg_sim_steps(sim)) tg_writer_text(writer, row);
    if (step == tg_sim_steps(sim)) met++, agreed += agrees(row, present);
  }
  ok = ok && feof(old) && !line.failed;
  if (old) fclose(old);
  tg_text_free(&line);
  if (!ok)
    return tg_fail(error, TG_ERROR_INPUT,
                   "'%.1000s' cannot be read as a --stats log of this model, to go on with it", writer->path);
  if (!met && !empty)
    fprintf(stderr,
            "twingrid: '%s' has no row for the checkpoint's step, and is taken to be this run's log\n",
            writer->path);
  return agreed == met || agreed >= sim->model->state_count ||
         tg_fail(
             error, TG_ERROR_INPUT,
             "'%.1000s' is the --stats log of another run: its rows for step %llu are not the checkpoint's",
             writer->path, (unsigned long long)tg_sim_steps(sim));
}

static bool continue_log(log_file *log, const app_drive *drive, tg_error *error) {
  tg_text present = {0};
  const bool ok = put_rows(&present, drive->sim, false, error) &&
                  keep_earlier_rows(log, drive, present.data ? present.data : "", error);
  tg_text_free(&present);
  return ok;
}

static bool begin(void *state, app_drive *drive, tg_error *error) {
  log_file *log = state;
  const app_options *options = drive->options;
  if (!options->stats)
    return !options->stats_every.given ||
           tg_fail(error, TG_ERROR_INPUT, "--stats-every needs --stats FILE.csv");
  if (!app_check_csv_name("--stats", options->stats, error) ||
      !tg_writer_open(&log->start, options->stats, error))
    return false;
  const tg_model *model = drive->sim->model;
  log->timed = options->until || model->clock.dt || model->record_count;
  if (options->resume && log->start.temporary && tg_os_exists(log->start.path))
    return continue_log(log, drive, error);
  tg_writer_text(&log->start, HEADERS[log->timed]);
  return true;
}

static bool fail_writing(const app_drive *drive, tg_error *error) {
  return tg_fail(error, TG_ERROR_INPUT, "cannot write '%.1000s': %s", drive->options->stats,
                 tg_os_reason(errno).text);
}

// A second descriptor outlasts the commit, and follows the file to its name.
static bool start_growing(log_file *log, const app_drive *drive, tg_error *error) {
  log->file = tg_os_duplicate(log->start.file);
  log->growing = log->file;
  if (log->file) setvbuf(log->file, NULL, _IONBF, 0); // a step's rows are one write
  return log->growing ? tg_writer_commit(&log->start, error) : fail_writing(drive, error);
}

static bool append_step(log_file *log, app_drive *drive, tg_error *error) {
  tg_text rows = {0};
  bool ok = (!drive->verifier->reference || put_rows(&rows, drive->verifier->reference, log->timed, error)) &&
            put_rows(&rows, drive->sim, log->timed, error);
  ok = ok && (!rows.size || fwrite(rows.data, rows.size, 1, log->file) == 1 || fail_writing(drive, error));
  tg_text_free(&rows);
  return ok;
}

// A pipe or a terminal has no disk to reach.
static bool reach_disk(const log_file *log, const app_drive *drive, tg_error *error) {
  return tg_os_sync(log->file) || errno == EINVAL || fail_writing(drive, error);
}

static bool visit(void *state, app_drive *drive, uint64_t *next, tg_error *error) {
  log_file *log = state;
  const app_options *options = drive->options;
  if (!options->stats) return true;
  if (!log->growing && !start_growing(log, drive, error)) return false;
  const bool due = app_due(drive, options->stats_every.given ? options->stats_every.value : 1, next);
  if ((due || drive->done == drive->job->steps) && !append_step(log, drive, error)) return false;
  // After a power cut too, a checkpoint must not be ahead of its log.
  return !options->checkpoint_every.given || !app_due(drive, options->checkpoint_every.value, next) ||
         reach_disk(log, drive, error);
}

static bool end(void *state, app_drive *drive, tg_status outcome, tg_error *error) {
  (void)outcome;
  log_file *log = state;
  tg_writer_discard(&log->start);
  if (!log->growing) return true;
  const bool ok = reach_disk(log, drive, error);
  fclose(log->file);
  return ok;
}

const app_task app_stats_task = {sizeof(log_file), begin, visit, end};
