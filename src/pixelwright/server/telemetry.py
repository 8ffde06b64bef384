"""OpenTelemetry export, which needs the `otel` extra. The MCP SDK makes the spans."""

import logging
from contextlib import ExitStack

from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.logs import Logger, SeverityNumber
from opentelemetry.metrics import set_meter_provider
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import set_tracer_provider

from pixelwright.server.logs import facts_of
from pixelwright.settings import Settings
from pixelwright.version import __version__

# A collector that is down must not hold up shutdown for long.
_EXPORT_SECONDS = 2


def start_exporting(settings: Settings, closing: ExitStack) -> None:
    """Export until `closing` closes, which flushes."""
    base = (settings.otel_endpoint or "").rstrip("/")
    resource = Resource.create(
        {"service.name": settings.otel_service_name, "service.version": __version__}
    )
    if endpoint := settings.otel_traces_endpoint or (base and f"{base}/v1/traces"):
        traces = TracerProvider(resource=resource, shutdown_on_exit=False)
        span_exporter = OTLPSpanExporter(endpoint, timeout=_EXPORT_SECONDS)
        traces.add_span_processor(BatchSpanProcessor(span_exporter))
        set_tracer_provider(traces)
        closing.callback(traces.shutdown)
    if endpoint := settings.otel_metrics_endpoint or (base and f"{base}/v1/metrics"):
        metric_exporter = OTLPMetricExporter(endpoint, timeout=_EXPORT_SECONDS)
        reader = PeriodicExportingMetricReader(metric_exporter)
        metrics = MeterProvider([reader], resource, shutdown_on_exit=False)
        set_meter_provider(metrics)
        closing.callback(metrics.shutdown)
    if settings.otel_logs_endpoint:
        logs = LoggerProvider(resource, shutdown_on_exit=False)
        log_exporter = OTLPLogExporter(settings.otel_logs_endpoint, timeout=_EXPORT_SECONDS)
        logs.add_log_record_processor(BatchLogRecordProcessor(log_exporter))
        logging.getLogger("pixelwright").addHandler(_Forwarder(logs.get_logger("pixelwright")))
        closing.callback(logs.shutdown)


class _Forwarder(logging.Handler):
    def __init__(self, destination: Logger) -> None:
        super().__init__()
        self._destination = destination

    def emit(self, record: logging.LogRecord) -> None:
        # Python's levels go 10, 20 … 50 where OpenTelemetry's go 5, 9 … 21.
        severity = SeverityNumber(min(record.levelno // 10, 5) * 4 + 1)
        self._destination.emit(
            body=record.getMessage(),
            severity_text=record.levelname,
            severity_number=severity,
            attributes=facts_of(record),
        )
