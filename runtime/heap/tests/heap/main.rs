//! Drives the heap as a VM would, with made-up classes and no Java.

mod config;
mod cycle;
mod model;
mod parallel;
mod references;
mod sizing;
mod unloading;
mod world;
