int half(int n)
{
	if (n % 2)
		return (n + 1) / 2;
	return n / 2;
}
