// The text of the files in cl/, which the build embeds.
#ifndef GGML_CLGEMM_SOURCES_H
#define GGML_CLGEMM_SOURCES_H

typedef struct {
    const char *name, *text; // the name has no extension, and is NULL after the last
} Source;

extern const Source kernel_sources[];

#endif
