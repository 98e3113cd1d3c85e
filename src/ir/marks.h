// What a front end tells `check` and `trace`. They compile a model again with builder->annotate set. Without
// that, these calls add nothing.
#pragma once

#include "ir/builder.h"

// Results that a language leaves undefined, the most harmful first.
typedef enum tg_fault {
  TG_FAULT_UNINITIALISED,
  TG_FAULT_BOUNDS,
  TG_FAULT_DOMAIN,
  TG_FAULT_OFF_TEXTURE, // which WebGL2 defines
  TG_FAULT_ORDER,       // reversed edges of clamp or smoothstep
} tg_fault;

enum { TG_MAX_SHOWN = 16 };

// A SHOW's `index`: which part of the value it is, and a flag.
enum { TG_SHOW_PART = TG_MAX_SHOWN - 1, TG_SHOW_SIGNED = TG_MAX_SHOWN };

// A statement's value, of up to TG_MAX_SHOWN parts. `name` must outlive the kernel.
void tg_ir_show(tg_builder *builder, const char *name, const tg_value *values, int count, bool is_signed);

// Gives `result`, marked as undefined where `wrong` holds. `what` tells the reader why, and must outlive the
// kernel. The first two operands are reported; integers as signed.
tg_value tg_ir_suspect(tg_builder *builder, tg_fault kind, const char *what, tg_value wrong, tg_value result,
                       const tg_value *operands, int count);

// A SUSPECT's `index` holds both.
static inline tg_fault tg_suspect_fault(const tg_instruction *in) { return (tg_fault)(in->index / 4); }
static inline int tg_suspect_operands(const tg_instruction *in) { return (int)(in->index % 4); }

// Whether a float is zero, or a normal number of 16 bits.
bool tg_fits_16_bits(uint32_t bits);

// Gives a float, marked as one that a phone may keep in 16 bits. ir/raw_bits.c may mark its bits too.
tg_value tg_ir_mediump(tg_builder *builder, tg_value value);
