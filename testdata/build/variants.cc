int main(int argc, char **)
{
	int n = argc;
	auto never = [&] {
		n = 0;
	};
#ifdef FIRST
	n += 1;
#endif
#ifdef SECOND
	n += 2;
#endif
#ifdef THIRD
	n += 3;
#endif
	if (n > 9)
		never();
}
