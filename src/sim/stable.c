// Lets a back end skip rounds of a `repeat until stable`, and tells the host how such a loop is getting on.
//
// A round that changes nothing is followed only by others like it. So running past the first such round does
// no harm, and the loop's own test need only see one of them. A back end may thus run any rounds but the last
// that the loop is allowed, in any way that gives their result.
#include "sim/private.h"

static bool is_until_stable(const tg_stage *block) {
  return block->kind == TG_STAGE_REPEAT && block->until >= 0 && !block->failures;
}

static const tg_stage *block_of(const tg_cursor_frame *frame) {
  return &frame[-1].schedule->stages[frame[-1].next];
}

// The language puts a copy of the written fields before the user's passes, and a comparison after. This takes
// passes that are maps of one grid, alone or in one counted `repeat`.
static bool describe_loop(const tg_stage *block, tg_stable_loop *loop) {
  const tg_schedule *body = &block->body;
  const tg_stage *copy = body->stages, *comparison = &body->stages[body->count - 1];
  if (body->count < 3 || copy->kind != TG_STAGE_MAP || comparison->kind != TG_STAGE_REDUCE ||
      comparison->grid != copy->grid)
    return false;
  loop->stages = copy + 1;
  loop->count = body->count - 2;
  float turns = 1;
  if (loop->count == 1 && loop->stages->kind == TG_STAGE_REPEAT && loop->stages->until < 0) {
    if (!tg_formula_evaluate(&loop->stages->count, &loop->uniforms, &turns)) return false;
    loop->count = loop->stages->body.count;
    loop->stages = loop->stages->body.stages;
  }
  for (int i = 0; i < loop->count; i++)
    if (loop->stages[i].kind != TG_STAGE_MAP || loop->stages[i].grid != copy->grid) return false;
  if (!(turns >= 1 && turns <= TG_MAX_ROUNDS)) return false;
  loop->turns = (uint64_t)turns;
  return loop->count > 0;
}

typedef struct watcher {
  const tg_sim *sim;
  const tg_cursor *cursor;
} watcher;

static bool carry_on(void *context, uint64_t changes, tg_error *error) {
  const watcher *w = context;
  const tg_sim *sim = w->sim;
  const tg_cursor_frame *frame = &w->cursor->frames[w->cursor->depth];
  if (sim->progress.show)
    sim->progress.show(sim->progress.context, block_of(frame)->name, frame->round, changes);
  return !sim->interrupted || !sim->interrupted(sim->context) ||
         tg_fail(error, TG_ERROR_INTERRUPTED, "interrupted at step %llu",
                 (unsigned long long)w->cursor->step);
}

bool tg_sim_hasten(tg_sim *sim, tg_cursor *cursor, const tg_uniforms *uniforms, bool may_skip,
                   tg_error *error) {
  tg_cursor_frame *frame = &cursor->frames[cursor->depth];
  bool inside = false;
  for (int depth = 1; depth <= cursor->depth; depth++)
    inside |= is_until_stable(block_of(&cursor->frames[depth]));
  if (!inside) tg_sim_end_progress(sim);
  if (!cursor->depth || frame->next || !frame->round || !is_until_stable(block_of(frame))) return true;
  if (sim->progress.show) {
    sim->runner->shows_progress = true;
    sim->progress.show(sim->progress.context, block_of(frame)->name, frame->round, 0);
  }
  tg_executor *executor = sim->runner->executor;
  tg_stable_loop loop = {.done = frame->round,
                         .most = frame->rounds - frame->round - 1,
                         .uniforms = *uniforms,
                         .carry_on = carry_on,
                         .context = &(watcher){sim, cursor}};
  if (!may_skip || !executor->ops->skip_rounds || sim->observer.before || !loop.most ||
      !describe_loop(block_of(frame), &loop))
    return true;
  uint64_t rounds;
  if (!executor->ops->skip_rounds(executor, &loop, &rounds, error)) return false;
  frame->round += rounds;
  return true;
}

void tg_sim_end_progress(tg_sim *sim) {
  if (sim->runner->shows_progress) sim->progress.show(sim->progress.context, NULL, 0, 0);
  sim->runner->shows_progress = false;
}
