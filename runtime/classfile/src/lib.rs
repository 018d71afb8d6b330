//! Reads and checks class files.
