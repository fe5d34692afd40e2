#include "select/conversions.h"

#include "design/rewrite.h"
#include "methods/design.h"
#include "parts/cost.h"

#include <stdlib.h>

// A copy in another type cannot pay unless each of its elements is used this often.
enum { LEAST_REUSE = 32 };

// A copy takes workspace and another program, so it must cut the entry's time to this share.
static const double worth_a_copy = 0.95;

typedef struct cg_converted {
    struct cg_converted *next;
    int zeros, convert, transpose, multiply; // as in a recipe
    bool exists;
    cg_contraction seen[2]; // as given, and swapped
    cg_traits traits[2];
} converted;

static bool copies(const cg_recipe *recipe, int input) {
    return cg_includes(recipe->convert, input) || cg_includes(recipe->transpose, input);
}

static void make(const cg_request *request, const cg_traits *given, cg_recipe recipe,
                 converted *form) {
    form->zeros = recipe.zeros;
    form->convert = recipe.convert;
    form->transpose = recipe.transpose;
    form->multiply = recipe.multiply;
    form->seen[CG_AS_GIVEN] = *given->contraction;
    recipe.swap = CG_NO;
    form->exists = cg_see_as(&recipe, &form->seen[CG_AS_GIVEN]);
    if (!form->exists) return;
    form->seen[CG_SWAPPED] = form->seen[CG_AS_GIVEN];
    cg_contraction_swap(&form->seen[CG_SWAPPED]);
    for (int swapped = 0; swapped < 2; swapped++) {
        cg_traits_of(&form->seen[swapped], &form->traits[swapped]);
        for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
            cg_input_traits *copy = &form->traits[swapped].inputs[input ^ swapped];
            if (copies(&recipe, input))
                copy->conversion_ns = cg_conversion_ns(
                    &request->catalog->constants, &given->inputs[input], (double)copy->copy_bytes);
        }
    }
}

// NULL if the contraction has no such form.
static const converted *find(const cg_request *request, cg_conversions *conversions,
                             const cg_recipe *recipe) {
    converted *form = conversions->made;
    while (form && (form->zeros != recipe->zeros || form->convert != recipe->convert ||
                    form->transpose != recipe->transpose || form->multiply != recipe->multiply))
        form = form->next;
    if (!form) {
        form = malloc(sizeof *form);
        conversions->is_out_of_memory |= !form;
        if (!form) return NULL;
        make(request, conversions->given, *recipe, form);
        form->next = conversions->made;
        conversions->made = form;
    }
    return form->exists ? form : NULL;
}

clgemm_status cg_conversions_end(cg_conversions *conversions) {
    while (conversions->made) {
        converted *form = conversions->made;
        conversions->made = form->next;
        free(form);
    }
    return conversions->is_out_of_memory ? CG_NO_MEMORY() : CLGEMM_SUCCESS;
}

static bool takes_conversions(const cg_recipe *recipe) {
    return cg_method_can(recipe, CG_TAKES_MATRICES) && !cg_method_can(recipe, CG_FITS_TILES) &&
           !cg_method_can(recipe, CG_HAS_NO_TILES) && recipe->swap != CG_SWAP_GROUPS &&
           recipe->channels != CG_CHANNELS_LAST && recipe->geometry != CG_GEOMETRY_OPEN;
}

static void search_form(const cg_request *request, cg_conversions *conversions,
                        const cg_recipe *recipe, double leader, cg_choice *choice) {
    const converted *form = find(request, conversions, recipe);
    cg_request limited = *request;
    limited.workspace_limit = cg_min(request->workspace_limit, request->conversion_limit);
    if (form)
        cg_search_as(&limited, form->traits, recipe, leader, choice);
    else
        choice->rejection = "that input cannot be converted or transposed";
}

static bool rewrites(const cg_recipe *recipe) {
    return cg_converts_or_transposes(recipe) || recipe->zeros == CG_ZEROS_SUMS;
}

// The traits before any copy, which depend on who takes the zero points off. NULL if the recipe
// asks for zeros=sums in vain.
static const cg_traits *traits_for(const cg_request *request, cg_conversions *conversions,
                                   const cg_recipe *recipe) {
    if (recipe->zeros != CG_ZEROS_SUMS) return conversions->given;
    const cg_recipe deferring = {.zeros = CG_ZEROS_SUMS, .multiply = 1 << CG_MUL_INT8};
    const converted *form = find(request, conversions, &deferring);
    return form ? form->traits : NULL;
}

bool cg_search_stated_conversion(const cg_request *request, cg_conversions *conversions,
                                 double leader, cg_choice *choice) {
    if (!request->forced && !rewrites(&choice->entry->recipe)) return false;
    cg_recipe recipe = cg_recipe_to_search(request, choice->entry);
    if (!rewrites(&recipe)) return false;
    const cg_traits *given = traits_for(request, conversions, &recipe);
    int multiply = given ? cg_multiply_for(request->facts, given, &recipe) : 0;
    recipe.multiply = 1 << multiply;
    if (!given)
        choice->rejection =
            "zeros=sums needs integer zero points that are constant along k, totals "
            "that fit 31 bits, no row sums, and with padding a single zero point";
    else if (!multiply)
        choice->rejection = "the device lacks its instruction for these types";
    else if (!takes_conversions(&recipe))
        choice->rejection =
            "convert, transpose and zeros need a loop with fixed tiles, and no other copy";
    else
        search_form(request, conversions, &recipe, leader, choice);
    return true;
}

bool cg_may_add_conversions(const cg_request *request) {
    const cg_recipe *forced = request->forced;
    return !forced || !(cg_names_kernel(forced) || forced->pack || forced->convert ||
                        forced->transpose || forced->zeros);
}

