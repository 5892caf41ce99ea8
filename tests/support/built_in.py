"""The public cases of the built-in suites, made once for all tests."""

from functools import cache

from dayshift.tasks.loading import find_suite


@cache
def public_cases(suite):
    return list(find_suite(suite)[0]().cases())
