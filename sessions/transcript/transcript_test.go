package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

const (
	everyKind = "testdata/every-kind.jsonl"
	header    = `{"type":"session","version":3,"id":"s","cwd":"/"}` + "\n"
)

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func write(t *testing.T, parts ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.jsonl")
	grow(t, path, parts...)
	return path
}

func grow(t *testing.T, path string, parts ...string) {
	t.Helper()
	file := must(os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer file.Close()
	must(file.WriteString(strings.Join(parts, "")))
}

// said is a prompt whose text is JSON as given.
func said(id, parent, text string) string {
	link := "null"
	if parent != "" {
		link = `"` + parent + `"`
	}
	return fmt.Sprintf(`{"type":"message","id":%q,"parentId":%s,"message":{"role":"user","content":"%s"}}`+"\n", id, link, text)
}

func open(t *testing.T, path string) *File {
	f := must(Open(path))
	t.Cleanup(f.Close)
	return f
}

func blocks(f *File, through int64) (all []Block) {
	items, _, err := f.Branch(through)
	for _, item := range must(items, err) {
		all = append(all, f.Read(item)...)
	}
	return all
}

// story is the branch in a few words: each text, and where lines are damaged.
func story(f *File, through int64) string {
	var words []string
	for _, b := range blocks(f, through) {
		if b.Kind == Damaged {
			b.Text = "<" + b.Title + " " + b.Subject + ">"
		}
		words = append(words, b.Text)
	}
	return strings.Join(words, " ")
}

func printed(f *File) string {
	var out strings.Builder
	for _, b := range blocks(f, 0) {
		_ = b.Print(&out)
	}
	return out.String()
}

func TestEveryKindOfEntryIsRead(t *testing.T) {
	data, want := must(os.ReadFile(everyKind)), string(must(os.ReadFile("testdata/every-kind.txt")))
	for name, content := range map[string]string{
		"as Pi writes it":    string(data),
		"as Windows does":    "\ufeff" + strings.ReplaceAll(string(data), "\n", "\r\n"),
		"with empty lines":   "\n" + strings.ReplaceAll(string(data), "\n", "\n \n"),
		"with no last break": strings.TrimSpace(string(data)),
	} {
		if got := printed(open(t, write(t, content))); got != want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestBranch(t *testing.T) {
	a, b := said("a", "", "a"), said("b", "a", "b")
	for name, c := range map[string]struct{ file, want string }{
		"the path to the last entry": {header + a + b + said("c", "a", "c"), "a c"},
		"a second root":              {header + a + said("b", "", "b"), "b"},
		"a torn line":                {header + a + b[:30] + "\n" + said("c", "a", "c"), "a <damaged line skipped at line 3> c"},
		"a lost parent":              {header + a + "x\n\n[1]\n" + said("c", "b", "c"), "a <2 damaged lines skipped at line 3> c"},
		"a torn end":                 {header + a + b[:30], "a <damaged line skipped at line 3>"},
		"a lost header":              {header[:9] + "\n" + a, "<damaged line skipped at line 1> a"},
		"a cycle":                    {header + said("a", "b", "a") + b + said("c", "c", "c"), "a b c"},
		"endless nesting":            {header + `{"type":` + strings.Repeat("[", 12<<20) + "\n" + a, "<damaged line skipped at line 2> a"},
		"nothing":                    {"", ""},
		"version 1": {`{"type":"session","id":"s"}
{"type":"message","message":{"role":"user","content":"a"}}
{"type":"compaction","summary":"b","firstKeptEntryIndex":1}`, "a b"},
		"version 2": {`{"type":"session","version":2,"id":"s"}
{"type":"message","id":"a","parentId":null,"message":{"role":"hookMessage","customType":"x","content":"a","display":true}}`, "a"},
	} {
		if got := story(open(t, write(t, c.file)), 0); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestABranchThatWasLeftCanBeRead(t *testing.T) {
	start := header + said("a", "", "a")
	f := open(t, write(t, start, said("b", "a", "b"), said("c", "b", "c"), said("d", "a", "d")))
	if _, active, _ := f.Branch(int64(len(start))); active || story(f, int64(len(start))) != "a b c" {
		t.Errorf("through b: %q, active %v", story(f, int64(len(start))), active)
	}
	if _, active, _ := f.Branch(int64(len(header))); !active {
		t.Error("the root is on the active branch")
	}
}

func TestAFileThatGrowsByteByByteReadsLikeANewOne(t *testing.T) {
	path := write(t, header)
	followed := open(t, path)
	for _, c := range []byte(said("a", "", "a") + "torn\n\nagain\n" + said("b", "a", "b") + said("c", "a", "c")) {
		grow(t, path, string(c))
		fresh := must(Open(path))
		if got, want := story(followed, 0), story(fresh, 0); got != want || followed.Stale() {
			t.Fatalf("got %q, want %q; stale: %v", got, want, followed.Stale())
		}
		fresh.Close()
	}
	if err := os.Rename(write(t, header), path); err != nil || !followed.Stale() {
		t.Errorf("a replaced file must be stale (%v)", err)
	}
}

func TestOtherFilesAreRefusedByName(t *testing.T) {
	for _, path := range []string{write(t, "a,b\n1,2\n"), write(t, `{"type":"feature"}`), t.TempDir()} {
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v", err)
		}
	}
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAHugeFileCostsLittleMoreThanItsLongestLine(t *testing.T) {
	const count = 2000
	path, filler := write(t, header, said("0", "", strings.Repeat("x", 10<<20)+" the needle")), strings.Repeat("y", 100<<10)
	for i := range count {
		grow(t, path, said(fmt.Sprint(i+1), fmt.Sprint(i), filler))
	}
	f := open(t, path)
	var items []Item
	if size := allocated(func() { items, _, _ = f.Branch(0) }); len(items) != count+1 || size > 16<<20 {
		t.Errorf("indexing found %d items and allocated %d MB", len(items), size>>20)
	}
	if tail := must(f.Tail()); len(tail) > count/10 || tail[len(tail)-1].Offset() != items[count].Offset() {
		t.Errorf("the tail has %d items and ends at %d", len(tail), tail[len(tail)-1].Offset())
	}
	if hits := must(Search(t.Context(), []string{path}, NewQuery("needle"), 5)); len(hits) != 1 || len(hits[0].Text) > 100 {
		t.Errorf("got %d hits", len(hits))
	}
}

func TestALineOverTheLimitIsMarked(t *testing.T) {
	path := write(t, header, said("a", "", "a"))
	if err := os.Truncate(path, MaxLine+1000); err != nil {
		t.Fatal(err)
	}
	grow(t, path, "\n", said("b", "a", "b"))
	if got := story(open(t, path), 0); got != "a <damaged line skipped at line 3 (longer than 64 MB)> b" {
		t.Error(got)
	}
}

func TestTheLimitsOnEntriesAndParts(t *testing.T) {
	const entry = `{"type":""}` + "\n"
	path := write(t, header, entry)
	f := open(t, path)
	blocks(f, 0)
	f.index.refs = slices.Repeat(f.index.refs, maxEntries-1) // quicker than reading as many
	grow(t, path, entry)
	if _, _, err := f.Branch(0); err != nil {
		t.Error(err)
	}
	grow(t, path, entry)
	if _, _, err := f.Branch(0); !errors.Is(err, errTooLong) {
		t.Errorf("got %v", err)
	}
	for n, last := range map[int]Kind{maxBlocks: Reply, 10 * maxBlocks: Error} {
		reply := `{"type":"message","message":{"role":"assistant","content":["a"` + strings.Repeat(`,"a"`, n-1) + `]}}`
		if got := blocks(open(t, write(t, header, reply)), 0); len(got) > maxBlocks+1 || got[len(got)-1].Kind != last {
			t.Errorf("%d parts give %d blocks, and the last is %+v", n, len(got), got[len(got)-1])
		}
	}
}

func TestRangesShareOutEveryLineOnce(t *testing.T) {
	data := []byte("one\n\ntwo\n" + strings.Repeat("x", chunkSize+5) + "\nlast")
	for _, cut := range []int64{1, 3, 4, 5, 6, 9, 10, chunkSize, chunkSize + 14, chunkSize + 15, chunkSize + 16, chunkSize + 99} {
		var got []byte
		for _, part := range [][2]int64{{0, cut}, {cut, math.MaxInt64}} {
			err := eachChunk(bytes.NewReader(data), part[0], part[1], func(_, _ int64, chunk []byte) bool {
				got = append(got, chunk...)
				return true
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(got, data) {
			t.Errorf("cut at %d: %d bytes of %d", cut, len(got), len(data))
		}
	}
}

func TestSumCountsAllBranchesAndEveryKindOfUsage(t *testing.T) {
	got := must(new(Tally).Sum(everyKind))
	got.Cost = math.Round(got.Cost*1e6) / 1e6
	if want := (Usage{Input: 10207, Output: 823, CacheRead: 52500, CacheWrite: 100, Tokens: 63630, Cost: 0.088, Turns: 5}); got.Usage != want {
		t.Errorf("got %+v, want %+v", got.Usage, want)
	}
	for model, tokens := range map[string]int64{"acme/large": 56480, "acme/large-0301": 1620, Unattributed: 5530} {
		if got.ByModel[model].Tokens != tokens {
			t.Errorf("%s: %+v", model, got.ByModel[model])
		}
	}
}

func TestATallyOfAGrowingFileEqualsANewOne(t *testing.T) {
	path := write(t)
	var followed Tally
	for piece := range slices.Chunk(must(os.ReadFile(everyKind)), 7) {
		grow(t, path, string(piece))
		if got, want := must(followed.Sum(path)), must(new(Tally).Sum(path)); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
	if err := os.Rename(write(t, header), path); err != nil || must(followed.Sum(path)).Tokens != 0 {
		t.Errorf("a replaced file is not counted anew (%v)", err)
	}
}

func FuzzRead(f *testing.F) {
	for line := range bytes.Lines(must(os.ReadFile(everyKind))) {
		f.Add(line, "parse")
	}
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		path := write(t, header, string(data))
		if text != "" && len(fold(text)) <= MaxQuery {
			must(Search(t.Context(), []string{path}, NewQuery(text), 10))
		}
		must(new(Tally).Sum(path))
		for _, b := range blocks(open(t, path), 0) {
			if err := b.Print(io.Discard); err != nil {
				t.Fatal(err)
			}
			if slices.ContainsFunc([]string{b.Title, b.Subject, b.Text, b.Diff, b.Output}, func(s string) bool {
				return !utf8.ValidString(s) || strings.ContainsFunc(s, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
			}) {
				t.Fatalf("not plain text: %#v", b)
			}
		}
	})
}
