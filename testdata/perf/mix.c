unsigned mix(unsigned x)
{
	for (unsigned i = x % 5; i < 9; i++)
		x = x / (i + 2) ^ x << 7;
	return x;
}
