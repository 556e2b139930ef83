int half(int n);
int main(void)
{
	return half(5) < 0;
}
