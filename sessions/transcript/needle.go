package transcript

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
)

// A needle finds bytes regardless of ASCII case. It tests three of them, the probes, at many places
// at once, and compares the rest only where those agree.
type needle struct {
	text   []byte
	probes [3]int
}

func newNeedle(text string) needle {
	// From rare to common in prose and code. Any other byte counts as rarer, apart from the first
	// of a UTF-8 sequence, which a whole script shares.
	const letters = "zqjxkwyvbghfmpudclsnrioate "
	rank := func(i int) int {
		if text[i] >= 0xc0 {
			return len(letters)
		}
		return strings.IndexByte(letters, text[i])
	}
	order := make([]int, len(text))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank(a) - rank(b) })
	last := len(order) - 1
	return needle{[]byte(text), [3]int{order[0], order[min(1, last)], order[min(2, last)]}}
}

// caseBit is all that ASCII letters differ in. Ignoring it in other bytes too only adds candidates.
const caseBit = 0x20

func (n *needle) index(data []byte) int {
	places := len(data) - len(n.text) + 1
	p, q, r := n.probes[0], n.probes[1], n.probes[2]
	for i := 0; i < places; i++ {
		i += skip(data[i+p:][:places-i], data[i+q:], data[i+r:], n.text[p]|caseBit, n.text[q]|caseBit, n.text[r]|caseBit)
		if i < places && slices.EqualFunc(data[i:i+len(n.text)], n.text, func(a, b byte) bool { return a|caseBit == b|caseBit }) {
			return i
		}
	}
	return -1
}

// skipWords returns the first i at which a[i], b[i] and c[i], with caseBit set, are x, y and z. It
// may stop sooner near the end of a, which is the shortest of the three.
func skipWords(a, b, c []byte, x, y, z byte) int {
	const ones = 0x0101010101010101
	b, c = b[:len(a)], c[:len(a)]
	word := binary.LittleEndian.Uint64
	i := 0
	for ; i < len(a)-8; i += 8 {
		differ := ((word(a[i:i+8]) ^ uint64(x)*ones) | (word(b[i:i+8]) ^ uint64(y)*ones) | (word(c[i:i+8]) ^ uint64(z)*ones)) &^ (caseBit * ones)
		if zeros := (differ - ones) &^ differ & (0x80 * ones); zeros != 0 {
			return i + bits.TrailingZeros64(zeros)/8
		}
	}
	return i
}
