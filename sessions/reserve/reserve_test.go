package reserve

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"

	"pimux/sessions/reserve/syntax"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project makes files, and links from entries such as "link -> target".
func project(t *testing.T, entries ...string) Place {
	home := t.TempDir()
	p := Place{Dir: filepath.Join(home, "project"), Home: home}
	for _, entry := range entries {
		name, target, link := strings.Cut(entry, " -> ")
		path := filepath.Join(p.Dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if link {
			must(t, os.Symlink(target, path))
		} else {
			must(t, os.WriteFile(path, nil, 0o600))
		}
	}
	return p
}

func parse(t rapid.TB, p Place, text string) Pattern {
	t.Helper()
	pattern, err := p.Parse(text)
	must(t, err)
	return pattern
}

func TestNoSpellingGetsPast(t *testing.T) {
	p := project(t, "src/x.go", "src/it’s cafe\u0301.md", "app/[id]/page.tsx", "link.go -> src/x.go", "chain.go -> link.go", "lib -> src",
		"dangling.go -> lib/new.go", "loop -> loop", "../alias -> project")
	spellings := []string{
		"src/x.go", "./src//x.go", "nowhere/../src/x.go", "../project/src/x.go", p.Dir + "/src/x.go", "~/project/src/x.go",
		"file://" + p.Dir + "/src/%78.go", "link.go", "chain.go", "lib/x.go", "../alias/lib/x.go",
	}
	for _, c := range []struct {
		reserved      []string
		covered, free []string
	}{
		{spellings, spellings, []string{"src/x.gone", "x.go", "loop", "loop/x.go"}},
		{[]string{"src", "src/", "lib", "lib/**", "s*/", "**/*.go", "{src,cmd}/*.{go,c}", "./lib/*.go", p.Dir + "/src/*"},
			append(spellings, "src/new.go", "dangling.go"), []string{"app/x.md", "../src/x.go"}},
		{[]string{"src/it’s cafe\u0301.md"}, []string{"src/it's\u00a0café.md"}, []string{"src/its cafe.md"}},
		{[]string{"app/[id]", "app/[id]/page.tsx", "app/[id]/*.tsx"}, []string{"app/[id]/page.tsx"}, []string{"app/i/page.tsx"}},
		{[]string{"app/[slug]/", "app/[slug]/*.tsx"}, []string{"app/[slug]/page.tsx"}, []string{"app/[id]/page.tsx"}},
		{[]string{"docs", "docs/"}, []string{"docs/a/b.md"}, []string{"docs.md"}},
	} {
		for _, text := range c.reserved {
			var table Table[string]
			_, _, err := table.Claim("a", "", parse(t, p, text))
			must(t, err)
			for _, path := range slices.Concat(c.covered, c.free) {
				if got, want := table.Over(p.File(path)) != nil, slices.Contains(c.covered, path); got != want {
					t.Errorf("%s covers %s: got %t", text, path, got)
				}
			}
		}
	}
}

func TestBadPatternsAreRefused(t *testing.T) {
	p := project(t)
	for _, text := range []string{" ", "src/[a", "{a,b", "*/../x", strings.Repeat("{a,b}", 9), strings.Repeat("a/", syntax.MaxPath)} {
		if _, err := p.Parse(text); err == nil {
			t.Errorf("%.40q is accepted", text)
		}
	}
}

func TestOverlapAgreesWithTryingEveryPath(t *testing.T) {
	p := Place{Dir: "/nowhere"}
	names := strings.Fields("a b ab ba aa bb")
	paths := slices.Clone(names)
	for i := 0; strings.Count(paths[i], "/") < 3; i++ {
		for _, name := range names {
			paths = append(paths, paths[i]+"/"+name)
		}
	}
	exact := strings.Fields("* ** a* *b b* *a a b {a,b} {a*,b} {ab,{b,ba}}")
	rapid.Check(t, func(t *rapid.T) {
		parts, rough := exact, rapid.Bool().Draw(t, "rough")
		if rough {
			parts = append(slices.Clone(exact), "?", "a?", "[ab]", "[!a]*", "{a/b,b}")
		}
		glob := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 2), func(parts []string) string { return strings.Join(parts, "/") }).
			Filter(func(text string) bool { return strings.ContainsAny(text, syntax.Wildcards) })
		a, b := glob.Draw(t, "a"), glob.Draw(t, "b")
		one, other := parse(t, p, a), parse(t, p, b)
		shared := slices.ContainsFunc(paths, func(path string) bool {
			return doublestar.MatchUnvalidated(a, path) && doublestar.MatchUnvalidated(b, path)
		})
		// Like doublestar, a/** takes in a itself. The library does not go so far for a*/**.
		lenient := rough || strings.HasSuffix(a, "/**") || strings.HasSuffix(b, "/**")
		if got := one.Overlaps(other); got != other.Overlaps(one) || shared && !got || !shared && got && !lenient {
			t.Fatalf("overlap is %t, and a shared path %t", got, shared)
		}
		for _, path := range paths[:60] {
			if doublestar.MatchUnvalidated(a, path) && !one.Overlaps(Pattern{key: split("nowhere/" + path)}) {
				t.Fatalf("%s is not covered", path)
			}
		}
	})
}

