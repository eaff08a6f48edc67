//! Descriptors and config in, validated model out.
