/* Preloaded into an emulated Tenon, so that the programs it starts are emulated too. Otherwise the
 * kernel would refuse those for another architecture, and run the rest on the real CPU. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The shell and qemu are not emulated. QEMU_SET_ENV gives this back to what they start. */
__attribute__((constructor)) static void hide_from_children(void) { unsetenv("LD_PRELOAD"); }

int posix_spawn(pid_t* child, const char* program, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const words[],
                char* const environment[]) {
  if (words[1] == NULL || words[2] != NULL) {
    return EINVAL; /* The probe takes one argument. */
  }
  char* const emulated[] = {EMULATOR, (char*)program, words[1], NULL};
  return posix_spawnp(child, EMULATOR, actions, attributes, emulated, environment);
}

FILE* popen(const char* command, const char* mode) {
  static const char start[] = "exec ";
  char* emulated = NULL;
  if (strncmp(command, start, strlen(start)) != 0 ||
      asprintf(&emulated, "exec " EMULATOR " %s", command + strlen(start)) < 0) {
    errno = EINVAL;
    return NULL;
  }
  FILE* (*const real)(const char*, const char*) = dlsym(RTLD_NEXT, "popen");
  FILE* const pipe = real(emulated, mode);
  free(emulated);
  return pipe;
}
