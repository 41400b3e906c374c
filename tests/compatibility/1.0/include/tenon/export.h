/* Marks what libtenon exports. */
#ifndef TENON_EXPORT_H
#define TENON_EXPORT_H

#if !defined(_WIN32)
#define TENON_API __attribute__((visibility("default")))
#elif defined(TENON_BUILDING_LIBRARY)
#define TENON_API __declspec(dllexport)
#else
#define TENON_API __declspec(dllimport)
#endif

#endif