static bool is_reused(const cg_contraction *contraction, int input) {
    bool is_shared = !cg_strides_needed(contraction, input, CG_BATCH);
    return cg_product(contraction->axes[cg_outer_axis(CLGEMM_B - input)].length,
                      is_shared ? contraction->axes[CG_BATCH].length : 1) >= LEAST_REUSE;
}

static bool might_convert(const cg_traits *given, int multiply, int input) {
    const cg_input_traits *from = &given->inputs[input];
    clgemm_type type = cg_operand_type(multiply, from->type);
    return from->can_pack && type && (type != from->type || cg_dequantises(from, multiply)) &&
           is_reused(given->contraction, input);
}

// Some kernels need k adjacent, or whole vectors. Packing does as much for the others, unless the
// input is dequantised. Only a narrow input repays a copy that is read once.
static bool might_transpose(const cg_traits *given, const cg_recipe *recipe, int input) {
    const cg_input_traits *from = &given->inputs[input];
    bool is_narrow = given->inputs[CLGEMM_A].bits <= 8 || given->inputs[CLGEMM_B].bits <= 8;
    bool is_needed = !from->k_major && cg_needs_of(recipe) & CG_NEEDS_K_ADJACENT &&
                     is_reused(given->contraction, input);
    bool lies_well = from->k_major && from->vector * from->bits == CG_DEFAULT_ALIGNMENT * 8;
    return from->can_pack && !cg_block_of(from->type) && (is_narrow || is_needed) && !lies_well &&
           (from->dequantised || !cg_method_can(recipe, CG_TAKES_COPIES));
}

double cg_most_conversion_bytes(const cg_contraction *contraction) {
    clgemm_type widest = cg_uses_f64(contraction) ? CLGEMM_F64 : CLGEMM_F32;
    double bytes = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        clgemm_type stored = contraction->operands[input].type;
        clgemm_type type = is_reused(contraction, input) ? widest : stored;
        bytes += (double)cg_bytes_of(type, cg_packed_pitch(type, contraction->axes[CG_K].length)) *
                 (double)contraction->axes[cg_outer_axis(input)].length *
                 (double)contraction->axes[CG_BATCH].length;
    }
    return bytes;
}

// A time that the entry cannot beat with this recipe. It is found without making the form.
static double bound_of(const cg_request *request, const cg_traits *given, const cg_entry *entry,
                       const cg_recipe *recipe, int multiply) {
    cg_traits traits[2] = {given[CG_AS_GIVEN], given[CG_SWAPPED]};
    double copying = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (!copies(recipe, input)) continue;
        cg_input_traits *copy = &traits[CG_AS_GIVEN].inputs[input];
        const cg_input_traits *from = &given->inputs[input];
        if (cg_includes(recipe->convert, input))
            copy->stored_bits = copy->bits = cg_multiply_bits(multiply);
        copy->bytes = from->bytes * copy->stored_bits / from->stored_bits;
        copy->copy_bytes = 1;
        copy->conversion_ns = cg_conversion_ns(&request->catalog->constants, from, copy->bytes);
        copying += copy->conversion_ns;
        traits[CG_SWAPPED].inputs[CLGEMM_B - input] = *copy;
    }
    return request->forced ? copying : cg_search_bound(request, traits, entry);
}

static void try_form(const cg_request *request, cg_conversions *conversions, const cg_traits *given,
                     const cg_recipe *recipe, int multiply, double leader, cg_choice *choice) {
    double held = choice->rejection ? HUGE_VAL : choice->nanoseconds;
    double bound = bound_of(request, given, choice->entry, recipe, multiply);
    leader = cg_least(leader, held);
    if (bound >= held || bound > leader * (request->wants_winner ? 1 : CG_HOPELESS)) return;
    cg_choice tried = {.entry = choice->entry};
    search_form(request, conversions, recipe, leader, &tried);
    if (!tried.rejection && tried.nanoseconds > 0 && tried.nanoseconds < worth_a_copy * held)
        *choice = tried;
}

// A set of inputs as a recipe has it. None is left out, so that most recipes go without the words.
static int word_for(int inputs) { return inputs ? CG_PACK_NONE + inputs : 0; }

static void try_copies(const cg_request *request, cg_conversions *conversions, cg_recipe recipe,
                       double leader, cg_choice *choice) {
    const cg_traits *given = traits_for(request, conversions, &recipe);
    int multiply = given ? cg_multiply_for(request->facts, given, &recipe) : 0;
    if (!multiply) return;
    recipe.multiply = 1 << multiply;
    int convertible = 0;
    int transposable = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        convertible |= might_convert(given, multiply, input) << input;
        transposable |= might_transpose(given, &recipe, input) << input;
    }
    for (int convert = convertible; convert >= 0; convert--) {
        for (int transpose = transposable; transpose >= 0; transpose--) {
            if (convert & ~convertible || transpose & (~transposable | convert)) continue;
            recipe.convert = word_for(convert);
            recipe.transpose = word_for(transpose);
            if (rewrites(&recipe))
                try_form(request, conversions, given, &recipe, multiply, leader, choice);
        }
    }
}

void cg_search_conversions(const cg_request *request, cg_conversions *conversions, double leader,
                           cg_choice *choice) {
    if (!cg_may_add_conversions(request)) return;
    cg_recipe recipe = cg_recipe_to_search(request, choice->entry);
    if (!takes_conversions(&recipe) || recipe.convert || recipe.transpose || recipe.zeros) return;
    try_copies(request, conversions, recipe, leader, choice);
    recipe.zeros = CG_ZEROS_SUMS;
    recipe.multiply &= 1 << CG_MUL_INT8;
    if (conversions->given->can_defer_zeros && recipe.multiply)
        try_copies(request, conversions, recipe, leader, choice);
}
