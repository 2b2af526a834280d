"""Timed runs, audits, batches and long counts, on this machine or on a cluster."""
