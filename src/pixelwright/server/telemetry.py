"""OpenTelemetry export. The MCP SDK makes the spans, and records.py the metrics."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from pixelwright import __version__
from pixelwright.errors import InvalidSetting
from pixelwright.server.logs import facts_of
from pixelwright.settings import Settings

if TYPE_CHECKING:
    from opentelemetry._logs import Logger
    from opentelemetry.sdk.resources import Resource

# A collector that is down must not hold up shutdown for long.
_EXPORT_SECONDS = 2


@contextmanager
def exporting(settings: Settings) -> Iterator[None]:
    """Export while inside, and flush on the way out."""
    with ExitStack() as providers:
        if settings.otel_enabled:
            _start(settings, providers)
        yield


def _start(settings: Settings, providers: ExitStack) -> None:
    base = (settings.otel_endpoint or "").rstrip("/")
    traces = settings.otel_traces_endpoint or (base and f"{base}/v1/traces")
    metrics = settings.otel_metrics_endpoint or (base and f"{base}/v1/metrics")
    if not (traces or metrics or settings.otel_logs_endpoint):
        logging.getLogger("pixelwright.server").warning(
            "OTEL_ENABLED is set but OTEL_EXPORTER_OTLP_ENDPOINT is not, so nothing is exported"
        )
        return
    if not (find_spec("opentelemetry.sdk") and find_spec("opentelemetry.exporter")):
        raise InvalidSetting(
            "OTEL_ENABLED needs the `otel` extra.",
            hint='In the clone, run: pip install ".[otel]"',
        )
    from opentelemetry.sdk.resources import Resource

    resource = Resource.create(
        {"service.name": settings.otel_service_name, "service.version": __version__}
    )
    if traces:
        _export_traces(traces, resource, providers)
    if metrics:
        _export_metrics(metrics, resource, providers)
    if settings.otel_logs_endpoint:
        _export_logs(settings.otel_logs_endpoint, resource, providers)


def _export_traces(endpoint: str, resource: "Resource", providers: ExitStack) -> None:
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from opentelemetry.trace import set_tracer_provider

    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    exporter = OTLPSpanExporter(endpoint, timeout=_EXPORT_SECONDS)
    provider.add_span_processor(BatchSpanProcessor(exporter))
    set_tracer_provider(provider)
    providers.callback(provider.shutdown)


def _export_metrics(endpoint: str, resource: "Resource", providers: ExitStack) -> None:
    from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
    from opentelemetry.metrics import set_meter_provider
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader

    reader = PeriodicExportingMetricReader(OTLPMetricExporter(endpoint, timeout=_EXPORT_SECONDS))
    provider = MeterProvider([reader], resource, shutdown_on_exit=False)
    set_meter_provider(provider)
    providers.callback(provider.shutdown)


def _export_logs(endpoint: str, resource: "Resource", providers: ExitStack) -> None:
    from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
    from opentelemetry.sdk._logs import LoggerProvider
    from opentelemetry.sdk._logs.export import BatchLogRecordProcessor

    provider = LoggerProvider(resource, shutdown_on_exit=False)
    exporter = OTLPLogExporter(endpoint, timeout=_EXPORT_SECONDS)
    provider.add_log_record_processor(BatchLogRecordProcessor(exporter))
    logging.getLogger("pixelwright").addHandler(_Forwarder(provider.get_logger("pixelwright")))
    providers.callback(provider.shutdown)


class _Forwarder(logging.Handler):
    def __init__(self, destination: "Logger") -> None:
        super().__init__()
        self._destination = destination

    def emit(self, record: logging.LogRecord) -> None:
        from opentelemetry._logs import SeverityNumber

        # Python's levels go 10, 20 … 50 where OpenTelemetry's go 5, 9 … 21.
        severity = SeverityNumber(min(record.levelno // 10, 5) * 4 + 1)
        self._destination.emit(
            body=record.getMessage(),
            severity_text=record.levelname,
            severity_number=severity,
            attributes=facts_of(record),
        )
