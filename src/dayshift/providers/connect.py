"""From an endpoint to its provider."""

from dayshift.providers.base import Endpoint, Provider
from dayshift.providers.direct import DirectProvider
from dayshift.providers.service import ServiceProvider


def connect(endpoint: Endpoint) -> Provider:
    """Safe to call from any thread. Sends nothing, but takes seconds when it first needs litellm."""
    if endpoint.service:
        return ServiceProvider(endpoint)
    if endpoint.transport == "direct":
        return DirectProvider(endpoint)
    from dayshift.providers.via_litellm import LitellmProvider

    return LitellmProvider(endpoint)
