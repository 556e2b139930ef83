static int is_even(int n)
{
	return n % 2 == 0;
}

int count_even(int limit)
{
	int count = 0;
	for (int n = 0; n < limit; n++)
		if (n > 2 && is_even(n))
			count++;
	return count;
}

int main(void)
{
	return count_even(10) != 3;
}
