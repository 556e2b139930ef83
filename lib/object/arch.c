// arch.c: the names that -arch takes, and each format's number for them.
#include "object/internal.h"

static const struct arch {
	const char *names[5]; // The usual one first.
	uint32_t elf, macho, coff;
} arches[] = {
	{{"x86_64", "amd64", "x86_64h"}, 62, 0x01000007, 0x8664},
	{{"i386", "i486", "i586", "i686"}, 3, 7, 0x14c},
	{{"arm64", "aarch64", "arm64e", "aarch64_be"}, 183, 0x0100000c, 0xaa64},
	{{"arm64ec"}, .coff = 0xa641},
	{{"arm64_32", "aarch64_32"}, .macho = 0x0200000c},
	{{"arm", "armv6", "armv7", "armv7s", "armv7k"}, 40, 12, 0x1c4},
	{{"ppc", "powerpc", "ppc32"}, 20, 18},
	{{"ppc64", "powerpc64", "ppc64le", "powerpc64le"}, 21, 0x01000012},
	{{"s390x", "systemz"}, 22},
	{{"riscv", "riscv32", "riscv64"}, 243},
	{{"mips", "mipsel", "mips64", "mips64el"}, 8},
	{{"loongarch", "loongarch32", "loongarch64"}, 258},
	{{"sparcv9", "sparc64"}, 43},
};

const char *arch_of_object(const struct object *object)
{
	for (const struct arch *arch = arches; arch < arches + COUNT_OF(arches); arch++) {
		uint32_t machine = object->format == OBJECT_ELF     ? arch->elf
		                   : object->format == OBJECT_MACHO ? arch->macho
		                                                    : arch->coff;
		if (machine && machine == object->machine)
			return arch->names[0];
	}
	return NULL;
}

const char *arch_of_name(const char *name)
{
	for (const struct arch *arch = arches; arch < arches + COUNT_OF(arches); arch++)
		for (size_t i = 0; i < COUNT_OF(arch->names) && arch->names[i]; i++)
			if (!strcmp(arch->names[i], name))
				return arch->names[0];
	return NULL;
}
