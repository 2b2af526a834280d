"""What an experiment will measure: its settings, instances and backends."""
