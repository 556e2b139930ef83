# shellcheck shell=bash
# Other programs agree with our JSON, and with our reading of a remapping file.

test_python_and_jq_read_the_json_of_every_profile() {
	needs python3 jq
	printf ':ir\nf\n1\n1\n0\n\nq"\\\xff\x01</script>\n1\n1\n5\n' >odd.proftext
	find "$DATA" odd.proftext -type f \( -name '*.prof*' -o -name '*.gcda' \) -print0 |
		xargs -0 python3 "$ROOT/test/peers/json_counts.py" "$PROFTOOL" >tally
	contains tally instr
	contains tally gcda
	proftool diff --json odd.proftext "$DATA/instr/text/fe.proftext" |
		jq -e '.stale == 100 and (.removed[0].name | endswith("</script>"))'
}

# program NAMESPACE NUMBER OTHER: no rule covers a change of OTHER.
program() {
	cat <<-END
		#include <vector>
		namespace $1 {
		struct Box {
			$2 size;
			explicit Box($2 n) : size(n) {}
			~Box() { size = 0; }
			Box operator+(const Box &other) const { return Box(size + other.size); }
		};
		static $2 twice($2 n) { return 2 * n; }
		template <class T> T pick(T a, T b) { return a < b ? a : b; }
		template <$2 N> $2 fixed() { return N; }
		$2 other($3 n) { return n > 1; }
		$2 total(const std::vector<Box> &boxes, $2 limit)
		{
			$2 sum = 0;
			auto add = [&]($2 n) { sum += pick(n, limit); };
			for (const Box &box : boxes)
				add(twice((box + box).size));
			return sum + fixed<3>() + other(2);
		}
		}
		int main() { return $1::total(std::vector<$1::Box>(5, $1::Box(2)), 7) == 0; }
	END
}

# matches_like_clang GENERATE USE: those two are flags of clang.
matches_like_clang() {
	needs clang++-22 jq
	for release in 'old int char' 'fresh long short'; do
		read -ra words <<<"$release"
		program "${words[@]}" >main.cc
		clang++-22 "$1" main.cc -o main
		LLVM_PROFILE_FILE=run.profraw ./main
		proftool merge run.profraw -o "${words[0]}.profdata"
	done
	printf 'name 3old 5fresh\ntype i l\n' >rules
	clang++-22 -w "$2=old.profdata" -fprofile-remapping-file=rules \
		-S -emit-llvm main.cc -o main.ll
	sed -n 's/^define[^@]*@"\?\([^"(]*\).* !prof .*/\1/p' main.ll | sort >theirs
	proftool diff --json --symbol-remapping=rules old.profdata fresh.profdata >report
	jq -r '(.added + .changed)[].name' report | sort >unmatched
	proftool show --json fresh.profdata | jq -r '.functions[].name' | sort |
		comm -23 - unmatched | sed 's/.*[:;]//' | sort >ours
	diff theirs ours
	contains ours _ZN5fresh3BoxC2El
	contains unmatched _ZN5fresh5otherEs
}

test_a_remapping_of_a_front_end_profile_matches_what_clang_matches() {
	matches_like_clang -fprofile-instr-generate -fprofile-instr-use
	contains unmatched _ZN5freshL5twiceEl
}

test_a_remapping_of_an_ir_profile_matches_what_clang_matches() {
	matches_like_clang -fprofile-generate -fprofile-use
	contains ours _ZN5freshL5twiceEl
}

# release STEP EXTRA: two functions depend on them.
release() {
	cat <<-END
		int kept(int n) { return n > 2 ? n : 1; }
		static int step(int n) { return $1; }
		int main(int argc, char **argv)
		{
			int sum = 0;
			for (int i = 0; i < 9; i++) { sum += step(i) + kept(argc); $2 }
			return !sum;
		}
	END
}

test_a_build_names_the_functions_that_its_compiler_then_refuses() {
	needs clang-22 gcc-12 jq
	release 'n > 3 ? kept(n) : 2' '' >old.c
	release 'n > 3 && n < 7 ? kept(n) : 2' 'if (sum > 99) break;' >new.c
	for mode in profile profile-instr; do
		cp old.c main.c
		clang-22 "-f$mode-generate" main.c -o main
		LLVM_PROFILE_FILE=run.profraw ./main
		proftool merge run.profraw -o old.profdata
		quietly proftool diff --max-stale=0 old.profdata main >report
		cp new.c main.c
		clang-22 "-f$mode-generate" -s main.c -o main
		proftool diff --json old.profdata main | jq -r '.changed[].name' | sed 's/.*[:;]//' | sort >ours
		equal "$(xargs <ours)" 'main step'
		clang-22 "-f$mode-use=old.profdata" -c main.c 2>"$mode.log"
	done
	sed -n 's/.*(hash mismatch) \([^ ]*\) .*/\1/p' profile.log | sort | diff ours -
	contains profile-instr.log '2 have mismatched data'

	cp old.c main.c
	gcc-12 -fprofile-generate -c main.c
	gcc-12 -fprofile-generate main.o -o main
	./main
	cp new.c main.c
	gcc-12 -fprofile-generate -ftest-coverage -c main.c
	proftool diff --json main.gcda main.gcno | jq -r '.changed[].name' | sort | diff ours -
	LC_ALL=C gcc-12 -fprofile-use -Wno-error=coverage-mismatch -c main.c 2>gcc.log
	sed -n "s/.*function '\([a-z]*\)'.*coverage-mismatch.*/\1/p" gcc.log | sort -u | diff ours -
}
