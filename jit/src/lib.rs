//! Compiles bytecode and its profile to relocatable machine code.
