/* At exit OpenBLAS would free its buffers and forget its kernels, under threads that still use them.
 * It has no threads of its own here, and is never unloaded. */
SECTIONS { /DISCARD/ : { *openblas*.a:*(.fini_array .fini_array.*) } } INSERT BEFORE .fini_array;
