//! x86-64. Compiled code keeps nothing in rbx and r12 to r14, so they carry the stub's own values across the call.

/// Eight in al is a valid bound on the vector registers of any variadic call.
#[unsafe(naked)]
pub unsafe extern "C" fn call_c() {
    stub_body!(
        "push rbp
         mov rbp, rsp
         mov rax, [r15 + {free}]
         mov r11, [rax + {function}]
         mov r12, [rax + {signature}]
         mov r13, [rax + {buffer}]
         mov r14, [rax + {captured_state}]
         mov rbx, [r15 + {handles}]
         mov [r15 + {top}], rbp
         mov qword ptr [r15 + {top} + 8], {in_c}
         mov r10d, [r12 + {stack_words}]
         test r10d, r10d
         jnz 6f
      2: cmp byte ptr [r12 + {is_critical}], 0
         jne 3f
         cmp byte ptr [r15 + {has_faulted}], 0
         jne 7f
         mov dword ptr [r15 + {is_safe}], 1
         cmp dword ptr [r15 + {requests}], 0
         jne 7f
      3: mov eax, 8
         call r11
         mov dword ptr [r15 + {is_safe}], 0
         mov ecx, [r15 + {requests}]
         movzx esi, byte ptr [r12 + {needs_finishing}]
         or ecx, esi
         or rcx, [r15 + {exception}]
         jnz 5f
         cmp byte ptr [r12 + {converts_result}], 0
         jne 4f
      8: mov [r15 + {handles}], rbx
         leave
         ret

      4: movzx ecx, byte ptr [r12 + {result}]
         cmp ecx, {reference}
         je 9f
         movzx esi, al
         movq rdx, xmm0
         cmp ecx, {boolean}
         jne 22f
         xor eax, eax
         test esi, esi
         setne al
         jmp 8b
     22: movsx esi, al
         cmp ecx, {byte}
         cmove rdx, rsi
         movzx esi, ax
         cmp ecx, {char}
         cmove rdx, rsi
         movsx esi, ax
         cmp ecx, {short}
         cmove rdx, rsi
         mov rax, rdx
         jmp 8b
      9: test rax, rax
         jz 8b
         test al, 1
         jnz 5f
         mov rax, [rax]
         jmp 8b

      5: push rbx
         push r14
         push r13
         push r12
         sub rsp, 32
         movq qword ptr [rsp], xmm0
         movq qword ptr [rsp + 8], xmm1
         push rdx
         push rax
         mov rdi, r15
         mov rsi, rsp
         call {finish}
         mov rsp, rdx
         pop rbp
         ret

      6: push qword ptr [rax + r10 * 8 + {stack} - 8]
         dec r10d
         jnz 6b
         jmp 2b

      7: .irp register, rdi, rsi, rdx, rcx, r8, r9, r11, r11
         push \\register
         .endr
         sub rsp, 64
         .irp number, 0, 1, 2, 3, 4, 5, 6, 7
         movq qword ptr [rsp + 8 * \\number], xmm\\number
         .endr
         mov rdi, r15
         call {begin}
         .irp number, 0, 1, 2, 3, 4, 5, 6, 7
         movq xmm\\number, qword ptr [rsp + 8 * \\number]
         .endr
         add rsp, 64
         .irp register, r11, r11, r9, r8, rcx, rdx, rsi, rdi
         pop \\register
         .endr
         jmp 3b"
    )
}
