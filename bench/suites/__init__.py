"""The benchmarks, by suite. The sweep has its own command and is not listed here."""

from . import defaults, deployment, features, peers, quality, resources, speed, threads

SUITES = {
    "speed": speed.BENCHMARKS,
    "peers": peers.BENCHMARKS,
    "resources": resources.BENCHMARKS,
    "parallel": threads.BENCHMARKS,
    "features": features.BENCHMARKS,
    "defaults": defaults.BENCHMARKS,
    "quality": quality.BENCHMARKS,
    "deployment": deployment.BENCHMARKS,
}
BENCHMARKS = {
    name: benchmark for suite in SUITES.values() for name, benchmark in suite.items()
}
