"""The parts of tools/bench-sweep."""
