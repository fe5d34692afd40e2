#include "tune/overlay.h"

#include "base/files.h"
#include "base/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#ifdef _WIN32
static int set_variable(const char *name, const char *value) { return _putenv_s(name, value); }
#else
static int set_variable(const char *name, const char *value) { return setenv(name, value, 1); }
#endif

enum { TEXT_BYTES = 16384 };

static const char heading[] = "# An overlay for clgemm's catalog. `clgemm tune` adds to it.\n"
                              "format 1\n";

static tool_status create_if_missing(const char *path) {
    struct stat found;
    bool exists = stat(path, &found) == 0;
    if (exists && !S_ISREG(found.st_mode))
        return TOOL_FAIL("%s is not an ordinary file, so it cannot be an overlay", path);
    return exists && found.st_size ? tool_require_writable(path)
                                   : tool_write_file(path, heading, strlen(heading));
}

tool_status overlay_open(const char *wanted, overlay_file *overlay) {
    cg_text in_use = {0};
    bool is_named = cg_overlay_path(&in_use);
    cg_text_format(&overlay->path, "%s", wanted ? wanted : cg_text_string(&in_use));
    char *path = overlay->path.data;
    tool_status status = in_use.failed || !path ? TOOL_NO_MEMORY() : TOOL_OK;
    if (status == TOOL_OK && !*path)
        status = TOOL_MISUSE("there is no configuration folder; name the overlay with -o");
    if (status == TOOL_OK && !wanted && !is_named) cg_folder_make_parents(path);
    if (status == TOOL_OK) status = create_if_missing(path);
    overlay->is_in_use = status == TOOL_OK && tool_is_same_file(path, cg_text_string(&in_use));
    cg_text_free(&in_use);
    TOOL_TRY(status);
    if (set_variable("CLGEMM_CATALOG", path) == 0) return TOOL_OK;
    return TOOL_FAIL("cannot set CLGEMM_CATALOG: %s", strerror(errno));
}

void overlay_close(overlay_file *overlay) { cg_text_free(&overlay->path); }

// The start of the record, up to its recipe. The device's name is as the profile spells it.
static tool_status write_key(const tool_session *session, const clgemm_problem *problem,
                             cg_text *key) {
    char text[TEXT_BYTES];
    TOOL_TRY(tool_library(clgemm_context_profile(session->context, text, sizeof text, NULL)));
    const char *name = strstr(text, " name=");
    name = name ? name + strlen(" name=") : "";
    name += *name == '"';
    cg_text_format(key, "tuned device=\"%.*s\" ", (int)strcspn(name, "\"\n"), name);
    TOOL_TRY(tool_library(clgemm_problem_text(problem, text, sizeof text, NULL)));
    cg_text_format(key, "problem=\"%s\" recipe=", text);
    return key->failed ? TOOL_NO_MEMORY() : TOOL_OK;
}

// Copies the lines that do not start with `key`. Gives the text's line ending, CRLF or LF.
static const char *copy_other_lines(const char *text, const cg_text *key, cg_text *to) {
    const char *ending = strstr(text, "\r\n") ? "\r\n" : "\n";
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        length += (size_t)(text[length] != 0) + (strncmp(text + length, "\r\n", 2) == 0);
        if (strncmp(text, key->data, key->length) != 0) cg_text_append(to, text, length);
        text += length;
    }
    if (to->length && !strchr("\r\n", to->data[to->length - 1])) cg_text_format(to, "%s", ending);
    return ending;
}

// The whole recipe that ranks first.
static clgemm_status first_choice(const clgemm_context *context, const clgemm_problem *problem,
                                  const clgemm_options *options, cg_text *recipe) {
    clgemm_ranking *ranking = NULL;
    clgemm_status status = clgemm_ranking_create(context, problem, options, &ranking);
    if (!status) cg_text_format(recipe, "%s", clgemm_ranking_recipe(ranking, 0));
    clgemm_ranking_destroy(ranking);
    return status;
}

static tool_status require_chosen(const tool_session *session, const clgemm_problem *problem,
                                  const char *recipe, const char *catalog) {
    clgemm_options *options = NULL;
    clgemm_context *context = NULL;
    cg_text chosen = {0};
    cg_text forced = {0};
    clgemm_status made = clgemm_options_create(&options);
    if (!made) made = clgemm_options_set_catalog(options, catalog);
    if (!made) made = clgemm_context_create_for_queue(session->queue, options, &context);
    if (!made) made = first_choice(context, problem, NULL, &chosen);
    if (!made) made = clgemm_options_set_recipe(options, recipe);
    if (!made) made = first_choice(context, problem, options, &forced);
    tool_status status = made ? TOOL_FAIL("%s", clgemm_last_error()) : TOOL_OK;
    if (!made && strcmp(cg_text_string(&chosen), cg_text_string(&forced)) != 0) {
        tool_set_error("the library takes that recipe only when it is forced");
        status = TOOL_UNSUPPORTED;
    }
    cg_text_free(&chosen);
    cg_text_free(&forced);
    clgemm_context_destroy(context);
    clgemm_options_destroy(options);
    return status;
}

tool_status overlay_record(const overlay_file *overlay, const tool_session *session,
                           const clgemm_problem *problem, const char *recipe, const char *remark) {
    cg_text key = {0};
    cg_text old = {0}; // read each time, since somebody else may have added to it
    cg_text renewed = {0};
    tool_status status = write_key(session, problem, &key);
    if (status == TOOL_OK) status = tool_read_file(overlay->path.data, &old);
    if (status == TOOL_OK) {
        const char *ending = copy_other_lines(old.data, &key, &renewed);
        cg_text_format(&renewed, "%s\"%s\" # %s%s", key.data, recipe, remark, ending);
        status = renewed.failed ? TOOL_NO_MEMORY()
                                : require_chosen(session, problem, recipe, renewed.data);
    }
    if (status == TOOL_OK)
        status = tool_write_file(overlay->path.data, renewed.data, renewed.length);
    cg_text_free(&key);
    cg_text_free(&old);
    cg_text_free(&renewed);
    return status;
}