func TestATableKeepsHoldersApart(t *testing.T) {
	p := project(t, "src/x.go")
	var table Table[string]
	add := func(holder, text string) bool {
		added, _, err := table.Claim(holder, "", parse(t, p, text))
		must(t, err)
		return added != nil
	}
	if !add("a", "src/*.{ts,tsx}") || add("a", "./src/*.{ts,tsx}") || add("a", "src/x.ts") || !add("a", "docs") {
		t.Error("a reservation is added unless its holder has it")
	}
	for text, want := range map[string]bool{"src/*.go": false, "src": true, ".": true, "docs/*.md": true, "src/y.tsx": true, "**/*.go": false} {
		if _, clash, _ := table.Claim("b", "", parse(t, p, "free"), parse(t, p, text)); (clash != nil) != want || want && table.Of("b") != nil {
			t.Errorf("%s clashes with %v, and leaves %v", text, clash, table.Of("b"))
		}
		table.Release("b")
	}
	add("b", "**/*.go")
	if r := table.Over(p.File("docs/x.go")); r.Holder != "a" {
		t.Errorf("the later reservation counts: %+v", r)
	}
	if got := table.Release("a", parse(t, p, "docs/")); !slices.Equal(got, []string{"docs"}) || len(table.Release("a")) != 1 || len(table.All()) != 1 {
		t.Errorf("released %q, and %d are left", got, len(table.All()))
	}
}

func TestWorktreesOfOneSessionShareReservations(t *testing.T) {
	held := parse(t, Place{Dir: "/nowhere/a", Alias: "/one"}, "src/")
	for place, want := range map[Place]bool{{Dir: "/nowhere/b", Alias: "/one"}: true, {Dir: "/nowhere/c", Alias: "/two"}: false, {Dir: "/nowhere"}: false} {
		if got := held.Overlaps(place.File("src/x.go")); got != want {
			t.Errorf("%+v: got %t", place, got)
		}
	}
}

func TestASurveyFindsWhatACommandChanged(t *testing.T) {
	p := project(t, "src/kept.go", "src/written.go", "src/moved.go", "src/notes.md")
	pattern, lone := parse(t, p, "src/**/*.go"), parse(t, p, "src/there.go")
	before, absent := pattern.Survey(), lone.Survey()
	in := func(name string) string { return filepath.Join(pattern.Path, name) }
	must(t, os.WriteFile(in("written.go"), []byte("x"), 0o600))
	must(t, os.WriteFile(in("notes.md"), []byte("x"), 0o600))
	must(t, os.Rename(in("moved.go"), in("there.go")))
	if got := before.Changed(pattern.Survey()); !slices.Equal(got, []string{in("moved.go"), in("there.go"), in("written.go")}) {
		t.Errorf("changed: %q", got)
	}
	if got := absent.Changed(lone.Survey()); !slices.Equal(got, []string{in("there.go")}) {
		t.Errorf("changed: %q", got)
	}
}

func TestAHardLinkDoesNotGetPast(t *testing.T) {
	p := project(t, "src/x.go", "free.go")
	must(t, os.Link(p.File("src/x.go").Path, p.File("link.go").Path))
	must(t, os.Link(p.File("free.go").Path, p.File("free-too.go").Path))
	for _, text := range []string{"src/x.go", "src", "s*/*.go"} {
		var table Table[string]
		_, _, err := table.Claim("a", "", parse(t, p, text))
		must(t, err)
		if _, clash, _ := table.Claim("b", "", parse(t, p, "link.go")); clash == nil || table.Over(p.File("link.go")) != clash || table.Over(p.File("free.go")) != nil {
			t.Errorf("%s does not cover exactly its own links", text)
		}
	}
}

func TestAClaimPastALimitReservesNothing(t *testing.T) {
	p := Place{Dir: "/nowhere"}
	var table Table[string]
	for form, most := range map[string]int{"f%d": MaxPerHolder, "d%d/": MaxPerHolder, "**/{a,b}%d": maxNames / 4} {
		var patterns []Pattern
		for i := range most + 1 {
			patterns = append(patterns, parse(t, p, fmt.Sprintf(form, i)))
		}
		if _, _, err := table.Claim("a", "", patterns...); err == nil || len(table.All()) > 0 {
			t.Errorf("%s: got %v and %d reservations", form, err, len(table.All()))
		}
		if _, _, err := table.Claim("a", "", patterns[:most]...); err != nil || len(table.Release("a", patterns...)) != most {
			t.Errorf("%s: got %v", form, err)
		}
	}
}
