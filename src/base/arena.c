#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 32768, FIRST_CAPACITY = 4 };

typedef struct tg_arena_block {
  struct tg_arena_block *next;
  size_t used, size;
  max_align_t data[];
} block;

void *tg_arena_alloc(tg_arena *arena, size_t count, size_t size) {
  if (size && count > SIZE_MAX / 2 / size) return NULL;
  const size_t bytes =
      (count * size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
  block *head = arena->blocks;
  if (!head || head->size - head->used < bytes) {
    const size_t capacity = bytes > BLOCK_SIZE ? bytes : BLOCK_SIZE;
    head = calloc(1, sizeof *head + capacity);
    if (!head) return NULL;
    head->next = arena->blocks;
    head->size = capacity;
    arena->blocks = head;
  }
  head->used += bytes;
  return (char *)head->data + head->used - bytes;
}

void *tg_arena_copy(tg_arena *arena, const void *bytes, size_t size) {
  void *copy = tg_arena_alloc(arena, size + 1, 1);
  if (copy && size) memcpy(copy, bytes, size);
  return copy;
}

void *tg_arena_push(tg_arena *arena, void *array_pointer, int *count, size_t size) {
  char *array;
  memcpy(&array, array_pointer, sizeof array);
  const size_t used = (size_t)*count;
  // Capacities are powers of two, so the count alone tells when the array is full.
  if (used == 0 || (used >= FIRST_CAPACITY && (used & (used - 1)) == 0)) {
    char *grown = tg_arena_alloc(arena, used ? 2 * used : FIRST_CAPACITY, size);
    if (!grown) return NULL;
    if (used) memcpy(grown, array, used * size);
    array = grown;
    memcpy(array_pointer, &array, sizeof array);
  }
  ++*count;
  return memset(array + used * size, 0, size);
}

void tg_arena_free(tg_arena *arena) {
  while (arena->blocks) {
    block *next = arena->blocks->next;
    free(arena->blocks);
    arena->blocks = next;
  }
}
