"""From an endpoint to its provider."""

from dayshift.providers.base import Endpoint, Provider
from dayshift.providers.direct import DirectProvider


def connect(endpoint: Endpoint) -> Provider:
    """Safe to call from any thread. Sends nothing, but takes seconds when it first needs litellm."""
    if endpoint.transport == "direct":
        return DirectProvider(endpoint)
    from dayshift.providers.via_litellm import LitellmProvider

    return LitellmProvider(endpoint)
