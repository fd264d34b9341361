//! Tells the linker how to lay out the firmware.

fn main() {
    // Enough for every priority's deepest chain of calls at once, which no run has reached.
    let stack_kib = if cfg!(feature = "array") { 136 } else { 104 };
    println!("cargo::rustc-link-arg=--defsym=STACK_BYTES={}", stack_kib << 10);
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tz7link.x");
    println!("cargo::rerun-if-changed=memory.x");
}
