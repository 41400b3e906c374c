/* The release that these headers belong to. docs/compatibility.md says what its numbers promise. */
#ifndef TENON_VERSION_H
#define TENON_VERSION_H

#define TENON_VERSION_MAJOR 1
#define TENON_VERSION_MINOR 0
#define TENON_VERSION_PATCH 0

#endif
