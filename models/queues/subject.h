/* The queue under test, as its contract sees it. It is C, so that a queue in either language can
 * fill it in. Items are numbered from 1. */
#pragma once

#include <limits.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LIFEGUARD_SILENT LONG_MIN /* The call has no status. */
#define LIFEGUARD_THREW LONG_MAX

enum {
  lifeguard_most_queue_calls = 26,
  lifeguard_most_items = 4096,
  lifeguard_longest_batch = 128
};

/* The same queue with another type of item, or with another capacity in its type. */
enum { lifeguard_as_given, lifeguard_large_items, lifeguard_odd_capacity, lifeguard_forms };

struct lifeguard_queue_call {
  /* "push", "pop", "steal" or "close". For tours: "other-push", "other-pop", "push-many" and
   * "pop-many" (see batches.hpp), "clear", and "size", "empty" and "query", whose status answers.
   */
  const char* role;
  const char* name;
  /* For writing the call out: how it passes the item ("reference", "maybe", ...), the item's type
   * if that is int, and any argument that follows. All are empty for a queue in C. */
  const char* form;
  const char* item;
  const char* tail;
  const char* status; /* "flag", "none", or "code" for any other. */
  /* Returns the queue's own status. A pop that gets nothing leaves the item alone, or sets it to 0.
   */
  long (*call)(void* queue, int* item);
};

struct lifeguard_queue {
  void* (*create)(int capacity);
  void (*destroy)(void* queue);
  const char* constructor; /* The arguments that create() passes on. */
  int call_count;
  struct lifeguard_queue_call calls[lifeguard_most_queue_calls];
  /* Each that is not null describes that form, without the calls that are only for tours. */
  void (*describe_form[lifeguard_forms])(struct lifeguard_queue* queue);
};

/* Defined once for each queue. */
void lifeguard_describe_queue(struct lifeguard_queue* queue);

/* For a queue of pointers. Null is item 0. */
void* lifeguard_pointer_to_item(int item);
int lifeguard_item_at(const void* pointer);

#ifdef __cplusplus
}
#endif
