"""Prometheus metrics. Their labels name routes, never addresses, which hold ids."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from studypath.web.site import Site

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    def __init__(self, site: Site) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("studypath_requests", "Requests answered.", ("route", "status"), registry=registry)
        self._seconds = Histogram(
            "studypath_request_seconds", "Time to answer.", ("route",), buckets=_SECONDS, registry=registry
        )
        self.events = Counter("studypath_events", "New events stored through /api/v1/events.", registry=registry)
        model = Gauge("studypath_model_version", "The model in use; 0 before the first build.", registry=registry)
        model.set_function(lambda: site.live.fallback or site.workspace.version or site.store.head().model or 0)

    def answered(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def text(self) -> bytes:
        return generate_latest(self.registry)
