//! aarch64. Compiled code keeps nothing in x19 to x27, so they carry the stub's own values across the call.

#[unsafe(naked)]
pub unsafe extern "C" fn call_c() {
    stub_body!(
        "stp x29, x30, [sp, #-16]!
         mov x29, sp
         ldr x9, [x21, #{free}]
         ldr x27, [x9]
         ldr x19, [x9, #{function}]
         ldr x20, [x9, #{signature}]
         ldr x22, [x9, #{buffer}]
         ldr x23, [x9, #{captured_state}]
         ldr x24, [x21, #{handles}]
         mov x10, #{in_c}
         str x29, [x21, #{top}]
         str x10, [x21, #{top} + 8]
         add x25, x21, #{is_safe}
         add x26, x21, #{requests}
         ldr w10, [x20, #{stack_words}]
         cbnz w10, 6f
      2: ldrb w10, [x20, #{is_critical}]
         cbnz w10, 3f
         ldrb w10, [x21, #{has_faulted}]
         cbnz w10, 7f
         mov w10, #1
         stlr w10, [x25]
         ldr w10, [x26]
         cbnz w10, 7f
      3: mov x8, x27
         blr x19
         str wzr, [x25]
         ldar w9, [x26]
         ldrb w10, [x20, #{needs_finishing}]
         ldr x11, [x21, #{exception}]
         orr x9, x9, x10
         orr x9, x9, x11
         cbnz x9, 5f
         ldrb w10, [x20, #{converts_result}]
         cbnz w10, 4f
      8: str x24, [x21, #{handles}]
     23: mov sp, x29
         ldp x29, x30, [sp], #16
         ret

      4: ldrb w10, [x20, #{result}]
         cmp w10, #{reference}
         b.eq 9f
         fmov x11, d0
         tst w0, #0xff
         cset w12, ne
         cmp w10, #{boolean}
         csel x11, x12, x11, eq
         sxtb w12, w0
         cmp w10, #{byte}
         csel x11, x12, x11, eq
         uxth w12, w0
         cmp w10, #{char}
         csel x11, x12, x11, eq
         sxth w12, w0
         cmp w10, #{short}
         csel x0, x12, x11, eq
         b 8b
      9: cbz x0, 8b
         tbnz x0, #0, 5f
         ldr x0, [x0]
         b 8b

      5: stp x0, x1, [sp, #-80]!
         stp d0, d1, [sp, #16]
         stp d2, d3, [sp, #32]
         stp x20, x22, [sp, #48]
         stp x23, x24, [sp, #64]
         mov x0, x21
         mov x1, sp
         bl {finish}
         mov x29, x1
         b 23b

      6: add x9, x9, #{stack}
         add x9, x9, x10, lsl #3
     22: ldp x11, x12, [x9, #-16]!
         stp x11, x12, [sp, #-16]!
         sub w10, w10, #2
         cbnz w10, 22b
         b 2b

      7: stp x0, x1, [sp, #-128]!
         stp x2, x3, [sp, #16]
         stp x4, x5, [sp, #32]
         stp x6, x7, [sp, #48]
         stp d0, d1, [sp, #64]
         stp d2, d3, [sp, #80]
         stp d4, d5, [sp, #96]
         stp d6, d7, [sp, #112]
         mov x0, x21
         bl {begin}
         ldp x2, x3, [sp, #16]
         ldp x4, x5, [sp, #32]
         ldp x6, x7, [sp, #48]
         ldp d0, d1, [sp, #64]
         ldp d2, d3, [sp, #80]
         ldp d4, d5, [sp, #96]
         ldp d6, d7, [sp, #112]
         ldp x0, x1, [sp], #128
         b 3b"
    )
}
