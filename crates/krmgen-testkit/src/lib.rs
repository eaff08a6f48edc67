//! Round-trip fuzzing, a local API server and the fixture runner.
