/* Everything runs from DDR, where the boot loader puts it. */
MEMORY {
    DDR : ORIGIN = 0x00100000, LENGTH = 63M
}

REGION_ALIAS("VECTORS", DDR);
REGION_ALIAS("CODE", DDR);
REGION_ALIAS("DATA", DDR);
REGION_ALIAS("STACKS", DDR);
REGION_ALIAS("OCM", DDR);

_pack_stacks = 1;

/* Interrupts run on this stack too. build.rs gives its size. */
_sys_stack_size = STACK_BYTES;

/* A processor exception stores its reason from its own stack. The other modes are never entered. */
_abt_stack_size = 4K;
_und_stack_size = 4K;
_svc_stack_size = 64;
_hyp_stack_size = 64;
