package transcript

import (
	"bytes"
	"slices"
	"strings"
)

// marks are Markdown's signs for code and emphasis, which a reader does not see.
const marks = "`*"

// searched returns the block's content, and its Markdown once more as it is shown.
func (b *Block) searched() []string {
	if b.Kind == Tool || !strings.ContainsAny(b.Text, marks) {
		return b.Content()
	}
	return append(b.Content(), unmarked(b.Text))
}

// unmarked drops the backticks of a text, and outside code the stars that are no operator.
func unmarked(text string) string {
	var out strings.Builder
	for i, part := range strings.Split(text, "`") {
		for i%2 == 0 {
			before, after, found := strings.Cut(part, "*")
			if !found {
				break
			}
			rest := strings.TrimLeft(after, "*")
			if out.WriteString(before); before != "" && rest != "" && operands(before[len(before)-1], rest[0]) {
				out.WriteString(part[len(before) : len(part)-len(rest)])
			}
			part = rest
		}
		out.WriteString(part)
	}
	return out.String()
}

// operands reports whether stars between two bytes are like those of "2*3" and "a * b".
func operands(left, right byte) bool {
	word := func(c byte) bool { return isWordByte(rune(c | caseBit)) }
	return left == ' ' && right == ' ' || word(left) && word(right)
}

// betweenMarks reports whether a raw line has an anchor once both have lost their marks.
func (q *Query) betweenMarks(line []byte) bool {
	if !slices.ContainsFunc([]byte(marks), func(mark byte) bool { return bytes.IndexByte(line, mark) >= 0 }) {
		return false
	}
	bare := func(text []byte) []byte {
		return slices.DeleteFunc(slices.Clone(text), func(c byte) bool { return c == marks[0] || c == marks[1] })
	}
	line = bare(line)
	return slices.ContainsFunc(q.anchors, func(n needle) bool {
		return len(bare(n.text)) > 0 && (&needle{text: bare(n.text)}).index(line) >= 0
	})
}
