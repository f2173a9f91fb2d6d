package transcript

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func reply(id, parent, text string) string {
	return `{"type":"message","id":"` + id + `","parentId":"` + parent + `","message":{"role":"assistant","content":[{"type":"text","text":"` + text + `"}],"usage":{"input":5}}}` + "\n"
}

func TestWholeEntriesOnADamagedLineAreReadSearchedAndCounted(t *testing.T) {
	const mark = "<damaged part of a line skipped at line 3>"
	nul, first, second := strings.Repeat("\x00", 5000), reply("b", "a", "zebra"), reply("c", "b", "zebras")
	cases := map[string][2]string{
		"NUL bytes before":   {nul + first + second, "one " + mark + " zebra zebras"},
		"a hole before":      {strings.Repeat("\x00", MaxLine+1) + first + second, "one " + mark + " zebra zebras"},
		"NUL bytes between":  {strings.TrimSpace(first) + nul + second, "one zebra " + mark + " zebras"},
		"NUL bytes after":    {strings.TrimSpace(first) + nul + "\n" + second, "one zebra " + mark + " zebras"},
		"no newline between": {strings.TrimSpace(first) + second, "one zebra zebras"},
		"no newline at all":  {nul + strings.TrimSpace(first) + strings.TrimSpace(second), "one " + mark + " zebra zebras"},
	}
	torn := reply("x", "a", "zebra {lost}")
	for cut := 1; cut < len(torn)-1; cut++ {
		cases["torn after "+torn[:cut]] = [2]string{torn[:cut] + first + second, "one " + mark + " zebra zebras"}
	}
	for name, c := range cases {
		path := write(t, header, said("a", "", "one"), c[0])
		f := open(t, path)
		for range 2 { // the last line is read again while it has no newline
			var words []string
			for _, b := range blocks(f, 0) {
				if b.Kind == Damaged {
					b.Text = "<" + b.Title + " " + b.Subject + ">"
				}
				words = append(words, b.Text)
			}
			if got := strings.Join(words, " "); got != c[1] {
				t.Errorf("%s: read %q", name, got)
			}
		}
		hits := must(Search(t.Context(), []string{path}, NewQuery("zebra"), 9))
		if len(hits) != 2 || !slices.ContainsFunc(blocks(f, 0), func(b Block) bool { return b.Text == "zebra" && b.Offset == hits[0].Offset }) {
			t.Errorf("%s: found %+v", name, hits)
		}
		if total := must(new(Tally).Sum(path)); total.Input != 10 {
			t.Errorf("%s: counted %d tokens", name, total.Input)
		}
		if joined := bytes.Join(slices.Collect(Split([]byte(c[0]))), nil); string(joined) != c[0] {
			t.Errorf("%s: Split lost bytes", name)
		}
	}
}

func TestAHeaderAfterNULBytesIsFound(t *testing.T) {
	if f := open(t, write(t, "\x00\x00", header)); f.ID != "s" {
		t.Errorf("the header is %+v", f.Header)
	}
}
