package copymode

import (
	"slices"
	"strings"
	"testing"

	"pimux/panes/vt"
)

// sample has a line that wraps at 12 columns, and wide characters.
func sample() *View {
	emulator := vt.New(12, 5)
	emulator.Write([]byte("foo.bar  baz\r\n  a wrapped Needle\r\n日本語 needle"))
	return New(emulator.Screen().Rows, 12, 2, Point{})
}

func TestMotionsAndSelections(t *testing.T) {
	shapes := map[string]Shape{"v": Chars, "V": Lines, "B": Block}
	for script, want := range map[string]string{
		"v word_end":                                 "foo",
		"word_next word_next v line_end":             "bar  baz",
		"line_end v word_previous word_previous":     "bar  baz",
		"line_end word_next v word_end":              "a wrapped",
		"down line_text v down line_end":             "a wrapped Needle",
		"down down":                                  "  a wrapped Needle",
		"V down down":                                "foo.bar  baz\n  a wrapped Needle",
		"right right B down right right":             "o.b\na w",
		"bottom up right v right":                    "本語",
		"bottom up right right right left v left":    "本語",
		"page_down page_down half_up page_up up top": "foo.bar  baz",
	} {
		v := sample()
		v.Move("top")
		for step := range strings.FieldsSeq(script) {
			if shape, ok := shapes[step]; ok {
				v.Select(shape)
			}
			v.Move(step)
		}
		if got := v.Text(); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestSearch(t *testing.T) {
	v := sample()
	v.Move("top")
	for i, step := range []struct {
		do   func() bool
		want Point
	}{
		{func() bool { return v.Search("d needle", false) }, Point{10, 1}}, // across the wrap
		{func() bool { return v.Search("need", false) }, Point{0, 2}},
		{func() bool { return v.Next(false) }, Point{7, 3}},
		{func() bool { return v.Next(false) }, Point{0, 2}},
		{func() bool { return v.Next(true) }, Point{7, 3}},
		{func() bool { return v.Search("Need", true) }, Point{0, 2}},
		{func() bool { return v.Next(false) }, Point{0, 2}},
		{func() bool { return !v.Search("haystack", false) }, Point{0, 2}},
	} {
		if ok := step.do(); !ok || v.Cursor != step.want {
			t.Errorf("step %d: %v at %v, want %v", i, ok, v.Cursor, step.want)
		}
	}
}

func TestMatchesKeepToTheWindowOnALongLine(t *testing.T) {
	emulator := vt.New(12, 5)
	emulator.Write([]byte(strings.Repeat("a needle, ", 1200)))
	v := New(emulator.Snapshot().Rows, 12, 2, Point{})
	v.Search("needle", false)
	v.Move("top")
	v.Scroll(502)
	got := v.Matches()
	if across := (Match{Point{10, 501}, Point{3, 502}}); !slices.Contains(got, across) || len(got) > 10 {
		t.Errorf("got %d matches, want a few with %v among them", len(got), across)
	}
}
