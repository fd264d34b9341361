/* QEMU's mps2-an386. `cargo xtask cortex-m` checks how little of this is used. */
MEMORY {
    FLASH : ORIGIN = 0x00000000, LENGTH = 1M
    RAM : ORIGIN = 0x20000000, LENGTH = 256K
}
