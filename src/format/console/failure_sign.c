#include "format/console/failure_sign.h"

#include "format/console/fixed_regex.h"

static struct fixed_regex rank_prefix = {"^(?:(?:\\S+ )?\\[[a-z]*\\d+\\]: ?| *\\d+: |[a-z][\\w.-]*\\d: "
                                         "|.*\\[\\d+,\\d+\\]<std\\w+>:|\\(\\w+ pid=[^)]*\\) )+"};

#define SIGNAL "(?:Killed|Terminated|Segmentation fault|Aborted|Bus error|Illegal instruction)"

/* The groups are in the order of enum failure_sign. */
// clang-format off
static struct fixed_regex signs = {
    "(^Exception (?:ignored|in thread)|^-{2,3} Logging error)"
    "|(During handling of the above exception|The above exception was the direct cause|^Original Traceback)"
    /* pip indents the output of what it runs. */
    "|(?:^ ?|(?<=\\S) *)(Traceback \\(most recent call last\\))"
    "|(File \"[^\"]*runpy(?:\\.py|>)\", line)"
    "|((?:File \"[^\"]+\", line \\d+,|\\.py:\\d+) in <module>)"
    "|(?<=  )(File \"[^\"]+\", line \\d++(?!,))"
    "|(File \"[^\"]+\", line \\d+|\\.py:\\d+ in \\w)"
    "|(\\*{2,3} (?:JOB|STEP) \\S+ ON \\S+ (?:CANCELLED|FAILED).*"
        "|Detected \\d+ oom.kill event.*"
        "|srun: error: .*Out Of Memory)"
    "|(failed \\(exitcode: -?\\d+\\).*"
        "|exits with return code = -?\\d+"
        "|^Error executing job with overrides.*"
        "|^Set the environment variable HYDRA_FULL_ERROR.*"
        "|srun: error: .*: (?:Exited with exit code \\d+|" SIGNAL ")"
        "|mpirun (?:detected that one or more processes exited|noticed that process rank).*)"
    "|(line \\d+: +\\d+ " SIGNAL ".*"
        "|^" SIGNAL "(?: \\(core dumped\\))? *$"
        "|Received \\S+ death signal.*"
        "|^(?:\\^C)*Detected KeyboardInterrupt, attempting graceful shutdown"
        "|Watchdog caught collective operation timeout.*"
        "|^ *what\\(\\): .*"
        "|Fatal Python error: .*"
        "|^\\S+\\.py: error: .*"
        "|^\\S*python\\S*: can't open file.*)"
    /* A line of source is indented, but ranks may print over each other. */
    "|(?:^(?:\\^C)*|^\\S.*?[\\] ]\\b(?<!except )|(?=(?:Syntax|Indentation)Error: ))"
        "((?:\\w+\\.)*(?:[A-Z]\\w*(?:Error|Exception|Interrupt)(?:\\(\\w+\\)(?=:))?|(?<!.)Exception)(?::.*)?$)"
    "|^((?:\\w+\\.)*[A-Z][a-z]\\w*(?:: .*)?|(?:\\w+\\.)+\\w+: .*)$"};
// clang-format on

/* The groups are in the order of enum failure_cause, from CAUSE_OUT_OF_MEMORY. */
static struct fixed_regex causes = {
    "((?i:out ?of ?memory|oom.kill)|MemoryError|RESOURCE_EXHAUSTED|ResourceExhaustedError|\\bOOM when"
    "|(?:Cannot|can't|[Uu]nable to) allocate|bad_alloc|_ALLOC_FAILED)"
    "|(No space left on device|Disk quota exceeded|disk is full)"
    "|(DUE TO TIME LIMIT)"
    "|(DUE TO (?:PREEMPTION|JOB REQUEUE))"
    "|(KeyboardInterrupt|CANCELLED AT \\S+ (?:\\*|DUE to SIGNAL)|death signal|SignalException|\\bTerminated\\b)"};

/* The groups are in the order of enum failure_weight. */
static struct fixed_regex weights = {
    "(ChildFailedError|CalledProcessError|Process(?:Raised|Exited)Exception)"
    "|(NCCL|Dist(?:Backend|Network|Store)Error|gloo|Connection (?:closed|reset) by|BrokenPipeError|SignalException"
    "|DataLoader worker \\(pid)"};

/* Every sign but a bare name holds one of these, and most lines hold none. */
static struct fixed_regex hints = {
    "[Ee]rror|xception|Traceback|Interrupt|File \"|\\.py:|\\*\\* |oom.kill|exit|mpirun|" SIGNAL
    "|death|Watchdog|what\\(|can't open|HYDRA"};

static struct fixed_regex training = {"train|torch|tensorflow|keras|jax|flax|cuda|nccl|transformers|lightning|"
                                      "deepspeed|sklearn|xgboost|lightgbm|attempting graceful shutdown"};

struct failure_line failure_sign_in(struct bytes line)
{
    struct failure_line found = {0};
    struct bytes prefix;
    found.has_rank = fixed_regex_find(&rank_prefix, line, &prefix) != 0;
    found.sign =
        (enum failure_sign)fixed_regex_find(&signs, bytes_from(line, found.has_rank ? prefix.len : 0), &found.text);
    found.text = bytes_trim(found.text);
    return found;
}

enum failure_sign failure_sign_of(struct bytes line)
{
    return fixed_regex_matches(&hints, line) ? failure_sign_in(line).sign : SIGN_NONE;
}

enum failure_cause failure_cause_in(struct bytes text)
{
    return (enum failure_cause)(CAUSE_ERROR + fixed_regex_find(&causes, text, &(struct bytes){0}));
}

enum failure_weight failure_weight_of(struct bytes exception)
{
    const int group = fixed_regex_find(&weights, exception, &(struct bytes){0});
    return group && failure_cause_in(exception) != CAUSE_OUT_OF_MEMORY ? (enum failure_weight)group : WEIGHT_EXCEPTION;
}

bool failure_mentions_training(struct bytes line)
{
    return fixed_regex_matches(&training, line);
}
