// Usage: spin ROUNDS [fork]
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

unsigned mix(unsigned x);

APART unsigned often(unsigned x)
{
	return x * x / (x % 7 + 1);
}

APART unsigned seldom(unsigned x)
{
	return mix(x) + 1;
}

APART unsigned never(unsigned x)
{
	return x + (unsigned)getpid();
}

unsigned (*volatile rules[])(unsigned) = {often, seldom};

static inline unsigned step(unsigned x)
{
	x = x * 1103515245 + 12345;
	return x + rules[x % 1009 < 200](x);
}

APART unsigned walk(unsigned x, int length)
{
	for (int i = 0; i < length; i++)
		x = length > 99 ? never(x) : step(x) % 1000003;
	return x;
}

int main(int argc, char **argv)
{
	unsigned x = argc > 2 && !fork();
	for (long i = atol(argv[1]); i > 0; i--)
		x = walk(x, 20 + (int)(i & 15));
	wait(NULL);
	return x == 1000003;
}
