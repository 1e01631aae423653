#include "net/aws/chain.h"

#include "base/log.h"
#include "net/aws/key_process.h"
#include "net/aws/metadata.h"
#include "net/aws/sts.h"

struct AwsChain {
    Arena arena;
    const char *region;
    AwsKeyCall call;
    const AwsSource *_Atomic source; /* NULL until it is chosen */
    bool has_given_keys;
};

AwsChain *aws_chain_create(const char *region, Patience *patience)
{
    AwsChain *chain = NEW(AwsChain);

    chain->region = arena_optional_text(&chain->arena, region);
    chain->call = (AwsKeyCall){.client = http_client_create(), .patience = patience};
    return chain;
}

void aws_chain_free(AwsChain *chain)
{
    if (chain == NULL)
        return;
    http_client_free(chain->call.client);
    http_reply_free(&chain->call.reply);
    arena_free(&chain->arena);
    free(chain);
}

static bool fetch_from(AwsKeyCall *call, const AwsSource *source, Arena *arena, AwsKeys *out,
                       Error *err)
{
    AwsKeys caller;

    switch (source->kind) {
    case AWS_SOURCE_VARIABLES:
        return aws_source_read_variables(arena, out, err);
    case AWS_SOURCE_PROFILE:
        return aws_source_read_profile(source->profile, arena, out, err);
    case AWS_SOURCE_PROCESS:
        return aws_key_process_run(source->command, call->patience, arena, out, err);
    case AWS_SOURCE_ROLE:
        if (!fetch_from(call, source->caller, arena, &caller, err))
            return error_wrap(err, "%s", source->caller->origin);
        return aws_sts_assume_role(call, source, &caller, arena, out, err);
    case AWS_SOURCE_WEB_IDENTITY:
        return aws_sts_assume_web_role(call, source, arena, out, err);
    case AWS_SOURCE_CONTAINER:
        return aws_metadata_container_keys(call, source, arena, out, err);
    case AWS_SOURCE_INSTANCE:
        return aws_metadata_instance_keys(call, source, arena, out, err);
    }
    UNREACHABLE();
}

static bool explain_absence(Error *err)
{
    Error last = *err;

    error_set(err, ERROR_FATAL,
              "no AWS credentials found in the variables, the profile, the container or the "
              "instance (%s)",
              last.message);
    return error_hint(err, "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE; or %s",
                      last.hint);
}

static bool choose(AwsChain *chain, Error *err)
{
    AwsSource *source = ARENA_NEW(&chain->arena, AwsSource);

    if (!aws_source_choose(chain->region, &chain->arena, source, err))
        return source->is_last_resort ? explain_absence(err)
                                      : error_wrap(err, "cannot get AWS keys");
    chain->source = source;
    return true;
}

bool aws_chain_fetch(AwsChain *chain, Arena *arena, AwsKeys *out, Error *err)
{
    if (chain->source == NULL && !choose(chain, err))
        return false;
    const AwsSource *source = chain->source;

    if (fetch_from(&chain->call, source, arena, out, err)) {
        log_debug("got AWS keys from %s", source->origin);
        chain->has_given_keys = true;
        return true;
    }
    if (chain->has_given_keys)
        err->kind = ERROR_RETRY;
    if (source->is_last_resort && err->kind != ERROR_RETRY)
        return explain_absence(err);
    return error_wrap(err, "cannot get AWS keys from %s", source->origin);
}

const char *aws_chain_origin(AwsChain *chain, Arena *arena)
{
    const AwsSource *source = chain->source;

    return arena_text(arena, source != NULL ? source->origin : "AWS's usual places");
}
