// expect: data-race
#include <math.h>
#include <pthread.h>

static void* sign_of_gamma(void* result) {
  const double logarithm = lgamma(-0.5);
  *(double*)result = signgam * logarithm;
  return result;
}

int main(void) {
  double results[2];
  pthread_t thread;
  pthread_create(&thread, NULL, sign_of_gamma, &results[0]);
  sign_of_gamma(&results[1]);
  pthread_join(thread, NULL);
}
