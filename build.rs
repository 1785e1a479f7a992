//! Rebuilds when a folder that is embedded in the binary gains or loses a file.

fn main() {
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=static");
}
