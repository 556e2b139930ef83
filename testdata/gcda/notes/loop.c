static int twice(int x)
{
	return 2 * x;
}

int unused(int x)
{
	return x ? 1 : 2;
}

int main(void)
{
	int sum = 0;
	for (int i = 0; i < 100; i++)
		sum += i % 4 ? twice(i) : 1;
	return !sum;
}
