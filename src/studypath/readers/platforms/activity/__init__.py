"""The activity logs of learning platforms. Each reader yields acts, which an ingest turns into events."""
