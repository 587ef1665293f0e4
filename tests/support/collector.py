"""An OTLP collector on loopback, which keeps what it is sent."""

from concurrent.futures import ThreadPoolExecutor

import grpc
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import (
    ExportMetricsServiceRequest,
)
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

_PACKAGE = "opentelemetry.proto.collector"


class Collector:
    def __init__(self):
        self.trace_exports, self.metric_exports = [], []
        self._server = grpc.server(
            ThreadPoolExecutor(1),
            [
                _keeping(f"{_PACKAGE}.trace.v1.TraceService", self.trace_exports),
                _keeping(f"{_PACKAGE}.metrics.v1.MetricsService", self.metric_exports),
            ],
        )
        port = self._server.add_insecure_port("127.0.0.1:0")
        self.env = {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{port}"}

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop(None)

    def spans(self):
        return [
            span
            for export in self.trace_exports
            for resource in ExportTraceServiceRequest.FromString(export).resource_spans
            for scope in resource.scope_spans
            for span in scope.spans
        ]

    def metrics(self):
        """The latest state of each, by name."""
        return {
            metric.name: metric
            for export in self.metric_exports
            for resource in ExportMetricsServiceRequest.FromString(export).resource_metrics
            for scope in resource.scope_metrics
            for metric in scope.metrics
        }


def _keeping(service, exports):
    def export(body, context):
        exports.append(body)
        return b""

    handlers = {"Export": grpc.unary_unary_rpc_method_handler(export)}
    return grpc.method_handlers_generic_handler(service, handlers)
