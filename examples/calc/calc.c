// The program that the recipes profile: a calculator for lines such as "2 3 + 4 *".
#include <stdio.h>
#include <stdlib.h>

#define DEPTH 64

static unsigned long power(unsigned long base, unsigned long exponent)
{
	unsigned long result = 1;
	for (; exponent; exponent--)
		result *= base;
	return result;
}

static unsigned long common_divisor(unsigned long a, unsigned long b)
{
	while (b) {
		unsigned long rest = a % b;
		a = b;
		b = rest;
	}
	return a;
}

static int apply(char sign, unsigned long *left, unsigned long right)
{
	switch (sign) {
	case '+':
		*left += right;
		return 1;
	case '*':
		*left *= right;
		return 1;
	case '^':
		*left = power(*left, right);
		return 1;
	case 'g':
		*left = common_divisor(*left, right);
		return 1;
	default:
		return 0;
	}
}

static int evaluate(char *text, unsigned long *stack)
{
	size_t depth = 0;
	while (*text) {
		if (*text == ' ' || *text == '\n')
			text++;
		else if (*text >= '0' && *text <= '9' && depth < DEPTH)
			stack[depth++] = strtoul(text, &text, 10);
		else if (depth >= 2 && apply(*text++, &stack[depth - 2], stack[depth - 1]))
			depth--;
		else
			return 0;
	}
	return depth == 1;
}

int main(void)
{
	char line[256];
	unsigned long stack[DEPTH];
	while (fgets(line, sizeof line, stdin)) {
		if (!evaluate(line, stack)) {
			fprintf(stderr, "cannot evaluate: %s", line);
			return 1;
		}
		printf("%lu\n", stack[0]);
	}
	return 0;
}
