// One file serves both systems: OpenMP brings MinGW's POSIX threads with it.
#include "os/os.h"

#include <pthread.h>
#include <stdlib.h>

struct tg_thread {
  pthread_t id;
};

struct tg_monitor {
  pthread_mutex_t mutex;
  pthread_cond_t condition;
};

tg_thread *tg_thread_start(void *(*run)(void *context), void *context) {
  tg_thread *thread = malloc(sizeof *thread);
  if (thread && pthread_create(&thread->id, NULL, run, context) == 0) return thread;
  free(thread);
  return NULL;
}

void tg_thread_join(tg_thread *thread) {
  if (thread) pthread_join(thread->id, NULL);
  free(thread);
}

tg_monitor *tg_monitor_create(void) {
  tg_monitor *monitor = malloc(sizeof *monitor);
  if (!monitor) return NULL;
  pthread_mutex_init(&monitor->mutex, NULL);
  pthread_cond_init(&monitor->condition, NULL);
  return monitor;
}

void tg_monitor_destroy(tg_monitor *monitor) {
  if (!monitor) return;
  pthread_mutex_destroy(&monitor->mutex);
  pthread_cond_destroy(&monitor->condition);
  free(monitor);
}

void tg_monitor_lock(tg_monitor *monitor) { pthread_mutex_lock(&monitor->mutex); }
void tg_monitor_unlock(tg_monitor *monitor) { pthread_mutex_unlock(&monitor->mutex); }
void tg_monitor_wait(tg_monitor *monitor) { pthread_cond_wait(&monitor->condition, &monitor->mutex); }
void tg_monitor_wake(tg_monitor *monitor) { pthread_cond_broadcast(&monitor->condition); }
