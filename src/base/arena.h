// Memory that is all freed at once. Start from {0}.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct tg_arena {
  struct tg_arena_block *blocks;
} tg_arena;

// Zeroed memory for `count` items, or NULL if there is none.
void *tg_arena_alloc(tg_arena *arena, size_t count, size_t size);
#define TG_NEW(arena, type, count) ((type *)tg_arena_alloc(arena, (size_t)(count), sizeof(type)))

// A copy of `size` bytes, followed by a NUL.
void *tg_arena_copy(tg_arena *arena, const void *bytes, size_t size);

// Appends one zeroed item to an array that only this call has grown, and gives it, or NULL.
// The array may move, so keep indices into it, not pointers.
void *tg_arena_push(tg_arena *arena, void *array_pointer, int *count, size_t size);
#define TG_PUSH(arena, array, count) tg_arena_push(arena, &(array), &(count), sizeof *(array))

void tg_arena_free(tg_arena *arena);
