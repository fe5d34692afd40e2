#include "catalog/catalog.h"

#include "base/embedded.h"
#include "base/records.h"
#include "catalog/recipe_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CATALOG_FORMAT = 1, MAX_RECORDS = 4096, MAX_ANCESTORS = 16 };
enum { FAMILY = 1, ENTRY, MEASURED, TUNED };

typedef struct {
    char name[CG_NAME_BYTES], inherits[CG_NAME_BYTES];
    // A device must match each of these that is given.
    int vendor, kind, generations[2], features;
    char architecture[sizeof((cg_facts *)0)->architecture];
    cg_constants constants;
} family_record;

typedef struct {
    char entry[CG_NAME_BYTES], family[CG_NAME_BYTES];
    cg_measured measured;
} measured_record;

typedef struct {
    char device[sizeof((cg_facts *)0)->name], problem[4096], recipe[1024];
} tuned_record;

// Of an entry that nobody has measured on the family.
static const cg_measured unmeasured = {
    .efficiency = 0.7, .step_ns = 300, .tile_ns = 1000, .start_ns = 1000};

// A record that names one already there amends it.
typedef struct {
    const cg_facts *facts;
    cg_catalog *catalog;
    int record_count, family_count, measured_count;
    family_record *families, *family;
    measured_record *measured;
    cg_entry *entry;
    tuned_record tuned;
    double cycle_ns;
} loader;

static const cg_name kinds[] = {
    {"family", FAMILY}, {"entry", ENTRY}, {"measured", MEASURED}, {"tuned", TUNED}, {NULL, 0}};

#define STRING(type, field)                                                                        \
#field, offsetof(type, field), CG_FIELD_STRING, .count = sizeof((type *)0)->field
#define CONSTANT(field) #field, offsetof(family_record, constants.field), .kind = CG_FIELD_REAL
#define MEASURE(field) #field, offsetof(measured_record, measured.field), .kind = CG_FIELD_REAL

static const cg_field family_fields[] = {
    {STRING(family_record, inherits)},
    {"vendor", offsetof(family_record, vendor), CG_FIELD_NAME, .names = cg_vendor_names},
    {"kind", offsetof(family_record, kind), CG_FIELD_NAME, .names = cg_kind_names},
    {"generations", offsetof(family_record, generations), CG_FIELD_INTS, .count = 2,
     .max = 1 << 16},
    {STRING(family_record, architecture)},
    {"features", offsetof(family_record, features), CG_FIELD_SET, .names = cg_feature_names},
    {CONSTANT(launch_ns)},
    {CONSTANT(gap_ns)},
    {CONSTANT(memory_rate)},
    {CONSTANT(unit_rate)},
    {CONSTANT(f32_rate)},
    {CONSTANT(f64_rate)},
    {CONSTANT(matrix_rate)},
    {CONSTANT(matrix_f64_rate)},
    {CONSTANT(load_cycles)},
    {CONSTANT(store_cycles)},
    {CONSTANT(handover_ns)},
    {CONSTANT(meeting_ns)},
    {CONSTANT(cache_rate)},
    {CONSTANT(store_rate)},
    {CONSTANT(partial_rate)},
    {CONSTANT(join_rate)},
    {CONSTANT(pack_rate)},
    {CONSTANT(line_ns)},
    {CONSTANT(fill_ns)},

    {CONSTANT(miss_ns)},
    {CONSTANT(relay_miss_ns)},
    {CONSTANT(gather_line_ns)},
    {CONSTANT(window_cycles)},
    {CONSTANT(narrow_cycles)},
    {CONSTANT(fragment_cycles)},
    {CONSTANT(relay_cycles)},
    {CONSTANT(convert_cycles)},
    {CONSTANT(expand_cycles)},
    {CONSTANT(table_cycles)},
    {CONSTANT(spill_cycles)},
    {CONSTANT(finish_cycles)},
    {CONSTANT(promote_cycles)},
    {CONSTANT(producer_factor)},
    {CONSTANT(lone_factor)},
    {CONSTANT(stream_factor)},
    {CONSTANT(partial_factor)},
    {CONSTANT(latency_ns)},
    {CONSTANT(join_ns)},
    {CONSTANT(part_ns)},
    {0}};
static const cg_field entry_fields[] = {{STRING(cg_entry, families)}, {0}};
static const cg_field measured_fields[] = {{STRING(measured_record, family)},
                                           {MEASURE(efficiency)},
                                           {MEASURE(step_ns)},
                                           {MEASURE(tile_ns)},
                                           {MEASURE(start_ns)},
                                           {0}};
