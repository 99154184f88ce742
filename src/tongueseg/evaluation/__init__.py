"""Metrics, statistics, latency and the report."""
