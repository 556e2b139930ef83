// A range of code ends with a branch, whose bytes count too. No other instruction is decoded.
#include "reader/perf/internal.h"

enum { MACHINE_X86 = 3, MACHINE_X86_64 = 62 };

#define FIXED_SIZE 4

static bool is_x86_prefix(uint8_t byte)
{
	return (byte & 0xf0) == 0x40 || (byte & 0xfc) == 0x64 || (byte & 0xfe) == 0xf2 ||
	       (byte & 0xe7) == 0x26;
}

// The operand of an indirect jump or call: a ModRM byte, perhaps an index byte, and a displacement.
static size_t x86_operand_size(uint8_t modrm, uint8_t index)
{
	unsigned mode = modrm >> 6;
	bool has_index = mode != 3 && (modrm & 7) == 4;
	bool has_no_base = mode == 0 && ((has_index ? index : modrm) & 7) == 5;
	size_t size = has_index ? 2 : 1;
	if (mode == 1)
		return size + 1;
	return mode == 2 || has_no_base ? size + 4 : size;
}

static size_t x86_size_without_prefixes(const uint8_t *code)
{
	if ((code[0] & 0xf0) == 0x70 || (code[0] & 0xfc) == 0xe0) // Short conditional jumps.
		return 2;
	switch (code[0]) {
	case 0xeb: // A short jump.
		return 2;
	case 0xc2: // A return that pops arguments.
		return 3;
	case 0xe8: // A call or a jump.
	case 0xe9:
		return 5;
	case 0x0f: // A long conditional jump, or else a system call.
		return (code[1] & 0xf0) == 0x80 ? 6 : 2;
	case 0xff:
		return 1 + x86_operand_size(code[1], code[2]);
	default:
		return 1;
	}
}

size_t perf_branch_size(uint32_t machine, struct span code)
{
	if (machine != MACHINE_X86 && machine != MACHINE_X86_64)
		return FIXED_SIZE;
	uint8_t bytes[16] = {0};
	memcpy(bytes, code.data, MIN(code.size, sizeof bytes - 3));
	size_t prefixes = 0;
	while (is_x86_prefix(bytes[prefixes]))
		prefixes++;
	return prefixes + x86_size_without_prefixes(bytes + prefixes);
}
