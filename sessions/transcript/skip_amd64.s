#include "textflag.h"

// SPLAT fills X with the low byte of AX.
#define SPLAT(X) \
	IMULL  $0x01010101, AX \
	MOVD   AX, X           \
	PSHUFD $0, X, X

// PROBE sets each byte of X to all ones where the byte at AT, with the case bit, equals WANT.
#define PROBE(AT, WANT, X) \
	MOVOU   AT, X   \
	POR     X3, X   \
	PCMPEQB WANT, X

// func skipVectors(a, b, c []byte, x, y, z byte) int
TEXT ·skipVectors(SB), NOSPLIT, $0-88
	MOVQ    a_base+0(FP), SI
	MOVQ    a_len+8(FP), CX
	MOVQ    b_base+24(FP), DI
	MOVQ    c_base+48(FP), DX
	MOVBLZX x+72(FP), AX
	SPLAT(X0)
	MOVBLZX y+73(FP), AX
	SPLAT(X1)
	MOVBLZX z+74(FP), AX
	SPLAT(X2)
	MOVL    $0x20, AX
	SPLAT(X3)
	ANDQ    $-32, CX
	XORQ    BX, BX

loop:
	CMPQ     BX, CX
	JGE      done
	PROBE(0(SI)(BX*1), X0, X4)
	PROBE(0(DI)(BX*1), X1, X5)
	PROBE(0(DX)(BX*1), X2, X6)
	PROBE(16(SI)(BX*1), X0, X7)
	PROBE(16(DI)(BX*1), X1, X8)
	PROBE(16(DX)(BX*1), X2, X9)
	PAND     X5, X4
	PAND     X6, X4
	PAND     X8, X7
	PAND     X9, X7
	POR      X7, X4
	PMOVMSKB X4, AX
	TESTL    AX, AX
	JNZ      done
	ADDQ     $32, BX
	JMP      loop

done:
	MOVQ BX, ret+80(FP)
	RET