static const cg_field tuned_fields[] = {{STRING(tuned_record, device)},
                                        {STRING(tuned_record, problem)},
                                        {STRING(tuned_record, recipe)},
                                        {0}};

// Gives `items` room for one more, zeroed; NULL on failure, which leaves `items` as it was.
static void *grown(void *items, int count, size_t size) {
    char *more =
        cg_is_power_of_two(count + 1) ? realloc(items, 2 * (size_t)(count + 1) * size) : items;
    if (more) memset(more + (size_t)count * size, 0, size);
    return more;
}

static family_record *find_family(const loader *load, cg_span name) {
    cg_suggestion suggestion = {.word = name};
    for (int i = 0; i < load->family_count; i++)
        if (cg_span_is(name, load->families[i].name)) return &load->families[i];
    for (int i = 0; i < load->family_count; i++) cg_suggest(&suggestion, load->families[i].name);
    cg_report_unknown(&suggestion, "family");
    return NULL;
}

static cg_entry *find_entry(const cg_catalog *catalog, cg_span name) {
    for (int i = 0; i < catalog->entry_count; i++)
        if (cg_span_is(name, catalog->entries[i].recipe.entry)) return &catalog->entries[i];
    return NULL;
}

const cg_entry *cg_catalog_entry(const cg_catalog *catalog, const char *name) {
    cg_suggestion suggestion = {.word = cg_span_of(name)};
    const cg_entry *entry = find_entry(catalog, suggestion.word);
    if (entry) return entry;
    for (int i = 0; i < catalog->entry_count; i++)
        (catalog->entries[i].suits_device ? cg_suggest : cg_suggest_unlisted)(
            &suggestion, catalog->entries[i].recipe.entry);
    cg_report_unknown(&suggestion, "entry");
    return NULL;
}

static clgemm_status copy_name(cg_span name, char *to) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
    snprintf(to, CG_NAME_BYTES, "%.*s", CG_QUOTE(name));
    if (strspn(to, allowed) == name.length) return CLGEMM_SUCCESS;
    return CG_INVALID("the name '%.*s' must be at most %d letters, digits, '-', '_' and '.'",
                      CG_QUOTE(name), CG_NAME_BYTES - 1);
}

static clgemm_status begin_family(loader *load, cg_span name) {
    load->family = find_family(load, name);
    if (load->family) return CLGEMM_SUCCESS;
    family_record *families = grown(load->families, load->family_count, sizeof *families);
    if (!families) return CG_NO_MEMORY();
    load->families = families;
    load->family = &families[load->family_count++];
    return copy_name(name, load->family->name);
}

static clgemm_status begin_entry(loader *load, cg_span name) {
    cg_catalog *catalog = load->catalog;
    load->entry = find_entry(catalog, name);
    if (load->entry) return CLGEMM_SUCCESS;
    cg_entry *entries = grown(catalog->entries, catalog->entry_count, sizeof *entries);
    if (!entries) return CG_NO_MEMORY();
    catalog->entries = entries;
    load->entry = &entries[catalog->entry_count++];
    load->entry->measured = unmeasured;
    return copy_name(name, load->entry->recipe.entry);
}

static clgemm_status begin_measured(loader *load, cg_span name) {
    measured_record *measured = grown(load->measured, load->measured_count, sizeof *measured);
    if (!measured) return CG_NO_MEMORY();
    load->measured = measured;
    return copy_name(name, measured[load->measured_count++].entry);
}

static clgemm_status begin_record(void *state, int kind, cg_span name) {
    loader *load = state;
    if (load->record_count++ == MAX_RECORDS)
        return CG_INVALID("a catalog holds at most %d records", MAX_RECORDS);
    switch (kind) {
    case FAMILY: return begin_family(load, name);
    case ENTRY: return begin_entry(load, name);
    case MEASURED: return begin_measured(load, name);
    default: load->tuned = (tuned_record){0}; return CLGEMM_SUCCESS;
    }
}

static clgemm_status read_entry_setting(loader *load, cg_span word) {
    cg_span key;
    cg_span value;
    CG_TRY(cg_split_setting(word, &key, &value));
    if (cg_span_is(key, "families")) return cg_fields_parse(entry_fields, word, load->entry);
    if (cg_span_is(key, "entry")) return CG_INVALID("an entry's name follows the word 'entry'");
    return cg_fields_parse(cg_recipe_fields, word, &load->entry->recipe);
}

