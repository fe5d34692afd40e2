#include "tune/overlay.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#ifdef _WIN32
#define CONFIG_VARIABLE "APPDATA"
static bool is_absolute(const char *path) {
    return path && *path && (path[1] == ':' || *path == '\\');
}
static int set_variable(const char *name, const char *value) { return _putenv_s(name, value); }
#else
#define CONFIG_VARIABLE "XDG_CONFIG_HOME"
static bool is_absolute(const char *path) { return path && *path == '/'; }
static int set_variable(const char *name, const char *value) { return setenv(name, value, 1); }
#endif

enum { TEXT_BYTES = 16384 };

static const char heading[] = "# An overlay for clgemm's catalog. `clgemm tune` adds to it.\n"
                              "format 1\n";

// Where the library looks. False if it is the user's configuration folder, which may not exist yet.
static bool find_overlay_in_use(tool_text *path) {
    const char *named = getenv("CLGEMM_CATALOG");
    const char *folder = getenv(CONFIG_VARIABLE);
    const char *home = getenv("HOME");
    if (named && *named)
        tool_text_format(path, "%s", named);
    else if (is_absolute(folder))
        tool_text_format(path, "%s/clgemm/catalog.txt", folder);
    else if (is_absolute(home))
        tool_text_format(path, "%s/.config/clgemm/catalog.txt", home);
    return named && *named;
}

static tool_status create_if_missing(const char *path) {
    struct stat found;
    bool exists = stat(path, &found) == 0;
    if (exists && !S_ISREG(found.st_mode))
        return TOOL_FAIL("%s is not an ordinary file, so it cannot be an overlay", path);
    return exists && found.st_size ? tool_require_writable(path)
                                   : tool_write_file(path, heading, strlen(heading));
}

tool_status overlay_open(const char *wanted, overlay_file *overlay) {
    tool_text in_use = {0};
    bool is_named = find_overlay_in_use(&in_use);
    tool_text_format(&overlay->path, "%s", wanted ? wanted : tool_text_string(&in_use));
    char *path = overlay->path.data;
    tool_status status = in_use.failed || !path ? TOOL_NO_MEMORY() : TOOL_OK;
    if (status == TOOL_OK && !*path)
        status = TOOL_MISUSE("there is no configuration folder; name the overlay with -o");
    if (status == TOOL_OK && !wanted && !is_named) tool_make_parents(path);
    if (status == TOOL_OK) status = create_if_missing(path);
    overlay->is_in_use = status == TOOL_OK && tool_is_same_file(path, tool_text_string(&in_use));
    tool_text_free(&in_use);
    TOOL_TRY(status);
    if (set_variable("CLGEMM_CATALOG", path) == 0) return TOOL_OK;
    return TOOL_FAIL("cannot set CLGEMM_CATALOG: %s", strerror(errno));
}

void overlay_close(overlay_file *overlay) { tool_text_free(&overlay->path); }

// The start of the record, up to its recipe. The device's name is as the profile spells it.
static tool_status write_key(const tool_session *session, const clgemm_problem *problem,
                             tool_text *key) {
    char text[TEXT_BYTES];
    TOOL_TRY(tool_library(clgemm_context_profile(session->context, text, sizeof text, NULL)));
    const char *name = strstr(text, " name=");
    name = name ? name + strlen(" name=") : "";
    name += *name == '"';
    tool_text_format(key, "tuned device=\"%.*s\" ", (int)strcspn(name, "\"\n"), name);
    TOOL_TRY(tool_library(clgemm_problem_text(problem, text, sizeof text, NULL)));
    tool_text_format(key, "problem=\"%s\" recipe=", text);
    return key->failed ? TOOL_NO_MEMORY() : TOOL_OK;
}

// Gives the way in which the text ends its lines.
static const char *copy_other_lines(const char *text, const tool_text *key, tool_text *to) {
    const char *ending = strstr(text, "\r\n") ? "\r\n" : "\n";
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        length += (size_t)(text[length] != 0) + (strncmp(text + length, "\r\n", 2) == 0);
        if (strncmp(text, key->data, key->length) != 0) tool_text_append(to, text, length);
        text += length;
    }
    if (to->length && !strchr("\r\n", to->data[to->length - 1])) tool_text_format(to, "%s", ending);
    return ending;
}

// The whole recipe that ranks first.
static clgemm_status first_choice(const clgemm_context *context, const clgemm_problem *problem,
                                  const clgemm_options *options, tool_text *recipe) {
    clgemm_ranking *ranking = NULL;
    clgemm_status status = clgemm_ranking_create(context, problem, options, &ranking);
    if (!status) tool_text_format(recipe, "%s", clgemm_ranking_recipe(ranking, 0));
    clgemm_ranking_destroy(ranking);
    return status;
}

static tool_status require_chosen(const tool_session *session, const clgemm_problem *problem,
                                  const char *recipe, const char *catalog) {
    clgemm_options *options = NULL;
    clgemm_context *context = NULL;
    tool_text chosen = {0};
    tool_text forced = {0};
    clgemm_status made = clgemm_options_create(&options);
    if (!made) made = clgemm_options_set_catalog(options, catalog);
    if (!made) made = clgemm_context_create_for_queue(session->queue, options, &context);
    if (!made) made = first_choice(context, problem, NULL, &chosen);
    if (!made) made = clgemm_options_set_recipe(options, recipe);
    if (!made) made = first_choice(context, problem, options, &forced);
    tool_status status = made ? TOOL_FAIL("%s", clgemm_last_error()) : TOOL_OK;
    if (!made && strcmp(tool_text_string(&chosen), tool_text_string(&forced)) != 0) {
        tool_set_error("the library takes that recipe only when it is forced");
        status = TOOL_UNSUPPORTED;
    }
    tool_text_free(&chosen);
    tool_text_free(&forced);
    clgemm_context_destroy(context);
    clgemm_options_destroy(options);
    return status;
}

tool_status overlay_record(const overlay_file *overlay, const tool_session *session,
                           const clgemm_problem *problem, const char *recipe, const char *remark) {
    tool_text key = {0};
    tool_text old = {0}; // read each time, since somebody else may have added to it
    tool_text renewed = {0};
    tool_status status = write_key(session, problem, &key);
    if (status == TOOL_OK) status = tool_read_file(overlay->path.data, &old);
    if (status == TOOL_OK) {
        const char *ending = copy_other_lines(old.data, &key, &renewed);
        tool_text_format(&renewed, "%s\"%s\" # %s%s", key.data, recipe, remark, ending);
        status = renewed.failed ? TOOL_NO_MEMORY()
                                : require_chosen(session, problem, recipe, renewed.data);
    }
    if (status == TOOL_OK)
        status = tool_write_file(overlay->path.data, renewed.data, renewed.length);
    tool_text_free(&key);
    tool_text_free(&old);
    tool_text_free(&renewed);
    return status;
}
