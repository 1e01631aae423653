#include "net/aws/settings.h"

#include <ctype.h>

#include "base/property.h"
#include "base/text.h"
#include "net/aws/profiles.h"
#include "net/aws/variables.h"

enum {
    REGION_LENGTH_MAX = 63
};

static bool check_region(const char *region, Error *err)
{
    size_t length =
        strspn(region, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");

    if (length > 0 && length <= REGION_LENGTH_MAX && region[length] == '\0')
        return true;
    error_set(err, ERROR_USAGE, "\"%s\" is not the name of a region", region);
    return error_hint(err, "give one such as eu-west-1");
}

static bool read_profile(Arena *arena, AwsProfiles *profiles, AwsProfile *out, Error *err)
{
    return aws_profiles_read(arena, profiles, err) && aws_profiles_chosen(profiles, out, err);
}

bool aws_region(const char *given, Arena *arena, const char **out, Error *err)
{
    AwsProfiles profiles;
    AwsProfile profile;

    *out = given != NULL ? arena_text(arena, given) : aws_variable("AWS_REGION", arena);
    if (*out == NULL)
        *out = aws_variable("AWS_DEFAULT_REGION", arena);
    if (*out == NULL) {
        if (!read_profile(arena, &profiles, &profile, err))
            return false;
        *out = aws_profile_get(&profile, "region");
    }
    return *out == NULL || check_region(*out, err);
}

static bool find_in_profile(const char *service, Arena *arena, const char **out, Error *err)
{
    AwsProfiles profiles;
    AwsProfile profile;
    AwsProfile services = {0};
    char *key = arena_printf(arena, "%s.endpoint_url", service);

    if (!read_profile(arena, &profiles, &profile, err))
        return false;
    if (aws_is_true(aws_profile_get(&profile, "ignore_configured_endpoint_urls")))
        return true;
    const char *name = aws_profile_get(&profile, "services");

    if (name != NULL && !aws_profiles_services(&profiles, name, &services, err))
        return false;
    for (char *at = key; *at != '\0'; at++)
        *at = (char)tolower((unsigned char)*at);
    *out = aws_profile_get(&services, key);
    if (*out == NULL)
        *out = aws_profile_get(&profile, "endpoint_url");
    if (*out != NULL || aws_profile_get(&profile, key) == NULL)
        return true;
    /* A plugin of the old CLI read it there. To pass over it would send the data to AWS. */
    error_set(err, ERROR_USAGE, "the AWS profile %s has %s nested in itself", profile.name, key);
    return error_hint(err, "give endpoint_url unindented, or in a [services NAME] section");
}

bool aws_endpoint(const char *given, const char *service, Arena *arena, const char **out,
                  Error *err)
{
    *out = arena_optional_text(arena, given);
    if (*out != NULL || aws_is_true(aws_variable("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", arena)))
        return true;
    *out = aws_variable(arena_printf(arena, "AWS_ENDPOINT_URL_%s", service), arena);
    if (*out == NULL)
        *out = aws_variable("AWS_ENDPOINT_URL", arena);
    return *out != NULL || find_in_profile(service, arena, out, err);
}

const char *aws_host(const char *service, const char *region, Arena *arena)
{
    static const Property domains[] = {
        {"cn-", "amazonaws.com.cn"},    {"eusc-", "amazonaws.eu"},
        {"us-iso-", "c2s.ic.gov"},      {"us-isob-", "sc2s.sgov.gov"},
        {"us-isof-", "csp.hci.ic.gov"}, {"eu-isoe-", "cloud.adc-e.uk"},
    };
    const char *domain = "amazonaws.com";

    for (size_t i = 0; i < COUNT_OF(domains); i++) {
        if (text_starts_with(region, domains[i].key))
            domain = domains[i].value;
    }
    return arena_printf(arena, "%s.%s.%s", service, region, domain);
}