static clgemm_status read_setting(void *state, int kind, cg_span word) {
    loader *load = state;
    switch (kind) {
    case FAMILY: return cg_fields_parse(family_fields, word, load->family);
    case ENTRY: return read_entry_setting(load, word);
    case MEASURED:
        return cg_fields_parse(measured_fields, word, &load->measured[load->measured_count - 1]);
    default: return cg_fields_parse(tuned_fields, word, &load->tuned);
    }
}

static clgemm_status end_family(const loader *load) {
    if (!load->family->inherits[0]) return CLGEMM_SUCCESS;
    const family_record *parent = find_family(load, cg_span_of(load->family->inherits));
    if (!parent) return CLGEMM_INVALID;
    return parent < load->family ? CLGEMM_SUCCESS
                                 : CG_INVALID("a family inherits from an earlier one");
}

static clgemm_status end_entry(const loader *load) {
    const cg_recipe *recipe = &load->entry->recipe;
    if (!recipe->method || !recipe->multiply || !load->entry->families[0])
        return CG_INVALID("entry %s needs families, loop and multiply", recipe->entry);
    cg_span rest = cg_span_of(load->entry->families);
    for (cg_span name; cg_next_item(&rest, ',', &name);)
        if (!find_family(load, name)) return CLGEMM_INVALID;
    return CLGEMM_SUCCESS;
}

static clgemm_status end_tuned(loader *load) {
    cg_catalog *catalog = load->catalog;
    cg_tuned *all = grown(catalog->tuned, catalog->tuned_count, sizeof *all);
    if (!all) return CG_NO_MEMORY();
    catalog->tuned = all;
    cg_tuned *tuned = &all[catalog->tuned_count];
    clgemm_problem *problem = NULL;
    CG_TRY(cg_recipe_parse(load->tuned.recipe, &tuned->recipe));
    CG_TRY(clgemm_problem_parse(load->tuned.problem, &problem));
    clgemm_status status = cg_problem_resolve(problem, &tuned->problem);
    clgemm_problem_destroy(problem);
    if (!load->tuned.device[0] || strcmp(load->tuned.device, load->facts->name) == 0)
        catalog->tuned_count++;
    return status;
}

static clgemm_status end_record(void *state, int kind) {
    loader *load = state;
    switch (kind) {
    case FAMILY: return end_family(load);
    case ENTRY: return end_entry(load);
    case TUNED: return end_tuned(load);
    default: // a measurement may outlive its entry, but must name a family
        return find_family(load, cg_span_of(load->measured[load->measured_count - 1].family))
                   ? CLGEMM_SUCCESS
                   : CLGEMM_INVALID;
    }
}

static bool matches(const family_record *family, const cg_facts *facts) {
    return (!family->vendor || family->vendor == facts->vendor) &&
           (!family->kind || family->kind == facts->kind) &&
           facts->generation >= family->generations[0] &&
           (!family->generations[1] || facts->generation <= family->generations[1]) &&
           !(family->features & ~facts->features) &&
           (!family->architecture[0] || strcmp(family->architecture, facts->architecture) == 0);
}

// Fills `line` with a family and its ancestors, and counts them; 0 unless the device matches all.
static int lineage(const loader *load, family_record *family, family_record **line) {
    int count = 0;
    for (; family && count < MAX_ANCESTORS; count++) {
        if (!matches(family, load->facts)) return 0;
        line[count] = family;
        family = family->inherits[0] ? find_family(load, cg_span_of(family->inherits)) : NULL;
    }
    return count;
}

// The last family that matches is the device's.
static int own_lineage(const loader *load, family_record **line) {
    int count = 0;
    for (int i = load->family_count - 1; i >= 0 && count == 0; i--)
        count = lineage(load, &load->families[i], line);
    return count;
}

// Each ancestor gives what its heirs leave out.
static cg_constants constants_of(family_record *const *line, int count) {
    family_record merged = {0};
    while (count--) cg_fields_merge(family_fields, line[count], &merged);
    return merged.constants;
}

