//! Model in, files in memory out.
