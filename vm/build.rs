//! Makes the executable stand in for `libjvm.so`, which the JDK's native libraries name and import from.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg-bins=-Wl,-soname,libjvm.so");
    // The cache tells builds apart by this.
    println!("cargo::rustc-link-arg-bins=-Wl,--build-id");
    for prefix in ["JVM_", "JNI_", "jio_"] {
        println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol={prefix}*");
    }
}
