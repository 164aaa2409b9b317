// Small faulty programs; the argument chooses one. A comment that starts with a program's name
// marks the line of its defect.
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void* Body(void*);

static void together(Body* first, Body* second, Body* third) {
  Body* bodies[] = {first, second, third};
  pthread_t threads[3];
  for (int i = 0; i < 3 && bodies[i]; i++) pthread_create(&threads[i], NULL, bodies[i], NULL);
  for (int i = 0; i < 3 && bodies[i]; i++) pthread_join(threads[i], NULL);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t bell = PTHREAD_COND_INITIALIZER;
static int tickets, active, is_open;

static void* customer(void* unused) {
  pthread_mutex_lock(&lock);
  while (tickets == 0) pthread_cond_wait(&bell, &lock);
  tickets--;
  pthread_mutex_unlock(&lock);
  return unused;
}

static void sell(void) {
  pthread_mutex_lock(&lock);
  const int was_empty = tickets++ == 0;
  pthread_mutex_unlock(&lock);
  if (was_empty) pthread_cond_signal(&bell);  // skipped-notification
}

static void* seller(void* unused) {
  sell();
  sell();
  return unused;
}

static void* guest(void* unused) {
  pthread_mutex_lock(&lock);
  while (!is_open) pthread_cond_wait(&bell, &lock);
  pthread_mutex_unlock(&lock);
  return unused;
}

static void* porter(void* unused) {
  pthread_mutex_lock(&lock);
  is_open = 1;
  pthread_cond_signal(&bell);  // one-for-all
  pthread_mutex_unlock(&lock);
  return unused;
}

static void* visitor(void* unused) {
  pthread_mutex_lock(&lock);
  while (active >= 1) pthread_cond_wait(&bell, &lock);
  active++;  // never-lowered
  pthread_cond_signal(&bell);
  pthread_mutex_unlock(&lock);
  return unused;
}

static int payload;
static atomic_int ready, total, spare;

static void* sender(void* unused) {
  atomic_fetch_add_explicit(&spare, 1, memory_order_relaxed);
  payload = 1;
  atomic_store_explicit(&ready, 1, memory_order_relaxed);  // weak-orders
  return unused;
}

static void* receiver(void* unused) {
  atomic_fetch_add_explicit(&spare, 1, memory_order_relaxed);
  if (atomic_load_explicit(&ready, memory_order_relaxed)) assert(payload == 1);
  return unused;
}

static void* careful_sender(void* unused) {
  payload = 1;
  atomic_store(&ready, 1);
  return unused;
}

static void* careful_receiver(void* unused) {
  atomic_fetch_add(&spare, 1);
  if (atomic_load(&ready)) assert(payload == 1);
  return unused;
}

static void* adder(void* unused) {
  const int seen = atomic_load(&total);
  atomic_store(&total, seen + 1);  // lost-update
  return unused;
}

static void* busy_adder(void* unused) {
  atomic_int own = 0;
  for (int i = 0; i < 5000; i++) atomic_fetch_add(&own, 1);
  return adder(unused);
}

static _Atomic(int*) slot;

static void* user(void* unused) {
  *atomic_load(&slot) = 1;  // bad-pointer
  return unused;
}

static void* provider(void* unused) {
  atomic_store(&slot, &payload);
  return unused;
}

static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;

static void* reader(void* unused) {
  pthread_rwlock_rdlock(&table);
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
  pthread_rwlock_unlock(&table);
  return unused;
}

static void* writer(void* unused) {
  pthread_mutex_lock(&lock);
  pthread_rwlock_wrlock(&table);
  pthread_rwlock_unlock(&table);
  pthread_mutex_unlock(&lock);
  return unused;
}

void with_other_lock(void (*inside)(void));

static void do_nothing(void) {}

static void with_lock(void) {
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
}

static void* outward(void* unused) {
  pthread_mutex_lock(&lock);
  with_other_lock(do_nothing);
  pthread_mutex_unlock(&lock);
  return unused;
}

static void* inward(void* unused) {
  with_other_lock(with_lock);
  return unused;
}

enum { seats = 20 };
static pthread_mutex_t forks[seats];
static pthread_barrier_t all_seated;

static void* diner(void* seat) {
  pthread_mutex_lock(&forks[(long)seat]);
  pthread_barrier_wait(&all_seated);
  pthread_mutex_lock(&forks[((long)seat + 1) % seats]);
  return NULL;
}

static void dine(void) {
  pthread_t threads[seats];
  pthread_barrier_init(&all_seated, NULL, seats);
  for (long i = 0; i < seats; i++) pthread_create(&threads[i], NULL, diner, (void*)i);
  pthread_join(threads[0], NULL);
}

static int* block;

static void read_after_free(void) {
  block = malloc(sizeof *block);
  *block = 78;
  free(block);
  payload = *block;
}

static sem_t* permits;
static pthread_once_t* once;

static void prepare(void) {}

static void* count_permits(void* unused) {
  sem_getvalue(permits, &payload);
  return unused;
}

static void* prepare_once(void* unused) {
  pthread_once(once, prepare);
  return unused;
}

static void* free_both(void* unused) {
  free(permits);
  free(once);
  return unused;
}

static void free_during(Body* user) {
  sem_init(permits = malloc(sizeof *permits), 0, 0);
  once = calloc(1, sizeof *once);
  together(user, free_both, NULL);
}

static void* borrower(void* number) {
  payload = *(int*)number;
  return NULL;
}

static pthread_t lend(void) {
  int number = 7;
  pthread_t thread;
  pthread_create(&thread, NULL, borrower, &number);  // lent-local
  return thread;
}

static void* late_user(void* unused) {
  pthread_mutex_lock(&lock);
  const int* kept = block;
  pthread_mutex_unlock(&lock);
  payload = kept ? *kept : 0;  // use-after-unlock
  return unused;
}

static void* evictor(void* unused) {
  pthread_mutex_lock(&lock);
  free(block);
  block = NULL;
  pthread_mutex_unlock(&lock);
  return unused;
}

static void* second_to_meet(void* unused) {
  pthread_mutex_lock(&lock);
  if (++active == 2) {
    is_open = 1;
    pthread_cond_broadcast(&bell);
  }
  if (!is_open)  // one-test
    pthread_cond_wait(&bell, &lock);
  assert(active == 2);
  pthread_mutex_unlock(&lock);
  return unused;
}

static void* slow_writer(void* unused) {
  pthread_mutex_lock(&lock);
  active = 0;
  pthread_cond_signal(&bell);
  pthread_mutex_unlock(&lock);
  payload = 1;
  return unused;
}

static void* flusher(void* unused) {
  pthread_mutex_lock(&lock);
  while (active > 0) pthread_cond_wait(&bell, &lock);  // short-wait
  pthread_mutex_unlock(&lock);
  return payload ? unused : NULL;
}

static void move_between(int from, int to) {
  pthread_mutex_t* first = &forks[from];  // chosen-order
  pthread_mutex_lock(first);
  pthread_mutex_lock(&forks[to]);
  pthread_mutex_unlock(&forks[to]);
  pthread_mutex_unlock(first);
}

static void* there(void* unused) {
  move_between(0, 1);
  return unused;
}

static void* back(void* unused) {
  move_between(1, 0);
  return unused;
}

static struct Tally { int limit, count; } * tally;

static void make_tally(void) {
  tally = malloc(sizeof *tally);  // never-written
  tally->limit = 2;
}

static void* tallier(void* unused) { return tally->count < tally->limit ? unused : tally; }

static pthread_mutex_t first_gate, second_gate;

static void gate_lock(pthread_mutex_t* gate) { pthread_mutex_lock(gate); }

static void* pass_gates(void* unused) {
  gate_lock(&first_gate);
  pthread_mutex_unlock(&first_gate);
  gate_lock(&second_gate);  // wrapped-lock
  return unused;
}

static atomic_int spinning;
static int stock;

static void spin_lock(void) {
  while (atomic_exchange(&spinning, 1)) continue;
}
static void spin_unlock(void) { atomic_store(&spinning, 0); }
static void add_stock(int amount) { stock += amount; }

static void* restock(void* unused) {
  spin_lock();
  add_stock(2);
  spin_unlock();
  return unused;
}

static void* take_stock(void* unused) {
  add_stock(-1);  // home-made-lock
  return unused;
}

static sem_t room;
static pthread_mutex_t shelf;
static int on_shelf = 1;

static void* shelve(void* unused) {
  pthread_mutex_lock(&shelf);
  const int is_full = on_shelf > 0;
  pthread_mutex_unlock(&shelf);
  if (is_full) sem_wait(&room);
  return unused;
}

static void* unshelve(void* unused) {
  pthread_mutex_lock(&shelf);
  on_shelf = 0;  // no-post
  pthread_mutex_unlock(&shelf);
  return unused;
}

static int log_file;

static void* write_log(void* unused) { return write(log_file, "a", 1) == 1 ? unused : NULL; }
static void* close_log(void* unused) { return close(log_file) == 0 ? unused : NULL; }

int main(int count, char** arguments) {
  const char* name = arguments[count - 1];
  if (!strcmp(name, "skipped-notification")) together(customer, customer, seller);
  if (!strcmp(name, "one-for-all")) together(guest, guest, porter);
  if (!strcmp(name, "never-lowered")) together(visitor, visitor, NULL);
  if (!strcmp(name, "weak-orders")) together(sender, receiver, NULL);
  if (!strcmp(name, "strong-orders")) together(careful_sender, careful_receiver, NULL);
  if (!strcmp(name, "bad-pointer")) together(provider, user, NULL);
  if (!strcmp(name, "read-lock")) together(reader, writer, NULL);
  if (!strcmp(name, "namesakes")) together(outward, inward, NULL);
  if (!strcmp(name, "lent-local")) pthread_join(lend(), NULL);
  if (!strcmp(name, "one-test")) together(second_to_meet, second_to_meet, NULL);
  if (!strcmp(name, "use-after-unlock")) {
    block = calloc(1, sizeof *block);
    together(late_user, evictor, NULL);
  }
  if (!strcmp(name, "short-wait")) {
    active = 1;
    together(slow_writer, flusher, NULL);
  }
  if (!strcmp(name, "never-written")) {
    make_tally();
    together(tallier, tallier, NULL);
  }
  if (!strcmp(name, "wrapped-lock")) together(pass_gates, pass_gates, NULL);
  if (!strcmp(name, "home-made-lock")) together(restock, take_stock, NULL);
  if (!strcmp(name, "no-post") && sem_init(&room, 0, 0) == 0) together(shelve, unshelve, NULL);
  if (!strcmp(name, "early-close")) {
    log_file = creat("early.log", 0600);
    together(write_log, close_log, NULL);
  }
  if (!strcmp(name, "overrun")) {
    tally = malloc(2 * sizeof *tally);
    for (int i = 0; i <= 2; i++) tally[i].limit = i;
  }
  if (!strcmp(name, "chosen-order")) together(there, back, NULL);
  if (!strcmp(name, "sem_getvalue(")) free_during(count_permits);
  if (!strcmp(name, "pthread_once(")) free_during(prepare_once);
  if (!strcmp(name, "long-cycle")) dine();
  if (!strcmp(name, "read-after-free")) read_after_free();
  if (!strcmp(name, "lost-update") || !strcmp(name, "long-schedule")) {
    Body* body = !strcmp(name, "lost-update") ? adder : busy_adder;
    together(body, body, NULL);
    assert(total == 2);
  }
  return 0;
}
