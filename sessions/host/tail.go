package host

import "strings"

// A Tail keeps the end of what is written to it.
type Tail struct {
	// Size is how many bytes it keeps.
	Size int
	text []byte
	cut  bool
}

func (t *Tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	if over := len(t.text) - t.Size; over > 0 {
		t.text, t.cut = t.text[over:], true
	}
	return len(p), nil
}

// String returns the text, with a mark at its start if it was cut.
func (t *Tail) String() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.text), ""))
	if t.cut {
		return "…" + text
	}
	return text
}