// What the probe has measured replaces the shipped guesses, but not an overlay's figures. A cycle
// becomes as long as makes the family's f32_rate true, which keeps its other costs in proportion.
static void apply_probe(loader *load) {
    enum { UNITS_SHARE = 2 }; // of memory's rate, the least that the cache gives the units
    const cg_facts *facts = load->facts;
    family_record *line[MAX_ANCESTORS];
    int count = own_lineage(load, line);
    cg_constants guessed = constants_of(line, count);
    load->cycle_ns =
        facts->fma_rate ? guessed.f32_rate / facts->fma_rate : 1000.0 / facts->clock_mhz;
    if (!facts->memory_rate || count == 0) return;
    cg_constants *own = &line[0]->constants;
    own->memory_rate = facts->memory_rate;
    own->pack_rate = guessed.pack_rate * own->memory_rate / guessed.memory_rate;
    own->unit_rate =
        fmax(guessed.unit_rate / load->cycle_ns, UNITS_SHARE * own->memory_rate / facts->units);
}

static void apply_family(const loader *load, const family_record *family) {
    for (int i = 0; i < load->catalog->entry_count; i++) {
        cg_entry *entry = &load->catalog->entries[i];
        cg_span rest = cg_span_of(entry->families);
        for (cg_span name; cg_next_item(&rest, ',', &name);)
            entry->suits_device |= cg_span_is(name, family->name);
    }
    for (const measured_record *record = load->measured;
         record < load->measured + load->measured_count; record++) {
        cg_entry *entry = find_entry(load->catalog, cg_span_of(record->entry));
        if (!entry || !cg_span_is(cg_span_of(record->family), family->name)) continue;
        measured_record merged = {.measured = entry->measured};
        cg_fields_merge(measured_fields, record, &merged);
        entry->measured = merged.measured;
    }
}

static void apply_families(const loader *load) {
    family_record *line[MAX_ANCESTORS];
    int count = own_lineage(load, line);
    load->catalog->constants = constants_of(line, count);
    load->catalog->constants.cycle_ns = load->cycle_ns;
    while (count--) {
        apply_family(load, line[count]);
        memcpy(load->catalog->family, line[count]->name, CG_NAME_BYTES);
    }
}

static clgemm_status read_files(loader *load, const char *overlay, const char *overlay_name) {
    static const cg_record_reader reader = {
        kinds,          1 << FAMILY | 1 << ENTRY | 1 << MEASURED,
        CATALOG_FORMAT, begin_record,
        read_setting,   end_record};
    static const char *const folders[] = {"catalog/families", "catalog/entries/",
                                          "catalog/measured/"};
    for (int i = 0; i < CG_COUNT(folders); i++)
        for (const cg_embedded_file *file = cg_embedded_files; file->path; file++)
            if (strncmp(file->path, folders[i], strlen(folders[i])) == 0)
                CG_TRY(cg_read_records(&reader, load, file->text, file->path));
    apply_probe(load);
    return overlay ? cg_read_records(&reader, load, overlay, overlay_name) : CLGEMM_SUCCESS;
}

clgemm_status cg_catalog_load(const cg_facts *facts, const char *overlay, const char *overlay_name,
                              cg_catalog *catalog) {
    *catalog = (cg_catalog){0};
    loader load = {.facts = facts, .catalog = catalog};
    clgemm_status status = read_files(&load, overlay, overlay_name);
    if (status == CLGEMM_SUCCESS)
        apply_families(&load);
    else
        cg_catalog_free(catalog);
    free(load.families);
    free(load.measured);
    return status;
}

void cg_catalog_free(cg_catalog *catalog) {
    free(catalog->entries);
    free(catalog->tuned);
    *catalog = (cg_catalog){0};
}

void cg_catalog_print_constants(const cg_catalog *catalog, cg_text *text) {
    family_record family = {.constants = catalog->constants};
    cg_text_format(text, "format %d\n\nfamily %s", CATALOG_FORMAT, catalog->family);
    cg_fields_print(family_fields, &family, "\n    ", text);
    cg_text_add(text, "\n\n");
    for (const cg_entry *entry = catalog->entries; entry < catalog->entries + catalog->entry_count;
         entry++) {
        if (!entry->suits_device) continue;
        measured_record record = {.measured = entry->measured};
        memcpy(record.family, catalog->family, CG_NAME_BYTES);
        cg_text_format(text, "measured %s", entry->recipe.entry);
        cg_fields_print(measured_fields, &record, " ", text);
        cg_text_add(text, "\n");
    }
}

const cg_recipe *cg_catalog_tuned(const cg_catalog *catalog, const clgemm_problem *normal) {
    for (int i = catalog->tuned_count - 1; i >= 0; i--)
        if (cg_problem_equal(&catalog->tuned[i].problem, normal)) return &catalog->tuned[i].recipe;
    return NULL;
}
