"""From what was played to a result: its summary, snapshots and pictures."""
