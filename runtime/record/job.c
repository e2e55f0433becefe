/* SPDX-License-Identifier: MIT */
/* Knows the job step and the rank from what Open MPI, MPICH and Slurm put in the environment. */
#include "record/job.h"

#include <stddef.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

enum { MAX_JOB_VARIABLES = 4 };

struct launcher {
    const char *rank;
    const char *job[MAX_JOB_VARIABLES]; /* equal in all ranks; at least one must be set */
    bool (*applies)(char *const *environment);
};

/* What follows `prefix` in `text`, or NULL. */
static const char *after_prefix(const char *text, const char *prefix)
{
    for (; *prefix != '\0'; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

/* NULL if the variable is unset or empty. */
static const char *value_of(char *const *environment, const char *name)
{
    for (; environment != NULL && *environment != NULL; environment++) {
        const char *rest = after_prefix(*environment, name);
        if (rest != NULL && rest[0] == '=')
            return rest[1] != '\0' ? rest + 1 : NULL;
    }
    return NULL;
}

/* Negative unless the text is a decimal number that fits. */
static int32_t number_of(const char *text)
{
    if (text == NULL)
        return -1;
    int64_t number = 0;
    for (; *text != '\0'; text++) {
        number = number * 10 + (*text - '0');
        if (*text < '0' || *text > '9' || number > INT32_MAX)
            return -1;
    }
    return (int32_t)number;
}

/* FNV-1a, over the terminator too, so that "1", "23" and "12", "3" differ. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    while (*text++ != '\0');
    return hash;
}

/* A batch script has a task number but no step. An interactive shell has a terminal or one of the
 * special steps just under 2^32, and each command typed there is a run of its own. */
static bool in_slurm_step(char *const *environment)
{
    return number_of(value_of(environment, "SLURM_STEP_ID")) >= 0 &&
           value_of(environment, "SLURM_PTY_PORT") == NULL;
}

static bool pmix_is_not_slurms(char *const *environment)
{
    const char *name = value_of(environment, "PMIX_NAMESPACE");
    return name != NULL && after_prefix(name, "slurm.") == NULL;
}

/* mpirun starts its daemons with srun, and the ranks inherit the daemon's task number. So MPI's
 * own variables come before Slurm's. Open MPI 4's job id has 16 bits of entropy, and its transport
 * key has 128. */
static const struct launcher launchers[] = {
    {"OMPI_COMM_WORLD_RANK",
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"},
     NULL},
    {"PMIX_RANK", {"PMIX_NAMESPACE"}, pmix_is_not_slurms},
    {"PMI_RANK", {"I_MPI_HYDRA_UUID", "PMI_KVSNAME"}, NULL},
    {"SLURM_PROCID",
     {"SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_RESTART_COUNT", "SLURM_STEP_ID"},
     in_slurm_step},
    {"PMI_RANK", {"PMI_JOBID"}, NULL},
};

static bool hash_job(const struct launcher *launcher, char *const *environment, uint64_t *hash)
{
    bool named = false;
    *hash = HASH_START;
    for (size_t i = 0; i < MAX_JOB_VARIABLES && launcher->job[i] != NULL; i++) {
        const char *value = value_of(environment, launcher->job[i]);
        named |= value != NULL;
        *hash = hash_text(*hash, value != NULL ? value : "");
    }
    return named;
}

/* People pick a run by the first digits of its id, so every bit must depend on the whole name. */
static uint64_t id_from_hash(uint64_t hash)
{
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    hash ^= hash >> 29;
    return hash != 0 ? hash : 1;
}

bool job_identify(char *const *environment, uint64_t *run_id, int32_t *rank)
{
    for (size_t i = 0; i < sizeof launchers / sizeof launchers[0]; i++) {
        const struct launcher *launcher = &launchers[i];
        const int32_t number = number_of(value_of(environment, launcher->rank));
        uint64_t hash;
        if (number < 0 || (launcher->applies != NULL && !launcher->applies(environment)) ||
            !hash_job(launcher, environment, &hash))
            continue;
        *run_id = id_from_hash(hash);
        *rank = number;
        return true;
    }
    return false;
}
