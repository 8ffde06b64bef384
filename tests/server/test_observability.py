import json
from pathlib import Path

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from pixelwright.server.records import redact
from tests.server.serving import connect_http, http_server, loopback_peer
from tests.support import connect_stdio, error_of


async def test_failures_are_logged_redacted_capped_and_on_one_line():
    env = {
        "LOGS_DIR": "logs",
        "LOG_TOOL_FAILURE_PAYLOADS": "yes",
        "LOG_TOOL_FAILURE_PAYLOAD_MAX_BYTES": 300,
    }
    arguments = {"apiKey": "hunter2", "text": 'a\n{"level": "forged"}' + "é" * 400}
    async with connect_stdio(env) as client:
        await client.call_tool("pixoo_display_text", {"text": "Hi", "push": False})
        failure = error_of(await client.call_tool("pixoo_display_text", arguments))
    (file,) = Path("logs").iterdir()
    log = file.read_text(encoding="utf-8")
    good, bad = map(json.loads, log.splitlines())
    assert (good["level"], good["tool"], good["outcome"]) == ("info", "pixoo_display_text", "ok")
    assert "arguments" not in good
    assert (bad["outcome"], bad["request_id"]) == (
        "invalid_arguments",
        failure["data"]["requestId"],
    )
    assert bad["arguments"].startswith('{"apiKey": "[redacted]"')
    assert len(bad["arguments"].encode()) < 330
    assert "hunter2" not in log


def test_redaction_reaches_addresses_and_json_text():
    source = {"url": "https://me:pw@x.example/a?key=1", "headers": {"X-Any": "1"}}
    assert redact({"data": [source], "more": json.dumps(source), "text": "kept?"}) == {
        "data": [{"url": "https://[redacted]@x.example/a?[redacted]", "headers": "[redacted]"}],
        "more": "[redacted]",
        "text": "kept?",
    }


async def test_traces_metrics_and_logs_reach_a_collector():
    with loopback_peer() as (collector, received):
        env = {
            "OTEL_ENABLED": "true",
            "OTEL_EXPORTER_OTLP_ENDPOINT": collector,
            "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT": f"{collector}/own-logs",
            "OTEL_SERVICE_NAME": "hallway",
            "MCP_LOG_LEVEL": "warning",
        }
        with http_server(**env) as base:
            async with connect_http(base) as client:
                await client.call_tool("pixoo_display_text", {"text": "Hi", "push": False})
                await client.call_tool("pixoo_display_text", {"text": "Hi"})

    def sent(path, message):
        return message.FromString(b"".join(body for to, body in received if to == path))

    traces = sent("/v1/traces", ExportTraceServiceRequest).resource_spans
    spans = [span for batch in traces for scope in batch.scope_spans for span in scope.spans]
    calls = [span for span in spans if span.name == "tools/call pixoo_display_text"]
    assert [span.status.code == span.status.STATUS_CODE_ERROR for span in calls] == [False, True]
    assert "hallway" in [pair.value.string_value for pair in traces[0].resource.attributes]

    scopes = sent("/v1/metrics", ExportMetricsServiceRequest).resource_metrics[-1].scope_metrics
    (metric,) = (m for s in scopes for m in s.metrics if m.name == "pixelwright.tool.duration")
    counts = {
        next(a.value.string_value for a in point.attributes if a.key == "outcome"): point.count
        for point in metric.histogram.data_points
    }
    assert counts == {"ok": 1, "no_device_configured": 1}

    (logs,) = sent("/own-logs", ExportLogsServiceRequest).resource_logs
    assert logs.scope_logs[0].log_records[0].body.string_value == "call failed"
