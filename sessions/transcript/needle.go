package transcript

import (
	"encoding/binary"
	"slices"
	"strings"
)

// A needle finds bytes regardless of ASCII case. It tests three of them, the probes, at many places
// at once, and compares the rest only where those agree.
type needle struct {
	text   []byte
	probes [3]int
	// rarity is higher for a text that is less likely to occur.
	rarity int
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
	rarity := 0
	for i := range order {
		rarity += len(letters) - rank(i)
	}
	return needle{[]byte(text), [3]int{order[0], order[min(1, last)], order[min(2, last)]}, rarity}
}

// caseBit is all that ASCII letters differ in. Ignoring it in other bytes too only adds candidates.
const caseBit = 0x20

// stride is how many places skip tests at once.
const stride = 32

func (n *needle) index(data []byte) int {
	places := len(data) - len(n.text) + 1
	p, q, r := n.probes[0], n.probes[1], n.probes[2]
	x, y, z := n.text[p]|caseBit, n.text[q]|caseBit, n.text[r]|caseBit
	for i := 0; i < places; {
		i += skip(data[i+p:][:places-i], data[i+q:], data[i+r:], x, y, z)
		for end := min(i+stride, places); i < end; i++ {
			if data[i+p]|caseBit == x && data[i+q]|caseBit == y &&
				slices.EqualFunc(data[i:i+len(n.text)], n.text, func(a, b byte) bool { return a|caseBit == b|caseBit }) {
				return i
			}
		}
	}
	return -1
}

// skip passes over the strides in which there is no i with a[i], b[i] and c[i] like x, y and z. It
// is unrolled over arrays, which leaves the loop one branch and no bounds checks for 32 bytes.
func skip(a, b, c []byte, x, y, z byte) int {
	const (
		ones = 0x0101010101010101
		// With the top bit ignored too, adding 0x7f to a byte sets that bit unless the byte is zero.
		compared = 0x7f &^ caseBit * ones
		carry    = 0x7f * ones
		tops     = 0x80 * ones
	)
	b = b[:len(a)]
	c = c[:len(a)]
	wx := uint64(x) * ones
	wy := uint64(y) * ones
	wz := uint64(z) * ones
	word := binary.LittleEndian
	i := 0
	for ; i < len(a)-stride; i += stride {
		a := (*[stride]byte)(a[i : i+stride])
		b := (*[stride]byte)(b[i : i+stride])
		c := (*[stride]byte)(c[i : i+stride])
		differ := ((word.Uint64(a[0:])^wx)|(word.Uint64(b[0:])^wy)|(word.Uint64(c[0:])^wz))&compared + carry
		differ &= ((word.Uint64(a[8:])^wx)|(word.Uint64(b[8:])^wy)|(word.Uint64(c[8:])^wz))&compared + carry
		differ &= ((word.Uint64(a[16:])^wx)|(word.Uint64(b[16:])^wy)|(word.Uint64(c[16:])^wz))&compared + carry
		differ &= ((word.Uint64(a[24:])^wx)|(word.Uint64(b[24:])^wy)|(word.Uint64(c[24:])^wz))&compared + carry
		if differ&tops != tops {
			break
		}
	}
	return i
}
