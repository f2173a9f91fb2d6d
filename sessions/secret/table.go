package secret

import (
	"crypto/sha256"
	"maps"
	"slices"
	"strings"
)

const (
	// headSize is how many of a key's first bytes make its head, and so the size of the shortest key.
	headSize = 6
	headBits = 20
	// endSize is how much of either end of a key gives it away after it has been cut.
	endSize = 16
)

// A digest recognises a key in a text, and does not give the key back.
type digest struct {
	// Head is a small hash that says where Sum is worth working out.
	Head uint32
	Size uint16
	Sum  [12]byte
	// End marks the digest of a key's first or last bytes.
	End bool
}

func digestOf(key string, end bool) digest {
	var window uint64
	for i := range headSize {
		window = window<<8 | uint64(key[i])
	}
	sum := sha256.Sum256([]byte("pimux key\x00" + key))
	return digest{headOf(window), uint16(len(key)), [12]byte(sum[:]), end}
}

// headOf hashes the last headSize bytes of window.
func headOf(window uint64) uint32 {
	return uint32((window & (1<<(8*headSize) - 1)) * 0x9e3779b97f4a7c15 >> (64 - headBits))
}

// A key is a value that is or may be secret.
type key struct {
	value string
	// variable is the name of the variable that holds it, if any does.
	variable string
	rating   rating
}

// digests maps the digest of each key to its variable.
type digests map[digest]string

// add also adds the shapes in which a key comes apart: its lines, its ends, and its spaces in a URL.
func (all digests) add(k key) {
	if whole := digestOf(k.value, false); all[whole] == "" {
		all[whole] = k.variable
	}
	if strings.Contains(k.value, "\n") {
		for line := range strings.FieldsSeq(k.value) {
			if len(line) >= 2*endSize && looksRandom(line) && !strings.ContainsAny(line, `":`) {
				all.add(key{value: line})
			}
		}
		return
	}
	if strings.Contains(k.value, " ") {
		all.add(key{value: strings.ReplaceAll(k.value, " ", "+")})
	} else if len(k.value) > endSize && !strings.Contains(k.value, "://") {
		for _, end := range []string{k.value[:endSize], k.value[len(k.value)-endSize:]} {
			if looksRandom(end) {
				all[digestOf(end, true)] = ""
			}
		}
	}
}

// A table finds any number of keys in one pass over a text. It does not change once it is made.
// The nil table finds nothing.
type table struct {
	digests digests
	heads   [1 << headBits / 64]uint64
	sizes   map[uint32][]int // by head
}

func newTable(all digests) *table {
	t := &table{digests: maps.Clone(all), sizes: map[uint32][]int{}}
	for d := range all {
		t.heads[d.Head/64] |= 1 << (d.Head % 64)
		if !slices.Contains(t.sizes[d.Head], int(d.Size)) {
			t.sizes[d.Head] = append(t.sizes[d.Head], int(d.Size))
		}
	}
	return t
}

func (t *table) find(text string) (found []span) {
	if t == nil {
		return nil
	}
	var ends []int
	var window uint64
	for i := range len(text) {
		window = window<<8 | uint64(text[i])
		head, start := headOf(window), i+1-headSize
		if t.heads[head/64]&(1<<(head%64)) == 0 || start < 0 {
			continue
		}
		for _, size := range t.sizes[head] {
			if start+size > len(text) {
				continue
			}
			d := digestOf(text[start:start+size], false)
			if variable, ok := t.digests[d]; ok {
				found = append(found, span{start, start + size, variable})
			}
			d.End = true
			if _, ok := t.digests[d]; ok {
				ends = append(ends, start)
			}
		}
	}
	return append(found, cutKeys(text, ends, found)...)
}

// cutKeys returns the word around each end of a key that is not part of a whole one. Both lists are in order.
func cutKeys(text string, ends []int, whole []span) (found []span) {
	covered := 0
	for _, start := range ends {
		for ; len(whole) > 0 && whole[0].start <= start; whole = whole[1:] {
			covered = max(covered, whole[0].end)
		}
		end := start + endSize
		if end <= covered {
			continue
		}
		for start > 0 && isWord(text[start-1]) && (start < 2 || text[start-2] != '\\') {
			start--
		}
		for end < len(text) && isWord(text[end]) {
			end++
		}
		found = append(found, span{start: start, end: end})
		covered = end
	}
	return found
}
