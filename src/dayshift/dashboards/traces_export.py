"""Sends a campaign's spans over OTLP, in the background. No collector, dead or slow, holds a run up."""

import contextlib
import logging
import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Self

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter, SpanExportResult

from dayshift import __version__
from dayshift.dashboards.traces import CampaignSpans
from dayshift.dashboards.traces_settings import text_is_wanted
from dayshift.orchestrator.progress import Progress
from dayshift.store.writer import RunWriter

QUEUE_SPANS = 16_384
"""The SDK's 2,048 is under a second of a fast campaign."""
SCHEDULE_DELAY_MS = 1000
SILENCE_S = 3.0
"""At the end, a collector that has left a batch unanswered for so long is given up on."""
FLUSH_S = 10.0


class _Delivery(SpanExporter):
    """The OTLP exporter, and how it is faring."""

    def __init__(self) -> None:
        self.delivered = 0
        self.complaint: str | None = None
        """Why the latest batch has not arrived."""
        self._sent_at = math.inf
        self._otlp = OTLPSpanExporter()

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        self._sent_at = time.monotonic()
        result = self._otlp.export(spans)
        self._sent_at = math.inf
        if result is SpanExportResult.SUCCESS:
            self.delivered += len(spans)
            self.complaint = None
        return result

    @property
    def is_failing(self) -> bool:
        return self.complaint is not None or time.monotonic() - self._sent_at > SILENCE_S

    def shutdown(self) -> None:
        self._otlp.shutdown()  # type: ignore[no-untyped-call]


class _Complaints(logging.Handler):
    """Keeps the SDK's log, a line for each retry, off the terminal."""

    delivery: _Delivery | None = None

    def emit(self, record: logging.LogRecord) -> None:
        from_exporter = record.name.startswith("opentelemetry.exporter")
        if self.delivery and from_exporter and self.delivery.complaint is None:
            self.delivery.complaint = record.getMessage()


class TraceExport:
    def __init__(self, note: Callable[[str], None]) -> None:
        self._note = note
        self._complaints = _Complaints(logging.WARNING)
        self._flushing: threading.Thread | None = None

    def __enter__(self) -> Self:
        logging.getLogger("opentelemetry").addHandler(self._complaints)
        return self

    @contextlib.contextmanager
    def watching(self, progress: Progress, writer: RunWriter) -> Iterator[None]:
        try:
            self._delivery = self._complaints.delivery = _Delivery()
            provider = _provider(self._delivery)
        except Exception as error:
            self._note(f"No traces are sent, as an OTEL_* variable is wrong: {error}")
            yield
            return
        tracer = provider.get_tracer("dayshift", __version__)
        self._spans = CampaignSpans(tracer, progress, writer.projection, text_is_wanted())
        writer.listeners.append(self._spans)
        try:
            yield
        finally:
            self._spans.close()
            # The last batches leave while the run folder is being sealed.
            self._flushing = threading.Thread(target=provider.shutdown, name="traces", daemon=True)
            self._flushing.start()

    def __exit__(self, *_: object) -> None:
        if self._flushing:
            give_up_at = time.monotonic() + FLUSH_S
            with contextlib.suppress(KeyboardInterrupt):
                while (
                    self._flushing.is_alive()
                    and not self._delivery.is_failing
                    and time.monotonic() < give_up_at
                ):
                    self._flushing.join(0.02)
            self._tell_of_losses()
            if self._flushing.is_alive():
                self._delivery.shutdown()
                return  # the handler stays, for what the abandoned thread may still log
        logging.getLogger("opentelemetry").removeHandler(self._complaints)

    def _tell_of_losses(self) -> None:
        if failure := self._spans.failure:
            self._note(f"Some spans could not be made: {type(failure).__name__}: {failure}")
        made = self._spans.sampled
        if lost := made - self._delivery.delivered:
            why = self._delivery.complaint or "It was too slow, or away for a time."
            self._note(f"{lost:,} of {made:,} spans did not reach the collector. {why}")


def _provider(exporter: SpanExporter) -> TracerProvider:
    """Never the global one, which belongs to the program that Dayshift may be running in."""
    service = Resource.create({"service.name": "dayshift", "service.version": __version__})
    provider = TracerProvider(resource=service.merge(OTELResourceDetector().detect()), shutdown_on_exit=False)
    batches = BatchSpanProcessor(
        exporter,
        max_queue_size=_unless_set("OTEL_BSP_MAX_QUEUE_SIZE", QUEUE_SPANS),
        schedule_delay_millis=_unless_set("OTEL_BSP_SCHEDULE_DELAY", SCHEDULE_DELAY_MS),
    )
    provider.add_span_processor(batches)
    return provider


def _unless_set(variable: str, default: int) -> int | None:
    return None if os.environ.get(variable) else default
