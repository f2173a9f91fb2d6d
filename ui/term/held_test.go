package term

import (
	"strings"
	"testing"
	"time"

	"pimux/panes/input"
)

func TestHeldKeys(t *testing.T) {
	const upA, upY = "\x1b[97;1:3u", "\x1b[121;1:3u"
	for _, c := range []struct {
		name, raw string
		gap       time.Duration
		want      string // + marks a repeat
	}{
		{"Esc", "\x1b[27u\x1b[27;1:2u\x1b[27;1:3u\x1b[27u", 0, "esc esc"},
		{"an arrow", "\x1b[A\x1b[1;1:2A", 0, "up up+"},
		{"a letter", "ay" + upA + "yy" + upY + "y", 0, "a y y+ y+ y"},
		{"another key between", upA + "y\ry", 0, "y enter y"},
		{"a lost release", upA + "yy", repeatGap, "y y"},
		{"a terminal that reports no release of text", "\x1b[98;5u\x1b[98;5:3uyy", 0, "ctrl+b y y"},
	} {
		var h held
		var now time.Time
		var got []string
		for _, ev := range input.Decode(c.raw) {
			now = now.Add(c.gap)
			if k, ok := h.filter(ev, now).(input.Key); ok {
				got = append(got, k.Name()+map[bool]string{true: "+"}[k.Repeat])
			}
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
