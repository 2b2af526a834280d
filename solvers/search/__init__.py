"""What backends share: shards, threads, splitting, and the bases of their searches."""
