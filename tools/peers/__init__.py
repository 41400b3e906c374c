"""The parts of tools/bench-peers."""
