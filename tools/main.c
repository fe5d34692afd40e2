// The clgemm program: finds the command, runs it, and reports its failure.
#include "common/command.h"
#include "ir/level3.h"
#include "ir/post_ops.h"
#include "ir/types.h"

#include <stdio.h>
#include <string.h>

#define COMMAND(name) extern const tool_command tool_##name##_command;
#include "commands.inc"
#undef COMMAND

static const tool_command *const commands[] = {
#define COMMAND(name) &tool_##name##_command,
#include "commands.inc"
#undef COMMAND
};

static const char problem_help[] =
    "\nA problem is a list of words:\n"
    "  gemm m=4096 n=4096 k=4096 [trans=nn|nt|tn|tt] [batch=16] [order=row|col]\n"
    "  conv in=64 out=64 size=56x56 filter=3x3 [batch=1] [stride=1] [pad=0] [dilation=1]\n"
    "       [groups=1] [layout=nchw|nhwc] [pass=forward|data|weights]\n"
    "  einsum expr=bij,bjk:bik sizes=b:8,i:64,j:64,k:64\n"
    "  all three: [type=f32] [a_type= b_type= d_type=] [math=strict|tf32|bf16|f16|tf32x3]\n"
    "       [alpha=1] [beta=0] [bias=col|row|channel] [post=relu,...] [b_scale=128x1]\n"
    "  attention heads=32 queries=4096 keys=4096 dim=128 [batch=1] [kv_heads=32]\n"
    "       [causal=yes] [window=N] [scale=S] [softcap=C] [type=f32]\n"
    "  gemmt|syrk|herk|syr2k|her2k n=4096 k=4096 [uplo=lower|upper] [trans=n|t|c]\n"
    "  symm|hemm|trmm|trsm m=4096 n=4096 [side=left|right] [uplo=lower|upper]\n"
    "       [trans=n|t|c] [diag=unit] [type=f32|f64|c64|c128] [alpha=1-0.5i]\n";

static const char examples[] =
    "\nExamples:\n"
    "  clgemm run gemm m=1024 n=1024 k=1024 type=f16\n"
    "  clgemm run gemm a=A.npy b=B.npy -o D.npy\n"
    "  clgemm explain gemm m=16 n=4096 k=4096 type=f16 --profile nvidia-h100\n"
    "\n`clgemm COMMAND --help` describes a command, and `clgemm --version` gives the version.\n";

// Lists a word in an indented paragraph. `column` starts as 0.
static void print_listed(FILE *out, const char *word, const char *suffix, int *column) {
    enum { WIDTH = 80 };
    if (*column == 0 || *column + (int)(strlen(word) + strlen(suffix)) >= WIDTH)
        *column = fprintf(out, "\n ") - 1;
    *column += fprintf(out, " %s%s", word, suffix);
}

// The shell's completion reads these two lists.
static void print_types_and_post_ops(FILE *out) {
    static const char *const parameters[] = {"", "[:P]", ":P:Q"};
    int column = 0;
    fputs("\nTypes:", out);
    for (int type = 1; type < cg_type_end; type++)
        print_listed(out, clgemm_type_name((clgemm_type)type), "", &column);
    column = 0;
    fputs("\n\nPost-ops:", out);
    for (int op = 0; op < cg_post_op_end; op++) {
        const cg_post_op_info *info = cg_post_op_of((clgemm_post_op)op);
        if (!info) continue;
        const char *suffix =
            info->traits & CG_POST_BINARY ? "[:OPERAND]" : parameters[info->parameters];
        print_listed(out, info->names[0], suffix, &column);
    }
    fputs("\n", out);
}

static void print_overview(FILE *out) {
    fprintf(out, "Matrix products, convolutions, attention and level 3 BLAS on OpenCL devices.\n\n"
                 "Usage: clgemm COMMAND [WORD...] [OPTION...]\n\nCommands:\n");
    for (int i = 0; i < CG_COUNT(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs(problem_help, out);
    print_types_and_post_ops(out);
    fputs(examples, out);
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool is_operation(const char *word) {
    for (int routine = CLGEMM_GEMM; routine <= CLGEMM_TRSM; routine++)
        if (cg_is_level3((clgemm_operation)routine) &&
            strcmp(word, cg_routine_name((clgemm_operation)routine)) == 0)
            return true;
    return strcmp(word, "conv") == 0 || strcmp(word, "einsum") == 0 ||
           strcmp(word, "attention") == 0;
}

static tool_status run_command(const char *name, int argc, char **argv, bool wants_help) {
    const char *names[CG_COUNT(commands)];
    const tool_command *command = NULL;
    for (int i = 0; i < CG_COUNT(commands); i++) {
        names[i] = commands[i]->name;
        if (strcmp(name, names[i]) == 0) command = commands[i];
    }
    if (is_operation(name))
        return TOOL_MISUSE("a command goes before the problem, as in: clgemm run %s ...", name);
    if (!command) return tool_unknown("command", name, names, CG_COUNT(commands));
    for (int i = 0; i < argc; i++) wants_help |= is_help(argv[i]);
    if (wants_help) {
        tool_print_help(command);
        return TOOL_OK;
    }
    tool_arguments arguments;
    TOOL_TRY(tool_parse_arguments(command, argc, argv, &arguments));
    return command->run(&arguments);
}

static tool_status dispatch(int argc, char **argv) {
    bool wants_help = is_help(argv[0]) || strcmp(argv[0], "help") == 0;
    if (wants_help && argc > 1) return run_command(argv[1], 0, NULL, true);
    if (wants_help)
        print_overview(stdout);
    else if (strcmp(argv[0], "--version") == 0)
        printf("clgemm %s\n", clgemm_version());
    else
        return run_command(argv[0], argc - 1, argv + 1, false);
    return TOOL_OK;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return TOOL_USAGE;
    }
    tool_status status = dispatch(argc - 1, argv + 1);
    tool_progress_clear();
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == TOOL_OK)
        status = TOOL_FAIL("cannot write to standard output");
    if (status != TOOL_OK) fprintf(stderr, "clgemm: %s\n", tool_error());
    return status == TOOL_UNSUPPORTED ? TOOL_FAILED : (int)status;
}
