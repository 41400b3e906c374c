"""Each module here is a family. Its `cases()` yields what to time, at every size."""
