package vt

import (
	"encoding/binary"
	"slices"
)

// MaxHistory is the number of rows of scrollback that a terminal keeps.
const MaxHistory = 10000

const (
	chunkSize       = 32 << 10
	maxHistoryBytes = 32 << 20
)

// history is the scrollback: packed rows, each after its length, in chunks that are used again
// once their rows have expired.
type history struct {
	chunks []chunk
	count  int // rows in all chunks, some of which may have expired
	bytes  int // before compression
	small  int // how many of the chunks, from the oldest, are compressed
}

type chunk struct {
	data  []byte
	count int
	size  int // the capacity that data had before compression
}

func (h *history) len() int { return min(h.count, MaxHistory) }

func (h *history) push(row []byte) {
	need := len(row) + binary.MaxVarintLen32
	if n := len(h.chunks); n == h.small || cap(h.chunks[n-1].data)-len(h.chunks[n-1].data) < need {
		h.grow(need)
	}
	c := &h.chunks[len(h.chunks)-1]
	c.data = append(binary.AppendUvarint(c.data, uint64(len(row))), row...)
	c.count++
	h.count++
}

func (h *history) grow(need int) {
	// A second chunk goes only with rows to spare, or steady output would free and allocate by turns.
	var old chunk
	for len(h.chunks) > 0 && (h.count-h.chunks[0].count >= MaxHistory+old.count || h.bytes > maxHistoryBytes) {
		old = h.remove(0)
	}
	data := old.data[:0]
	if cap(data) < max(need, chunkSize) {
		data = make([]byte, 0, max(need, chunkSize))
	}
	h.chunks = append(h.chunks, chunk{data: data, size: cap(data)})
	h.bytes += cap(data)
}

func (h *history) remove(i int) chunk {
	c := h.chunks[i]
	h.chunks = slices.Delete(h.chunks, i, i+1)
	h.count -= c.count
	h.bytes -= c.size
	if i < h.small {
		h.small--
	}
	return c
}

// rows returns a copy of the scrollback, oldest row first.
func (h *history) rows() []Row {
	rows := make([]Row, 0, h.count)
	for i := range h.chunks {
		rows = appendRows(rows, h.plain(i))
	}
	return rows[h.count-h.len():]
}

// pop removes and returns the newest n rows, or as many as there are.
func (h *history) pop(n int) []Row {
	var rows []Row
	for len(rows) < n && len(h.chunks) > 0 {
		last := len(h.chunks) - 1
		rows = append(appendRows(nil, h.plain(last)), rows...)
		h.remove(last)
	}
	keep := max(0, len(rows)-n)
	for _, r := range rows[:keep] {
		h.push([]byte(r))
	}
	return rows[keep:]
}

func appendRows(rows []Row, data []byte) []Row {
	all := Row(data)
	for at := 0; at < len(all); {
		size, n := binary.Uvarint(data[at:])
		at += n + int(size)
		rows = append(rows, all[at-int(size):at])
	}
	return rows
}
