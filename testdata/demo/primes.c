// A small program to profile: it sorts the numbers below a limit into kinds.
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) static int is_prime(long n)
{
	if (n < 2 || (n > 2 && n % 2 == 0))
		return 0;
	for (long divisor = 3; divisor * divisor <= n; divisor += 2)
		if (n % divisor == 0)
			return 0;
	return 1;
}

__attribute__((noinline)) static int has_long_collatz_path(long n)
{
	int steps = 0;
	for (; n > 1; steps++) {
		if (n % 2 == 0)
			n /= 2;
		else if (n > 0 && steps < 1000)
			n = 3 * n + 1;
		else
			break;
	}
	return steps > 100;
}

__attribute__((noinline)) static int is_palindrome(long n)
{
	long reversed = 0;
	for (long rest = n; rest; rest /= 10)
		reversed = reversed * 10 + rest % 10;
	return reversed == n;
}

int (*tests[])(long) = {is_prime, has_long_collatz_path, is_palindrome};

int main(int argc, char **argv)
{
	long limit = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
	for (int test = 0; test < 3; test++) {
		long found = 0;
		for (long n = 0; n < limit; n++)
			if (tests[test](n) && n != 0)
				found++;
		printf("%ld%c", found, test == 2 ? '\n' : ' ');
	}
	return 0;
}
