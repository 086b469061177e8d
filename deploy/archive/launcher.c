// bin/quaver of the archive: starts the program with the archive's own loader and libraries. It is static, because a
// program can name its loader only by an absolute path.

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static char* joined(const char* first, const char* second) {
  char* text;
  if (asprintf(&text, "%s%s", first, second) < 0) abort();
  return text;
}

static int readable(const char* path) { return access(path, R_OK) == 0; }

// The host's come first: they are kept up to date, and hold what its owner has added.
static const char* certificates(const char* root) {
  static const char* const known[] = {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                      "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem", NULL};
  for (const char* const* path = known; *path != NULL; ++path) {
    if (readable(*path)) return *path;
  }
  return joined(root, "/share/quaver/certificates.pem");
}

int main(int argc, char** argv) {
  // Unlike /proc/self/exe, this needs nothing mounted.
  char root[PATH_MAX];
  if (realpath((const char*)getauxval(AT_EXECFN), root) == NULL) {
    perror("quaver: cannot find its own folder");
    return 1;
  }
  strrchr(root, '/')[1] = '\0';
  strcat(root, "..");

  setenv("SSL_CERT_FILE", certificates(root), 0);
  if (!readable("/usr/share/alsa/alsa.conf")) setenv("ALSA_CONFIG_DIR", joined(root, "/share/alsa"), 0);

  // An argument, where a variable would reach ffmpeg or a browser. The user's own path may lead to CUDA.
  const char* more = getenv("LD_LIBRARY_PATH");
  char** arguments = calloc(argc + 4, sizeof *arguments);
  arguments[0] = joined(root, "/lib/quaver");
  arguments[1] = "--library-path";
  arguments[2] = joined("$ORIGIN/../lib", more != NULL && *more != '\0' ? joined(":", more) : "");
  arguments[3] = joined(root, "/libexec/quaver");
  for (int i = 1; i < argc; ++i) arguments[i + 3] = argv[i];
  execv(arguments[0], arguments);
  perror(joined("quaver: cannot start ", arguments[0]));
  return 1;
}
