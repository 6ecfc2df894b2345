/* A CUDA driver with no device. It appends the id of each process that starts it to $CUDA_LOG. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SUCCESS = 0, NO_DEVICE = 100, NEWER_THAN_ANY_RUNTIME = 99000 };

int cuInit(unsigned flags) {
  FILE *log = fopen(getenv("CUDA_LOG"), "a");
  fprintf(log, "%d\n", getpid());
  fclose(log);
  return NO_DEVICE;
}

int cuDriverGetVersion(int *version) {
  *version = NEWER_THAN_ANY_RUNTIME;
  return SUCCESS;
}

static int any_other_call(void) { return NO_DEVICE; }

/* The runtime finds every function of the driver through one of these two. */
int cuGetProcAddress_v2(const char *name, void **found, int version, long flags, int *status) {
  *found = any_other_call;
  if (!strcmp(name, "cuInit")) *found = cuInit;
  if (!strcmp(name, "cuDriverGetVersion")) *found = cuDriverGetVersion;
  if (!strcmp(name, "cuGetProcAddress")) *found = cuGetProcAddress_v2;
  if (status) *status = SUCCESS;
  return SUCCESS;
}

int cuGetProcAddress(const char *name, void **found, int version, long flags) {
  cuGetProcAddress_v2(name, found, version, flags, NULL);
  if (!strcmp(name, "cuGetProcAddress")) *found = cuGetProcAddress;
  return SUCCESS;
}
